#pragma once

#include "modules/process/command_line.h"
#include "monitor/settings.h"

namespace spindle {

// The error's message names the flag at fault.
Result<monitor::Settings> monitor_settings(const CommandLine& line);

}  // namespace spindle
