#include "modules/crypto/start_up.h"

#include <openssl/crypto.h>
#include <openssl/provider.h>

#include <bit>

#include "protocols/tls/openssl.h"

namespace spindle {

Result<void> reserve_secure_heap(const std::optional<std::string>& size,
                                 const std::optional<std::string>& least) {
  const size_t total = std::strtoull(size.value_or("0").c_str(), nullptr, 10);
  const size_t unit = std::strtoull(least.value_or("2").c_str(), nullptr, 10);
  if (total < 2) return {};
  std::string complaint = std::has_single_bit(total) ? "" : "--secure-heap must be a power of 2";
  if (!std::has_single_bit(unit))
    complaint +=
        std::string(complaint.empty() ? "" : "\n") + "--secure-heap-min must be a power of 2";
  if (complaint.empty() && CRYPTO_secure_malloc_init(total, std::min(unit, total)) != 1)
    complaint = "the secure heap could not be reserved and locked";
  if (!complaint.empty()) return fail(Error::plain("", complaint));
  return {};
}

Result<void> load_legacy_algorithms() {
  if (OSSL_PROVIDER_try_load(nullptr, "legacy", /*retain_fallbacks=*/1) == nullptr)
    return ossl::failure();
  return {};
}

}  // namespace spindle
