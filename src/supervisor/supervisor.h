#pragma once

#include "monitor/settings.h"
#include "supervisor/config.h"

namespace spindle::supervisor {

// Runs the apps until they have all ended, and returns the exit code. On an error nothing has
// started.
Result<int> supervise(const Request& request, const monitor::Settings& settings);

}  // namespace spindle::supervisor
