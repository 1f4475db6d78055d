#pragma once

#include "supervisor/config.h"

namespace spindle::supervisor {

// Reads a PM2 ecosystem file. `environment` picks each app's `env_NAME` section.
Result<Configuration> read_ecosystem(const std::string& file,
                                     const std::optional<std::string>& environment);

}  // namespace spindle::supervisor
