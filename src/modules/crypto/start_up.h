#pragma once

#include <optional>
#include <string>

#include "base/result.h"

// What flags ask of OpenSSL. Each is called once, before any other thread starts.
namespace spindle {

// Gives OpenSSL memory for private keys that is never swapped out or dumped. The arguments are the
// values of --secure-heap and --secure-heap-min.
Result<void> reserve_secure_heap(const std::optional<std::string>& size,
                                 const std::optional<std::string>& least);

// MD4, DES, RC4 and others that OpenSSL 3 has retired, for --openssl-legacy-provider.
Result<void> load_legacy_algorithms();

}  // namespace spindle
