#include <openssl/core_names.h>

#include "engine/binding.h"
#include "modules/crypto/curve.h"
#include "modules/crypto/digest.h"
#include "modules/crypto/key.h"

namespace spindle {
namespace {

using Detail = std::variant<int, std::string, Bytes>;
using Details = std::vector<std::pair<const char*, Detail>>;

std::string digest_name(const std::string& name) {
  const EVP_MD* digest = fetch_digest(name.empty() ? "sha1" : name);
  return digest != nullptr ? OBJ_nid2ln(EVP_MD_get_type(digest)) : name;
}

// An RSA-PSS key may be bound to one set of parameters. Those that are left out are the defaults.
void add_pss_restrictions(const Key& key, Details& details) {
  int salt_size = 0;
  if (EVP_PKEY_get_int_param(key.get(), OSSL_PKEY_PARAM_RSA_PSS_SALTLEN, &salt_size) != 1) return;
  details.emplace_back("hashAlgorithm", digest_name(key.text(OSSL_PKEY_PARAM_RSA_DIGEST)));
  details.emplace_back("mgf1HashAlgorithm", digest_name(key.text(OSSL_PKEY_PARAM_RSA_MGF1_DIGEST)));
  details.emplace_back("saltLength", salt_size);
}

Details details_of(const Key& key) {
  const ossl::IgnoreErrors ignored;
  Details details;
  if (key.is_rsa() || key.is_a("DSA"))
    details.emplace_back("modulusLength", EVP_PKEY_get_bits(key.get()));
  if (const ossl::Number exponent = key.is_rsa() ? key.number(OSSL_PKEY_PARAM_RSA_E) : nullptr) {
    details.emplace_back("publicExponent", ossl::to_bytes(exponent.get(), 1).value_or(Bytes()));
    if (key.is_a("RSA-PSS")) add_pss_restrictions(key, details);
  } else if (const ossl::Number divisor =
                 key.is_a("DSA") ? key.number(OSSL_PKEY_PARAM_FFC_Q) : nullptr) {
    details.emplace_back("divisorLength", BN_num_bits(divisor.get()));
  } else if (const std::string curve = key.is_a("EC") ? key.text(OSSL_PKEY_PARAM_GROUP_NAME) : "";
             !curve.empty()) {
    details.emplace_back("namedCurve", curve);
  }
  return details;
}

std::string type_of(const Key& key) { return key.type(); }
int bits_of(const Key& key) { return EVP_PKEY_get_bits(key.get()); }
Key public_half(const Key& key) { return key.as_public(); }

bool are_equal(const Key& first, const Key& second) {
  const ossl::IgnoreErrors ignored;
  return EVP_PKEY_eq(first.get(), second.get()) == 1;
}

std::optional<const char*> nist_name(const std::string& curve) {
  const char* name = EC_curve_nid2nist(OBJ_sn2nid(curve.c_str()));
  return name != nullptr ? std::optional(name) : std::nullopt;
}

std::vector<const char*> curve_names() {
  std::vector<EC_builtin_curve> curves(EC_get_builtin_curves(nullptr, 0));
  EC_get_builtin_curves(curves.data(), curves.size());
  std::vector<const char*> names;
  names.reserve(curves.size());
  for (const EC_builtin_curve& curve : curves) names.push_back(OBJ_nid2sn(curve.nid));
  return names;
}

constexpr js::Member kMembers[] = {
    js::function<&read_pem_key>("readPem"),
    js::function<&read_der_key>("readDer"),
    js::function<&read_raw_key>("readRaw"),
    js::function<&read_jwk>("readJwk"),
    js::blocking<&load_private_key>("loadPrivate"),
    js::function<&write_key>("write"),
    js::function<&write_raw_key>("writeRaw"),
    js::function<&write_jwk>("writeJwk"),
    js::function<&type_of>("typeOf"),
    js::function<&bits_of>("bitsOf"),
    js::function<&details_of>("detailsOf"),
    js::function<&public_half>("publicHalf"),
    js::function<&are_equal>("areEqual"),
    js::function<&find_curve>("findCurve"),
    js::function<&nist_name>("nistName"),
    js::function<&curve_names>("curveNames"),
    js::type<KeyHandle>("KeyHandle"),
};

}  // namespace

extern constexpr js::Module kKeyBinding{"key", kMembers};

}  // namespace spindle
