#pragma once

#include <sys/uio.h>

#include <span>
#include <string_view>

#include "base/fd.h"

namespace spindle::io {

// "TCP", "UDP", "PIPE" (also a Unix stream socket), "TTY", "FILE" or "UNKNOWN".
std::string_view descriptor_kind(int fd);

Result<Fd> duplicate(int fd);

// As `writev` on a non-blocking pipe or socket, for one whose flags other processes share. Where
// the kernel cannot do that, a write of more than PIPE_BUF may still wait.
ssize_t write_without_waiting(int fd, std::span<const iovec> vectors);

Result<int> socket_option(int socket, int level, int name);
Result<void> set_socket_option(int socket, int level, int name, int value);

// Times are in seconds. A zero leaves that setting as it is.
Result<void> set_keep_alive(int socket, bool enabled, int delay, int interval, int probes);
// Makes closing the socket send a reset in place of an orderly end.
Result<void> reset_on_close(int socket);

}  // namespace spindle::io
