#pragma once

#include <csignal>
#include <functional>

#include "base/bytes.h"
#include "io/child.h"

namespace spindle::io {

struct RunLimits {
  Nanos timeout = 0;             // Zero for none.
  size_t max_output = SIZE_MAX;  // For all pipes together.
  int kill_signal = SIGTERM;     // Sent when a limit is passed.
  // If set, it is asked now and then, and the child is killed outright once it says so.
  std::function<bool()> is_cancelled;
};

struct RunOutcome {
  pid_t pid = 0;
  ExitStatus status;
  // For each place in `stdio` but the first that is a pipe.
  std::vector<std::optional<Bytes>> outputs;
  // The first thing that went wrong: ETIMEDOUT or ENOBUFS for a limit, or a pipe's failure.
  int error_number = 0;
};

// Runs a program to its end, and to the end of its output, with `input` as its standard input if
// that is a pipe. Blocks. Fails only if the program could not be started.
Result<RunOutcome> run_to_end(const Launch& launch, ByteView input, const RunLimits& limits);

}  // namespace spindle::io
