#pragma once

#include "io/accept_turns.h"
#include "io/address.h"
#include "loop/loop.h"
#include "loop/resources.h"

namespace spindle::io {

struct BindOptions {
  bool ipv6_only = false;
  bool reuse_port = false;
  const char* purpose = "listen";  // The call that a failure is put down to.
};

// A stream socket that is bound to `at`, and not yet listening.
Result<Fd> bind_stream_socket(const Address& at, BindOptions options);

// Accepts connections, one for each turn of the loop: several processes may share the socket, and
// one that took a whole batch would starve the others. Out of descriptors, it rests and tries again
// while the connections wait in the kernel.
class Listener final : public Resource, private Watcher {
 public:
  using OnAccept = std::move_only_function<void(Result<Fd>)>;

  // `socket` is bound, and may be listening already.
  static Result<std::unique_ptr<Listener>> open(Loop& loop, Fd socket, int backlog,
                                                OnAccept on_accept);

  int descriptor() const { return socket_.get(); }
  void set_referenced(bool referenced) { hold_.set(referenced); }
  // While it does not accept, connections wait in the kernel or go to another process.
  void set_accepting(bool accepting);
  // The file of a Unix socket that this process made goes when the listener does.
  void remove_on_close(std::string path) { owned_path_ = std::move(path); }

  // Shares the connections evenly with the other processes that have joined the same table.
  void take_turns(std::unique_ptr<AcceptTurns> turns) { turns_ = std::move(turns); }

  void on_close() override;
  std::string_view active_name() const override;

 private:
  Listener(Loop& loop, Fd socket, OnAccept on_accept);
  void on_readable() override;
  void rest(Nanos time);
  void end_rest();

  OnAccept on_accept_;
  std::string owned_path_;
  std::unique_ptr<AcceptTurns> turns_;
  Hold hold_;
  Timer retry_;
  Fd socket_;
  Watch watch_;
};

}  // namespace spindle::io
