#pragma once

#include "modules/process/command_line.h"

namespace spindle {

bool asks_to_watch(const CommandLine& line);

// Runs the script in a child, and again whenever a file that it loaded changes, or with
// `--watch-path` anything in those paths. Returns the exit code once a signal has ended that.
Result<int> run_and_watch(const CommandLine& line);

}  // namespace spindle
