#pragma once

#include <poll.h>
#include <unistd.h>

#include <climits>
#include <optional>

#include "engine/blocking_call.h"

namespace spindle {

// Marks a write to standard output or error as a blocking call, if its reader is behind. Marking
// every write would use up the watchdog's allowance before the one that matters.
class OutputWait {
 public:
  OutputWait(Realm& realm, int fd, size_t size) {
    if (fd != STDOUT_FILENO && fd != STDERR_FILENO) return;
    pollfd output{.fd = fd, .events = POLLOUT, .revents = 0};
    if (size > PIPE_BUF || poll(&output, 1, 0) == 0) call_.emplace(realm);
  }

 private:
  std::optional<BlockingCall> call_;
};

}  // namespace spindle
