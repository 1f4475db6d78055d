#pragma once

#include <poll.h>
#include <unistd.h>

#include <climits>
#include <optional>

#include "base/bytes.h"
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

// These write to standard output or error. The first waits for as long as that takes.
Result<void> write_output(Realm& realm, int fd, std::string_view text);
// Returns what a reader who has stopped did not take. One who keeps reading is waited for, so that
// a program which prints in a loop does not fill its memory.
Result<std::optional<Bytes>> offer_output(Realm& realm, int fd, std::string_view text);

}  // namespace spindle
