// Keys from passwords and from other keys.
#include <openssl/core_names.h>
#include <openssl/kdf.h>
#include <openssl/param_build.h>

#include "engine/binding.h"
#include "modules/crypto/digest.h"

namespace spindle {
namespace {

// Its values are borrowed until `derive` returns.
class Derivation {
 public:
  Derivation& bytes(const char* name, const std::string& value) {
    OSSL_PARAM_BLD_push_octet_string(builder_.get(), name, value.data(), value.size());
    return *this;
  }
  Derivation& number(const char* name, uint64_t value) {
    OSSL_PARAM_BLD_push_uint64(builder_.get(), name, value);
    return *this;
  }
  Derivation& digest(Digest digest) {
    OSSL_PARAM_BLD_push_utf8_string(builder_.get(), OSSL_KDF_PARAM_DIGEST,
                                    EVP_MD_get0_name(digest.algorithm), 0);
    return *this;
  }

  Result<Bytes> derive(const char* algorithm, size_t size) {
    Result<Bytes> key = Bytes::allocate(size);
    if (!key || (size == 0 && std::string_view(algorithm) == "SCRYPT")) return key;
    if (size == 0) return fail(Error::plain("", std::string(algorithm) + " derivation failed"));
    const Owned<EVP_KDF, EVP_KDF_free> function(EVP_KDF_fetch(nullptr, algorithm, nullptr));
    const Owned<EVP_KDF_CTX, EVP_KDF_CTX_free> context(EVP_KDF_CTX_new(function.get()));
    const Owned<OSSL_PARAM, OSSL_PARAM_free> parameters(OSSL_PARAM_BLD_to_param(builder_.get()));
    if (!context || EVP_KDF_derive(context.get(), key->data(), size, parameters.get()) != 1)
      return ossl::failure("Deriving bits failed");
    return key;
  }

 private:
  Owned<OSSL_PARAM_BLD, OSSL_PARAM_BLD_free> builder_{OSSL_PARAM_BLD_new()};
};

Result<Bytes> pbkdf2(const std::string& password, const std::string& salt, uint32_t iterations,
                     size_t size, Digest digest) {
  return Derivation()
      .bytes(OSSL_KDF_PARAM_PASSWORD, password)
      .bytes(OSSL_KDF_PARAM_SALT, salt)
      .number(OSSL_KDF_PARAM_ITER, iterations)
      .number(OSSL_KDF_PARAM_PKCS5, 1)
      .digest(digest)
      .derive("PBKDF2", size);
}

Result<Bytes> hkdf(Digest digest, const std::string& key, const std::string& salt,
                   const std::string& info, size_t size) {
  return Derivation()
      .digest(digest)
      .bytes(OSSL_KDF_PARAM_KEY, key)
      .bytes(OSSL_KDF_PARAM_SALT, salt)
      .bytes(OSSL_KDF_PARAM_INFO, info)
      .derive("HKDF", size);
}

// Cost, block size, parallelism and most memory.
using ScryptCost = std::tuple<uint64_t, uint64_t, uint64_t, uint64_t>;

Result<void> check_scrypt_cost(ScryptCost cost) {
  const auto [n, r, p, memory] = cost;
  if (EVP_PBE_scrypt(nullptr, 0, nullptr, 0, n, r, p, memory, nullptr, 0) == 1) return {};
  const std::string detail = ERR_peek_error() != 0 ? ": " + ossl::describe_queued_error() : "";
  return ossl::instead(
      Error::range("ERR_CRYPTO_INVALID_SCRYPT_PARAMS", "Invalid scrypt params" + detail));
}

Result<Bytes> scrypt(const std::string& password, const std::string& salt, ScryptCost cost,
                     size_t size) {
  const auto [n, r, p, memory] = cost;
  return Derivation()
      .bytes(OSSL_KDF_PARAM_PASSWORD, password)
      .bytes(OSSL_KDF_PARAM_SALT, salt)
      .number(OSSL_KDF_PARAM_SCRYPT_N, n)
      .number(OSSL_KDF_PARAM_SCRYPT_R, r)
      .number(OSSL_KDF_PARAM_SCRYPT_P, p)
      .number(OSSL_KDF_PARAM_SCRYPT_MAXMEM, memory)
      .derive("SCRYPT", size);
}

// Lanes, kibibytes and passes. The lanes share one thread, which does not change the result.
using Argon2Cost = std::tuple<uint32_t, uint32_t, uint32_t>;

Result<Bytes> argon2(const std::string& variant, const std::string& message,
                     const std::string& nonce, Argon2Cost cost, size_t size,
                     const std::string& secret, const std::string& associated_data) {
  const auto [lanes, memory, passes] = cost;
  return Derivation()
      .bytes(OSSL_KDF_PARAM_PASSWORD, message)
      .bytes(OSSL_KDF_PARAM_SALT, nonce)
      .bytes(OSSL_KDF_PARAM_SECRET, secret)
      .bytes(OSSL_KDF_PARAM_ARGON2_AD, associated_data)
      .number(OSSL_KDF_PARAM_ARGON2_LANES, lanes)
      .number(OSSL_KDF_PARAM_ARGON2_MEMCOST, memory)
      .number(OSSL_KDF_PARAM_ITER, passes)
      .derive(variant.c_str(), size);
}

constexpr js::Member kMembers[] = {
    js::blocking<&pbkdf2>("pbkdf2Sync"),
    js::pooled<&pbkdf2, Work::kKeyDerivation>("pbkdf2"),
    js::blocking<&hkdf>("hkdfSync"),
    js::pooled<&hkdf, Work::kCrypto>("hkdf"),
    js::function<&check_scrypt_cost>("checkScryptCost"),
    js::blocking<&scrypt>("scryptSync"),
    js::pooled<&scrypt, Work::kKeyDerivation>("scrypt"),
    js::blocking<&argon2>("argon2Sync"),
    js::pooled<&argon2, Work::kKeyDerivation>("argon2"),
};

}  // namespace

extern constexpr js::Module kKdfBinding{"kdf", kMembers};

}  // namespace spindle
