#include "io/listener.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>

#include "io/descriptor.h"

namespace spindle::io {
namespace {

constexpr Nanos kRest = 20 * kMillisecond;

}  // namespace

Result<Fd> bind_stream_socket(const Address& at, BindOptions options) {
  Fd socket(::socket(at.family(), SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  const auto set = [&](int level, int name, bool value) {
    return set_socket_option(socket.get(), level, name, int{value}).has_value();
  };
  const bool is_ip = at.family() != AF_UNIX;
  if (socket && (!is_ip || set(SOL_SOCKET, SO_REUSEADDR, true)) &&
      (!is_ip || !options.reuse_port || set(SOL_SOCKET, SO_REUSEPORT, true)) &&
      (at.family() != AF_INET6 || set(IPPROTO_IPV6, IPV6_V6ONLY, options.ipv6_only)) &&
      bind(socket.get(), at.data(), at.size()) == 0) {
    return socket;
  }
  // Node reports a missing folder as EACCES.
  return fail(at.error(errno == ENOENT ? EACCES : errno, options.purpose));
}

Listener::Listener(Loop& loop, Fd socket, OnAccept on_accept)
    : on_accept_(std::move(on_accept)),
      hold_(loop, true),
      retry_(loop.timers(), [this] { end_rest(); }),
      socket_(std::move(socket)),
      watch_(loop.poller(), socket_.get(), *this) {}

Result<std::unique_ptr<Listener>> Listener::open(Loop& loop, Fd socket, int backlog,
                                                 OnAccept on_accept) {
  const int fd = socket.get();
  if (listen(fd, backlog) != 0 || fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK) != 0) {
    return fail_errno("listen");
  }
  std::unique_ptr<Listener> listener(new Listener(loop, std::move(socket), std::move(on_accept)));
  if (const Result<void> watched = listener->watch_.want_readable(true); !watched) {
    listener->socket_.release();  // It is another listener's.
    return fail(Error::system(watched.error().number(), "listen"));
  }
  return listener;
}

void Listener::on_readable() {
  if (turns_ && !turns_->may_accept()) return rest(AcceptTurns::kPatience);
  Fd connection(accept4(socket_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (connection && turns_) turns_->count_accepted();
  if (connection) return on_accept_(std::move(connection));
  switch (errno) {
    case EMFILE:
    case ENFILE:
    case ENOBUFS:
    case ENOMEM:
      return rest(kRest);
    case EBADF:
    case EINVAL:
    case ENOTSOCK: {
      Result<Fd> failure = fail_errno("accept");
      watch_.stop();
      return on_accept_(std::move(failure));
    }
    default:  // Another process took the connection, or it failed while it waited.
      return;
  }
}

void Listener::set_accepting(bool accepting) {
  watch_.stop();
  retry_.stop();
  if (accepting) end_rest();
}

void Listener::rest(Nanos time) {
  watch_.stop();
  retry_.start_after(time);
}

void Listener::end_rest() {
  pollfd waiting{.fd = socket_.get(), .events = POLLIN, .revents = 0};
  if (turns_) turns_->resume(poll(&waiting, 1, 0) > 0);
  if (!watch_.want_readable(true)) rest(kRest);
}

void Listener::on_close() {
  if (!owned_path_.empty()) unlink(owned_path_.c_str());
  watch_.stop();
  retry_.stop();
  turns_.reset();
  hold_.set(false);
  socket_.reset();
}

std::string_view Listener::active_name() const {
  if (!hold_.is_set()) return {};
  return descriptor_kind(descriptor()) == "TCP" ? "TCPServerWrap" : "PipeWrap";
}

}  // namespace spindle::io
