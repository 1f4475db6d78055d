#include <openssl/core_names.h>
#include <openssl/param_build.h>

#include "modules/crypto/curve.h"
#include "modules/crypto/key.h"

namespace spindle {
namespace {

using Builder = Owned<OSSL_PARAM_BLD, OSSL_PARAM_BLD_free>;

auto incompatible() {
  return ossl::instead(Error::plain("ERR_CRYPTO_INCOMPATIBLE_KEY_OPTIONS",
                                    "The selected key encoding is incompatible with the key type"));
}

// The parameter that holds this form of this type of key, or null. The private key of a lattice
// scheme is kept as the seed that it was made from.
const char* parameter_for(std::string_view type, std::string_view form) {
  if (type != "ec" && !is_edwards_or_montgomery(type) && !is_post_quantum(type)) return nullptr;
  if (form == "raw-public") return OSSL_PKEY_PARAM_PUB_KEY;
  if (type.starts_with("ml-")) return form == "raw-seed" ? OSSL_PKEY_PARAM_ML_DSA_SEED : nullptr;
  return form == "raw-private" ? OSSL_PKEY_PARAM_PRIV_KEY : nullptr;
}

ossl::Pkey elliptic_key(int number, std::string_view bytes, bool is_private) {
  const Curve curve(number);
  if (!curve || (is_private && bytes.size() != curve.scalar_size())) return nullptr;
  const ossl::Number scalar = is_private ? ossl::to_number(bytes) : nullptr;
  const Curve::Point point =
      is_private ? curve.public_point(scalar.get()) : curve.read_point(bytes);
  if (!point || EC_POINT_is_at_infinity(curve.get(), point.get()) == 1) return nullptr;
  const Result<Bytes> encoded = curve.write_point(point.get());
  if (!encoded) return nullptr;
  const Builder builder(OSSL_PARAM_BLD_new());
  OSSL_PARAM_BLD_push_utf8_string(builder.get(), OSSL_PKEY_PARAM_GROUP_NAME, OBJ_nid2sn(number), 0);
  OSSL_PARAM_BLD_push_octet_string(builder.get(), OSSL_PKEY_PARAM_PUB_KEY, encoded->data(),
                                   encoded->size());
  if (is_private) OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_PRIV_KEY, scalar.get());
  return key_from_parameters("EC", builder.get(), EVP_PKEY_KEYPAIR);
}

Result<Bytes> octets(const Key& key, const char* parameter) {
  return ossl::sized_output([&](uint8_t* into, size_t* size) {
    return EVP_PKEY_get_octet_string_param(key.get(), parameter, into, *size, size);
  });
}

}  // namespace

ossl::Pkey key_from_parameters(const char* algorithm, OSSL_PARAM_BLD* parameters, int selection) {
  const ossl::PkeyContext context(EVP_PKEY_CTX_new_from_name(nullptr, algorithm, nullptr));
  const Owned<OSSL_PARAM, OSSL_PARAM_free> built(OSSL_PARAM_BLD_to_param(parameters));
  EVP_PKEY* key = nullptr;
  if (context && built && EVP_PKEY_fromdata_init(context.get()) == 1)
    EVP_PKEY_fromdata(context.get(), &key, selection, built.get());
  return ossl::Pkey(key);
}

Result<Key> read_raw_key(const std::string& type, std::string_view form, std::string_view bytes,
                         const std::optional<std::string>& curve) {
  const ossl::IgnoreErrors ignored;
  if (!ossl::PkeyContext(EVP_PKEY_CTX_new_from_name(nullptr, type.c_str(), nullptr))) {
    return fail(Error::type("ERR_INVALID_ARG_VALUE", "Invalid asymmetricKeyType: " + type));
  }
  const char* parameter = parameter_for(type, form);
  if (parameter == nullptr) return incompatible();
  const bool is_private = form != "raw-public";
  ossl::Pkey key;
  if (type == "ec") {
    const Result<int> number = find_curve(curve.value_or(""));
    if (!number) return fail(number.error());
    key = elliptic_key(*number, bytes, is_private);
  } else if (!bytes.empty()) {
    const Builder builder(OSSL_PARAM_BLD_new());
    OSSL_PARAM_BLD_push_octet_string(builder.get(), parameter, bytes.data(), bytes.size());
    key = key_from_parameters(type.c_str(), builder.get(), EVP_PKEY_KEYPAIR);
  }
  if (!key) return fail(Error::type("ERR_INVALID_ARG_VALUE", "Invalid key data"));
  return Key(std::move(key), is_private);
}

Result<Bytes> write_raw_key(const Key& key, std::string_view form, bool compresses) {
  const std::string type = key.type();
  const char* parameter = parameter_for(type, form);
  if (parameter == nullptr || (form != "raw-public" && !key.is_private())) return incompatible();
  if (type != "ec") {
    Result<Bytes> bytes = octets(key, parameter);
    if (!bytes && form == "raw-seed") return ossl::operation_failed("Failed to get raw seed");
    return bytes;
  }
  const Curve curve(find_curve(key.text(OSSL_PKEY_PARAM_GROUP_NAME)).value_or(NID_undef));
  if (!curve) return incompatible();
  if (form != "raw-public") {
    const ossl::Number scalar = key.number(parameter);
    return scalar ? ossl::to_bytes(scalar.get(), curve.scalar_size()) : incompatible();
  }
  return octets(key, parameter).and_then([&](Bytes stored) -> Result<Bytes> {
    const Curve::Point point = curve.read_point(as_text(stored.span()));
    if (!point) return ossl::failure();
    return curve.write_point(
        point.get(), compresses ? POINT_CONVERSION_COMPRESSED : POINT_CONVERSION_UNCOMPRESSED);
  });
}

}  // namespace spindle
