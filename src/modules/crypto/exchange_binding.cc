// The DiffieHellman and ECDH classes, whose keys a script may read and replace at any time.
#include <openssl/dh.h>
#include <strings.h>

#include "engine/binding.h"
#include "modules/crypto/curve.h"
#include "modules/crypto/key.h"

namespace spindle {
namespace {

// The prime of one of the groups in RFC 2409 and RFC 3526, all of whose generators are 2.
Result<Bytes> group_prime(const std::string& name) {
  static constexpr std::pair<const char*, BIGNUM* (*)(BIGNUM*)> kGroups[] = {
      {"modp1", BN_get_rfc2409_prime_768},   {"modp2", BN_get_rfc2409_prime_1024},
      {"modp5", BN_get_rfc3526_prime_1536},  {"modp14", BN_get_rfc3526_prime_2048},
      {"modp15", BN_get_rfc3526_prime_3072}, {"modp16", BN_get_rfc3526_prime_4096},
      {"modp17", BN_get_rfc3526_prime_6144}, {"modp18", BN_get_rfc3526_prime_8192}};
  for (const auto& [known, prime] : kGroups) {
    if (strcasecmp(known, name.c_str()) == 0)
      return ossl::to_bytes(ossl::Number(prime(nullptr)).get());
  }
  return fail(Error::plain("ERR_CRYPTO_UNKNOWN_DH_GROUP", "Unknown DH group"));
}

auto invalid_state(std::string_view message) {
  return fail(Error::plain("ERR_CRYPTO_INVALID_STATE", message));
}
class FiniteField final : public js::Wrapped {
 public:
  using Parameters = Owned<DH, DH_free>;
  explicit FiniteField(Parameters parameters) : dh_(std::move(parameters)) {}

  static Result<FiniteField*> generate(Realm& realm, int bits, int generator) {
    Parameters made(DH_new());
    if (DH_generate_parameters_ex(made.get(), bits, generator, nullptr) != 1)
      return ossl::failure("Invalid DH parameters");
    return js::make<FiniteField>(realm, std::move(made));
  }

  static Result<FiniteField*> create(Realm& realm, std::string_view prime,
                                     std::string_view generator) {
    ossl::Number modulus = ossl::to_number(prime);
    ossl::Number base = ossl::to_number(generator);
    if (!modulus || !base) return ossl::failure();
    if (BN_is_zero(base.get()) == 1 || BN_is_one(base.get()) == 1) {
      ERR_raise(ERR_LIB_DH, DH_R_BAD_GENERATOR);
      return ossl::failure();
    }
    Parameters made(DH_new());
    DH_set0_pqg(made.get(), modulus.release(), nullptr, base.release());
    return js::make<FiniteField>(realm, std::move(made));
  }

  // The DH_CHECK_* flags.
  int problems() const {
    const ossl::IgnoreErrors ignored;
    int flags = 0;
    DH_check(dh_.get(), &flags);
    return flags;
  }

  Result<Bytes> generate_keys() {
    if (DH_generate_key(dh_.get()) != 1) return ossl::operation_failed("Key generation failed");
    return public_key();
  }

  Result<Bytes> compute_secret(std::string_view peer) {
    const ossl::Number key = ossl::to_number(peer);
    int flags = 0;
    if (!key || DH_check_pub_key(dh_.get(), key.get(), &flags) != 1 || flags != 0) {
      const auto refuse = [](const char* message) {
        return ossl::instead(Error::range("ERR_CRYPTO_INVALID_KEYLEN", message));
      };
      if ((flags & DH_CHECK_PUBKEY_TOO_SMALL) != 0) return refuse("Supplied key is too small");
      if ((flags & DH_CHECK_PUBKEY_TOO_LARGE) != 0) return refuse("Supplied key is too large");
      return ossl::instead(Error::range("ERR_CRYPTO_INVALID_KEYTYPE", "Invalid key type"));
    }
    if (DH_get0_priv_key(dh_.get()) == nullptr)
      return ossl::operation_failed("Failed to compute shared secret");
    Result<Bytes> secret = Bytes::allocate(DH_size(dh_.get()));
    if (secret && DH_compute_key_padded(secret->data(), key.get(), dh_.get()) <= 0)
      return ossl::operation_failed("Failed to compute shared secret");
    return secret;
  }

  Result<Bytes> prime() const { return ossl::to_bytes(DH_get0_p(dh_.get())); }
  Result<Bytes> generator() const { return ossl::to_bytes(DH_get0_g(dh_.get())); }
  Result<Bytes> public_key() const { return key_bytes(DH_get0_pub_key(dh_.get()), "public"); }
  Result<Bytes> private_key() const { return key_bytes(DH_get0_priv_key(dh_.get()), "private"); }
  void set_public_key(std::string_view key) {
    DH_set0_key(dh_.get(), ossl::to_number(key).release(), nullptr);
  }
  void set_private_key(std::string_view key) {
    DH_set0_key(dh_.get(), nullptr, ossl::to_number(key).release());
  }

 private:
  static Result<Bytes> key_bytes(const BIGNUM* key, const std::string& kind) {
    if (key == nullptr)
      return invalid_state("No " + kind + " key - did you forget to generate one?");
    return ossl::to_bytes(key);
  }

  Parameters dh_;
};

Result<Curve> curve_named(const std::string& name) {
  Curve curve(OBJ_sn2nid(name.c_str()));
  if (!curve)
    return ossl::instead(Error::type("ERR_CRYPTO_INVALID_CURVE", "Invalid EC curve name"));
  return curve;
}

Result<Bytes> convert_point(std::string_view bytes, const std::string& curve_name, int form) {
  return curve_named(curve_name).and_then([&](const Curve& curve) -> Result<Bytes> {
    const Curve::Point point = curve.read_point(bytes);
    if (!point) return ossl::operation_failed("Failed to convert Buffer to EC_POINT");
    return curve.write_point(point.get(), form);
  });
}

class Elliptic final : public js::Wrapped {
 public:
  explicit Elliptic(Curve curve) : curve_(std::move(curve)) {
    EC_KEY_set_group(key_.get(), curve_.get());
  }

  static Result<Elliptic*> create(Realm& realm, const std::string& name) {
    return curve_named(name).transform(
        [&](Curve curve) { return js::make<Elliptic>(realm, std::move(curve)); });
  }

  Result<void> generate_keys() {
    if (EC_KEY_generate_key(key_.get()) != 1)
      return ossl::operation_failed("Failed to generate key");
    is_suspect_ = false;
    return {};
  }

  Result<Bytes> compute_secret(std::string_view peer) {
    if (EC_KEY_get0_private_key(key_.get()) == nullptr)
      return ossl::operation_failed("Failed to compute ECDH key");
    if (is_suspect_ && EC_KEY_check_key(key_.get()) != 1)
      return ossl::instead(Error::range("ERR_CRYPTO_INVALID_KEYPAIR", "Invalid key pair"));
    const Curve::Point point = curve_.read_point(peer);
    if (!point)
      return ossl::instead(Error::plain("ERR_CRYPTO_ECDH_INVALID_PUBLIC_KEY",
                                        "Public key is not valid for specified curve"));
    Result<Bytes> secret = Bytes::allocate(curve_.coordinate_size());
    if (secret &&
        ECDH_compute_key(secret->data(), secret->size(), point.get(), key_.get(), nullptr) <= 0)
      return ossl::operation_failed("Failed to compute ECDH key");
    return secret;
  }

  Result<Bytes> public_key(int form) const {
    const EC_POINT* point = EC_KEY_get0_public_key(key_.get());
    return point != nullptr ? curve_.write_point(point, form)
                            : ossl::operation_failed("Failed to get ECDH public key");
  }

  Result<Bytes> private_key() const {
    const BIGNUM* scalar = EC_KEY_get0_private_key(key_.get());
    return scalar != nullptr ? ossl::to_bytes(scalar)
                             : ossl::operation_failed("Failed to get ECDH private key");
  }

  Result<void> set_public_key(std::string_view bytes) {
    const Curve::Point point = curve_.read_point(bytes);
    if (!point || EC_KEY_set_public_key(key_.get(), point.get()) != 1)
      return ossl::operation_failed("Failed to convert Buffer to EC_POINT");
    is_suspect_ = true;
    return {};
  }

  Result<void> set_private_key(std::string_view bytes) {
    const ossl::Number scalar = ossl::to_number(bytes);
    const Curve::Point point = curve_.public_point(scalar.get());
    if (!point)
      return ossl::instead(Error::range("ERR_CRYPTO_INVALID_KEYTYPE",
                                        "Private key is not valid for specified curve."));
    if (EC_KEY_set_private_key(key_.get(), scalar.get()) != 1 ||
        EC_KEY_set_public_key(key_.get(), point.get()) != 1)
      return ossl::failure();
    is_suspect_ = false;
    return {};
  }

 private:
  Curve curve_;
  Owned<EC_KEY, EC_KEY_free> key_{EC_KEY_new()};
  bool is_suspect_ = true;  // The halves may be missing, or may not belong together.
};

constexpr js::Member kMembers[] = {
    js::function<&group_prime>("groupPrime"),
    js::function<&convert_point>("convertPoint"),
    js::blocking<&FiniteField::generate>("generateField"),
    js::function<&FiniteField::create>("createField"),
    js::function<&Elliptic::create>("createElliptic"),
    js::type<FiniteField>("FiniteField"),
    js::blocking<&FiniteField::problems>("problems"),
    js::blocking<&FiniteField::generate_keys>("generateKeys"),
    js::blocking<&FiniteField::compute_secret>("computeSecret"),
    js::method<&FiniteField::prime>("prime"),
    js::method<&FiniteField::generator>("generator"),
    js::method<&FiniteField::public_key>("publicKey"),
    js::method<&FiniteField::private_key>("privateKey"),
    js::method<&FiniteField::set_public_key>("setPublicKey"),
    js::method<&FiniteField::set_private_key>("setPrivateKey"),
    js::type<Elliptic>("Elliptic"),
    js::method<&Elliptic::generate_keys>("generateKeys"),
    js::method<&Elliptic::compute_secret>("computeSecret"),
    js::method<&Elliptic::public_key>("publicKey"),
    js::method<&Elliptic::private_key>("privateKey"),
    js::method<&Elliptic::set_public_key>("setPublicKey"),
    js::method<&Elliptic::set_private_key>("setPrivateKey"),
};

}  // namespace

extern constexpr js::Module kExchangeBinding{"exchange", kMembers};

}  // namespace spindle
