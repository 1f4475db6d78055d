#pragma once

#include "engine/realm.h"
#include "modules/process/command_line.h"

namespace spindle {

// `--cpu-prof`: profiles the main realm until the process exits, or is ended by SIGTERM or SIGINT.
void start_cpu_prof(Realm& realm, const CommandLine& line);

}  // namespace spindle
