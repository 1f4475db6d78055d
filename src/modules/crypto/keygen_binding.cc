#include <openssl/core_names.h>
#include <openssl/dh.h>
#include <openssl/dsa.h>
#include <openssl/ec.h>
#include <openssl/param_build.h>
#include <openssl/rsa.h>

#include "engine/binding.h"
#include "modules/crypto/digest.h"
#include "modules/crypto/key.h"

namespace spindle {
namespace {

// `type` is an `asymmetricKeyType`, and says which of the rest apply.
struct Recipe {
  std::string type;
  std::optional<int64_t> bits;
  std::optional<uint32_t> exponent;
  std::optional<Digest> digest;
  std::optional<Digest> mask_digest;
  std::optional<int> salt_size;
  std::optional<int> divisor_bits;
  std::optional<int> curve;
  std::optional<bool> spells_out_curve;
  std::optional<std::string> prime;
  std::optional<int> generator;
};

}  // namespace

template <>
constexpr auto js::kFields<Recipe> =
    std::tuple{js::field("type", &Recipe::type),
               js::field("bits", &Recipe::bits),
               js::field("exponent", &Recipe::exponent),
               js::field("digest", &Recipe::digest),
               js::field("maskDigest", &Recipe::mask_digest),
               js::field("saltSize", &Recipe::salt_size),
               js::field("divisorBits", &Recipe::divisor_bits),
               js::field("curve", &Recipe::curve),
               js::field("spellsOutCurve", &Recipe::spells_out_curve),
               js::field("prime", &Recipe::prime),
               js::field("generator", &Recipe::generator)};

namespace {

int bits_of(const Recipe& recipe) {
  return static_cast<int>(std::min<int64_t>(recipe.bits.value_or(0), INT_MAX));
}

ossl::PkeyContext context_for(const std::string& type) {
  return ossl::PkeyContext(EVP_PKEY_CTX_new_from_name(nullptr, type.c_str(), nullptr));
}

ossl::Number word(uint32_t value) {
  ossl::Number number(BN_new());
  BN_set_word(number.get(), value);
  return number;
}

bool configure_rsa(EVP_PKEY_CTX* context, const Recipe& recipe) {
  const EVP_MD* digest = algorithm_of(recipe.digest);
  const EVP_MD* mask = recipe.mask_digest ? recipe.mask_digest->algorithm : digest;
  const int salt_size = recipe.salt_size.value_or(digest != nullptr ? EVP_MD_get_size(digest) : -1);
  return EVP_PKEY_CTX_set_rsa_keygen_bits(context, bits_of(recipe)) > 0 &&
         (!recipe.exponent ||
          EVP_PKEY_CTX_set1_rsa_keygen_pubexp(context, word(*recipe.exponent).get()) > 0) &&
         (digest == nullptr || EVP_PKEY_CTX_set_rsa_pss_keygen_md(context, digest) > 0) &&
         (mask == nullptr || EVP_PKEY_CTX_set_rsa_pss_keygen_mgf1_md(context, mask) > 0) &&
         (salt_size < 0 || EVP_PKEY_CTX_set_rsa_pss_keygen_saltlen(context, salt_size) > 0);
}

bool configure(EVP_PKEY_CTX* context, const Recipe& recipe) {
  if (recipe.type.starts_with("rsa")) return configure_rsa(context, recipe);
  if (!recipe.curve) return true;
  const int encoding =
      recipe.spells_out_curve.value_or(false) ? OPENSSL_EC_EXPLICIT_CURVE : OPENSSL_EC_NAMED_CURVE;
  return EVP_PKEY_CTX_set_ec_paramgen_curve_nid(context, *recipe.curve) > 0 &&
         EVP_PKEY_CTX_set_ec_param_enc(context, encoding) > 0;
}

// The group in which a DSA or DH key is made. Null on failure.
ossl::Pkey make_group(const Recipe& recipe) {
  const int generator = recipe.generator.value_or(DH_GENERATOR_2);
  if (recipe.prime) {
    const Owned<OSSL_PARAM_BLD, OSSL_PARAM_BLD_free> builder(OSSL_PARAM_BLD_new());
    const ossl::Number prime = ossl::to_number(*recipe.prime);
    const ossl::Number base = word(generator);
    OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_FFC_P, prime.get());
    OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_FFC_G, base.get());
    return key_from_parameters("DH", builder.get(), EVP_PKEY_KEY_PARAMETERS);
  }
  const ossl::PkeyContext owned = context_for(recipe.type);
  EVP_PKEY_CTX* context = owned.get();
  if (EVP_PKEY_paramgen_init(context) <= 0) return nullptr;
  const bool is_set = recipe.type == "dh"
                          ? EVP_PKEY_CTX_set_dh_paramgen_prime_len(context, bits_of(recipe)) > 0 &&
                                EVP_PKEY_CTX_set_dh_paramgen_generator(context, generator) > 0
                          : EVP_PKEY_CTX_set_dsa_paramgen_bits(context, bits_of(recipe)) > 0 &&
                                (!recipe.divisor_bits || EVP_PKEY_CTX_set_dsa_paramgen_q_bits(
                                                             context, *recipe.divisor_bits) > 0);
  EVP_PKEY* group = nullptr;
  if (is_set) EVP_PKEY_paramgen(context, &group);
  return ossl::Pkey(group);
}

Result<Key> generate(const Recipe& recipe) {
  ossl::PkeyContext context;
  if (recipe.type != "dsa" && recipe.type != "dh")
    context = context_for(recipe.type);
  else if (const ossl::Pkey group = make_group(recipe))
    context.reset(EVP_PKEY_CTX_new_from_pkey(nullptr, group.get(), nullptr));
  EVP_PKEY* key = nullptr;
  if (!context || EVP_PKEY_keygen_init(context.get()) <= 0 || !configure(context.get(), recipe) ||
      EVP_PKEY_keygen(context.get(), &key) <= 0) {
    return ossl::failure("Key generation failed");
  }
  return Key(ossl::Pkey(key), true);
}

constexpr js::Member kMembers[] = {
    js::blocking<&generate>("generateKeyPairSync"),
    js::pooled<&generate, Work::kKeyGeneration>("generateKeyPair"),
};

}  // namespace

extern constexpr js::Module kKeygenBinding{"keygen", kMembers};

}  // namespace spindle
