#pragma once

#include <string>

#include "base/result.h"

namespace spindle::napi {

// Reads a shared library's imports without running any of it. It fails if the library needs Node's
// C++ internals or libuv's loop, or has been cut short. Other faults are left for `dlopen` to name.
Result<void> check_imports(const std::string& path);

}  // namespace spindle::napi
