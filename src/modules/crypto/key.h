#pragma once

#include "engine/wrapped.h"
#include "protocols/tls/openssl.h"

namespace spindle {

// A public key or a key pair. It never changes, so copies share it across threads.
class Key {
 public:
  Key() = default;
  Key(ossl::Pkey key, bool is_private) : key_(std::move(key)), is_private_(is_private) {}

  EVP_PKEY* get() const { return key_.get(); }
  bool is_private() const { return is_private_; }
  bool is_a(const char* algorithm) const { return EVP_PKEY_is_a(get(), algorithm) == 1; }
  bool is_rsa() const { return is_a("RSA") || is_a("RSA-PSS"); }
  // The same key, of which only the public half will be used or exported.
  Key as_public() const {
    Key copy = *this;
    copy.is_private_ = false;
    return copy;
  }

  // Node's `asymmetricKeyType`, or empty for a kind that it has no name for.
  std::string type() const;
  // Null, or empty, if the key has no such parameter.
  ossl::Number number(const char* parameter) const;
  std::string text(const char* parameter) const;
  ossl::PkeyContext new_context() const;

 private:
  std::shared_ptr<EVP_PKEY> key_;
  bool is_private_ = false;
};

struct KeyHandle final : js::Wrapped {
  explicit KeyHandle(Key held) : key(std::move(held)) {}
  Key key;
};

template <>
struct js::Convert<Key> {
  static constexpr const TypeInfo& kType = Convert<KeyHandle*>::kType;
  static bool read(Realm& realm, Value value, Key& out);
  static Value write(Realm& realm, Key key);
};

// Accepts NIST's names and OpenSSL's.
Result<int> find_curve(const std::string& name);

// The families of `asymmetricKeyType` whose keys are plain strings of bytes.
bool is_edwards_or_montgomery(std::string_view type);
bool is_post_quantum(std::string_view type);

// key_encoding.cc: PEM and DER. `structure` is pkcs1, pkcs8, sec1 or spki.
using Passphrase = std::optional<std::string>;
Result<Key> read_pem_key(std::string_view pem, const Passphrase& passphrase, bool wants_private);
Result<Key> read_der_key(std::string_view der, std::string_view structure,
                         const Passphrase& passphrase, bool wants_private);
// From one of OpenSSL's stores, such as a file: or a provider's pkcs11: address. It may block.
Result<Key> load_private_key(const std::string& url, const Passphrase& passphrase);
Result<Bytes> write_key(const Key& key, bool as_pem, std::string_view structure,
                        const std::optional<std::string>& cipher, const Passphrase& passphrase);

// key_raw.cc: bare bytes. `form` is raw-public, raw-private or raw-seed.
Result<Key> read_raw_key(const std::string& type, std::string_view form, std::string_view bytes,
                         const std::optional<std::string>& curve);
Result<Bytes> write_raw_key(const Key& key, std::string_view form, bool compresses);
// Null if the parameters make no key.
ossl::Pkey key_from_parameters(const char* algorithm, OSSL_PARAM_BLD* parameters, int selection);

// key_jwk.cc
Result<Key> read_jwk(Realm& realm, v8::Local<v8::Object> jwk, bool wants_private);
Result<std::vector<std::pair<std::string, std::string>>> write_jwk(const Key& key);

}  // namespace spindle
