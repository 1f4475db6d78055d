#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "base/result.h"

namespace spindle::doctor {

// The id in `text`, if that is a spindle process that we may ask. Otherwise a message that says why
// not. The process is only looked at, never signalled.
Result<pid_t> check_process(const std::string& text);

// A process and its descendants: a supervisor's instances, or a cluster's workers.
std::vector<pid_t> family_of(pid_t root);

bool is_running(pid_t process);

}  // namespace spindle::doctor
