#pragma once

#include <functional>

namespace spindle {

using Task = std::move_only_function<void()>;

}  // namespace spindle
