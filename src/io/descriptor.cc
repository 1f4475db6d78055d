#include "io/descriptor.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>

namespace spindle::io {

std::string_view descriptor_kind(int fd) {
  struct stat status{};
  if (fstat(fd, &status) != 0) return "UNKNOWN";
  if (S_ISCHR(status.st_mode)) return isatty(fd) != 0 ? "TTY" : "FILE";
  if (S_ISREG(status.st_mode)) return "FILE";
  if (S_ISFIFO(status.st_mode)) return "PIPE";
  const int type = socket_option(fd, SOL_SOCKET, SO_TYPE).value_or(0);
  const int family = socket_option(fd, SOL_SOCKET, SO_DOMAIN).value_or(AF_UNSPEC);
  if (family == AF_UNIX && type == SOCK_STREAM) return "PIPE";
  if (family != AF_INET && family != AF_INET6) return "UNKNOWN";
  if (type == SOCK_STREAM) return "TCP";
  return type == SOCK_DGRAM ? "UDP" : "UNKNOWN";
}

ssize_t write_without_waiting(int fd, std::span<const iovec> vectors) {
  const auto count = static_cast<int>(vectors.size());
  const ssize_t size = pwritev2(fd, vectors.data(), count, -1, RWF_NOWAIT);
  if (size >= 0 || errno != EOPNOTSUPP) return size;
  pollfd output{.fd = fd, .events = POLLOUT, .revents = 0};
  if (poll(&output, 1, 0) > 0) return writev(fd, vectors.data(), count);
  errno = EAGAIN;
  return -1;
}

Result<Fd> duplicate(int fd) {
  Fd copy(fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  if (!copy) return fail_errno("dup");
  return copy;
}

Result<int> socket_option(int socket, int level, int name) {
  int value = 0;
  socklen_t size = sizeof value;
  if (getsockopt(socket, level, name, &value, &size) != 0) return fail_errno("getsockopt");
  return value;
}

Result<void> set_socket_option(int socket, int level, int name, int value) {
  if (setsockopt(socket, level, name, &value, sizeof value) != 0) return fail_errno("setsockopt");
  return {};
}

Result<void> set_keep_alive(int socket, bool enabled, int delay, int interval, int probes) {
  Result<void> outcome = set_socket_option(socket, SOL_SOCKET, SO_KEEPALIVE, int{enabled});
  for (const auto& [name, value] :
       {std::pair{TCP_KEEPIDLE, delay}, {TCP_KEEPINTVL, interval}, {TCP_KEEPCNT, probes}}) {
    if (outcome && enabled && value > 0) outcome = set_socket_option(socket, SOL_TCP, name, value);
  }
  return outcome;
}

Result<void> reset_on_close(int socket) {
  const linger at_once{.l_onoff = 1, .l_linger = 0};
  if (setsockopt(socket, SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once) != 0) {
    return fail_errno("reset");
  }
  return {};
}

}  // namespace spindle::io
