#pragma once

#include <functional>
#include <string>

#include "io/listener.h"
#include "loop/resources.h"

namespace spindle::monitor {

// Serves one request and one reply on each connection, within limits on their number and time.
class ExchangeServer : Pinned {
 public:
  // Call it once, on the server's loop, at any later time.
  using Reply = std::function<void(std::string)>;
  // Gets what has arrived so far. Returns true if that is a whole request, which it will answer.
  using Handler = std::function<bool(std::string_view received, Reply reply)>;
  enum class Access : uint8_t { kAnyone, kOwner };

  static Result<std::unique_ptr<ExchangeServer>> open(Loop& loop, const io::Address& at,
                                                      Access access, Handler handler);
  ~ExchangeServer() { connections_.close_all(); }

 private:
  class Exchange;
  ExchangeServer(Loop& loop, Access access, Handler handler)
      : loop_(loop), access_(access), handler_(std::move(handler)), connections_(loop) {}
  void admit(Fd socket);

  Loop& loop_;
  Access access_;
  Handler handler_;
  Resources connections_;
  size_t open_count_ = 0;
  std::unique_ptr<io::Listener> listener_;
};

// Whether the process at the other end of a Unix socket is ours or root's.
bool is_owners(int socket);

}  // namespace spindle::monitor
