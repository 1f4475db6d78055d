#include "modules/crypto/key.h"

#include <openssl/ec.h>

#include "modules/crypto/native_memory.h"

namespace spindle {

std::string Key::type() const {
  const char* name = EVP_PKEY_get0_type_name(get());
  std::string type = name != nullptr ? name : "";
  for (char& c : type) c = static_cast<char>(std::tolower(c));
  if (is_post_quantum(type)) return type;
  for (const char* known :
       {"rsa", "ec", "ed25519", "x25519", "rsa-pss", "ed448", "x448", "dsa", "dh"}) {
    if (type == known || is_a(known)) return known;
  }
  return is_a("DHX") ? "dh" : "";
}

ossl::Number Key::number(const char* parameter) const {
  BIGNUM* value = nullptr;
  if (EVP_PKEY_get_bn_param(get(), parameter, &value) != 1) ERR_clear_error();
  return ossl::Number(value);
}

std::string Key::text(const char* parameter) const {
  std::array<char, 80> value{};
  if (EVP_PKEY_get_utf8_string_param(get(), parameter, value.data(), value.size(), nullptr) == 1)
    return value.data();
  ERR_clear_error();
  return {};
}

ossl::PkeyContext Key::new_context() const {
  return ossl::PkeyContext(EVP_PKEY_CTX_new_from_pkey(nullptr, get(), nullptr));
}

bool js::Convert<Key>::read(Realm& realm, Value value, Key& out) {
  KeyHandle* handle = nullptr;
  if (!from_js(realm, value, handle)) return false;
  out = handle->key;
  return true;
}

js::Value js::Convert<Key>::write(Realm& realm, Key key) {
  note_native_memory(realm, 2000);
  return to_js(realm, make<KeyHandle>(realm, std::move(key)));
}

Result<int> find_curve(const std::string& name) {
  int curve = EC_curve_nist2nid(name.c_str());
  if (curve == NID_undef) curve = OBJ_sn2nid(name.c_str());
  if (curve == NID_undef)
    return ossl::instead(Error::type("ERR_CRYPTO_INVALID_CURVE", "Invalid EC curve name"));
  return curve;
}

bool is_edwards_or_montgomery(std::string_view type) {
  return type == "ed25519" || type == "ed448" || type == "x25519" || type == "x448";
}

bool is_post_quantum(std::string_view type) {
  return type.starts_with("ml-dsa-") || type.starts_with("ml-kem-") || type.starts_with("slh-dsa-");
}

}  // namespace spindle
