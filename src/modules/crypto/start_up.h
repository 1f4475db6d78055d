#pragma once

#include <optional>
#include <string>

#include "base/result.h"

namespace spindle {

// Gives OpenSSL memory for private keys that is never swapped out or dumped. The arguments are the
// values of --secure-heap and --secure-heap-min. Call it once, before any other thread starts.
Result<void> reserve_secure_heap(const std::optional<std::string>& size,
                                 const std::optional<std::string>& least);

}  // namespace spindle
