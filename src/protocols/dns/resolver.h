#pragma once

#include <map>
#include <optional>

#include "io/address.h"
#include "loop/loop.h"
#include "loop/resources.h"
#include "protocols/dns/records.h"

struct ares_channeldata;

namespace spindle::dns {

// Asks name servers directly, through c-ares, on the loop and off the thread pool.
class Resolver final : public Resource {
 public:
  struct Settings {
    int timeout_ms = -1;  // For the first try. Negative leaves it to c-ares.
    int tries = 4;
    int longest_timeout_ms = 0;
    // Such as "1.1.1.1:53,[::1]:5353". Without any, the system's own.
    std::optional<std::string> servers;
    std::vector<io::Address> local_addresses;
  };

  // A failure has only a code, such as ENOTFOUND.
  using Done = std::move_only_function<void(Result<std::vector<Record>>)>;

  // `on_unused` runs, and may close it, once it has had nothing to do for some time.
  static Result<std::unique_ptr<Resolver>> create(Loop& loop, const Settings& settings,
                                                  Task on_unused);
  ~Resolver() override;

  // `type` is such as "MX". `done` runs in a later pending phase.
  void query(const std::string& name, const std::string& type, Done done);
  // Gives PTR records, from the hosts file too.
  void reverse(const io::Address& address, Done done);
  // Fails every query with ECANCELLED.
  void cancel();

  Result<void> apply(const Settings& settings);
  std::string servers() const;
  bool is_busy() const { return queries_ > 0; }

  void on_close() override;

 private:
  class Socket;
  struct Query;

  Resolver(Loop& loop, Task on_unused);
  Query* begin(std::string type, Done done);
  void end(std::unique_ptr<Query> query, int status, std::vector<Record> records);
  void watch(int fd, bool readable, bool writable);
  void process(int readable_fd, int writable_fd);
  void schedule();

  Loop& loop_;
  ares_channeldata* channel_ = nullptr;
  std::map<int, std::unique_ptr<Socket>> sockets_;
  size_t queries_ = 0;
  Hold hold_;
  Timer retry_;
  Timer unused_;
};

}  // namespace spindle::dns
