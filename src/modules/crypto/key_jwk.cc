// JSON Web Keys: RFC 7518 for RSA and EC, RFC 8037 for OKP, and AKP for the post-quantum kinds.
#include <openssl/core_names.h>
#include <openssl/param_build.h>

#include "modules/buffer/encoding.h"
#include "modules/crypto/curve.h"
#include "modules/crypto/key.h"

namespace spindle {
namespace {

using Members = std::vector<std::pair<std::string, std::string>>;
using Names = std::pair<const char*, const char*>;

// JWK's name and OpenSSL's. The first two are public.
constexpr Names kRsaParts[] = {
    {"n", OSSL_PKEY_PARAM_RSA_N},          {"e", OSSL_PKEY_PARAM_RSA_E},
    {"d", OSSL_PKEY_PARAM_RSA_D},          {"p", OSSL_PKEY_PARAM_RSA_FACTOR1},
    {"q", OSSL_PKEY_PARAM_RSA_FACTOR2},    {"dp", OSSL_PKEY_PARAM_RSA_EXPONENT1},
    {"dq", OSSL_PKEY_PARAM_RSA_EXPONENT2}, {"qi", OSSL_PKEY_PARAM_RSA_COEFFICIENT1}};
constexpr Names kCurves[] = {{"P-256", "prime256v1"},
                             {"P-384", "secp384r1"},
                             {"P-521", "secp521r1"},
                             {"secp256k1", "secp256k1"}};

std::span<const Names> rsa_parts(bool is_private) {
  return std::span(kRsaParts).first(is_private ? std::size(kRsaParts) : 2);
}

const char* private_form(std::string_view type) {
  return type.starts_with("ml-") ? "raw-seed" : "raw-private";
}

// "Ed25519", "ML-DSA-44" or "SLH-DSA-SHA2-128f".
std::string jwk_name(std::string type) {
  const size_t capitals = is_post_quantum(type) ? type.size() - 1 : 1;
  for (char& c : std::span(type).first(std::min(capitals, type.size())))
    c = static_cast<char>(std::toupper(c));
  return type;
}

auto invalid(const std::string& message) {
  return ossl::instead(Error::type("ERR_CRYPTO_INVALID_JWK", message));
}

class Reader {
 public:
  Reader(Realm& realm, v8::Local<v8::Object> jwk) : realm_(realm), jwk_(jwk) {}

  Result<Key> read() {
    Result<Key> key = read_by_type();
    if (has_thrown_) return fail(Error::thrown());
    return key;
  }

 private:
  js::Value property(const char* name) {
    const js::Value value = has_thrown_ ? js::Value() : js::property_of(realm_, jwk_, name);
    has_thrown_ = value.IsEmpty();
    return has_thrown_ ? js::Value(v8::Undefined(realm_.isolate())) : value;
  }

  std::optional<std::string> member(const char* name, Encoding encoding = Encoding::kBase64Url) {
    const js::Value value = property(name);
    if (!value->IsString()) return {};
    std::string bytes;
    append_string(realm_, value.As<v8::String>(), encoding, bytes);
    return bytes;
  }

  Result<Key> read_by_type() {
    const auto family = member("kty", Encoding::kUtf8);
    if (!family) return invalid("Invalid JWK format");
    family_ = *family;
    if (family_ == "RSA") return read_rsa();
    if (family_ == "EC") return read_elliptic();
    if (family_ != "OKP" && family_ != "AKP")
      return invalid(family_ + " is not a supported JWK key type");
    const bool is_okp = family_ == "OKP";
    const std::string name = member(is_okp ? "crv" : "alg", Encoding::kUtf8).value_or("");
    std::string type = name;
    for (char& c : type) c = static_cast<char>(std::tolower(c));
    if (jwk_name(type) != name ||
        !(is_okp ? is_edwards_or_montgomery(type) : is_post_quantum(type))) {
      return is_okp ? malformed() : invalid("Unsupported JWK AKP \"alg\"");
    }
    return from_raw(type, member(is_okp ? "x" : "pub"), is_okp ? "d" : "priv");
  }

  Result<Key> read_rsa() {
    const bool is_private = !property("d")->IsUndefined();
    const Owned<OSSL_PARAM_BLD, OSSL_PARAM_BLD_free> builder(OSSL_PARAM_BLD_new());
    std::vector<ossl::Number> numbers;
    for (const auto& [name, parameter] : rsa_parts(is_private)) {
      const auto bytes = member(name);
      if (!bytes || bytes->empty()) return malformed();
      OSSL_PARAM_BLD_push_BN(builder.get(), parameter,
                             numbers.emplace_back(ossl::to_number(*bytes)).get());
    }
    ossl::Pkey key = key_from_parameters("RSA", builder.get(), EVP_PKEY_KEYPAIR);
    if (!key) return malformed();
    return Key(std::move(key), is_private);
  }

  Result<Key> read_elliptic() {
    const auto name = member("crv", Encoding::kUtf8);
    if (!name) return malformed();
    const Result<int> number = find_curve(*name);
    if (!number) return fail(number.error());
    const Curve curve(*number);
    const auto x = member("x");
    const auto y = member("y");
    if (!curve || !x || !y) return malformed();
    const size_t size = curve.coordinate_size();
    return from_raw("ec", '\4' + to_width(*x, size) + to_width(*y, size), "d", *name,
                    curve.scalar_size());
  }

  // Some writers drop a number's leading zeros, and some add one.
  static std::string to_width(std::string number, size_t width) {
    number.erase(0, number.find_first_not_of('\0'));
    return number.insert(0, width - std::min(width, number.size()), '\0');
  }

  // A private key must come with its own public key.
  Result<Key> from_raw(const std::string& type, const std::optional<std::string>& public_part,
                       const char* private_name, const std::optional<std::string>& curve = {},
                       size_t private_width = 0) {
    Result<Key> key = read_raw_key(type, "raw-public", public_part.value_or(""), curve);
    if (!key) return malformed();
    if (property(private_name)->IsUndefined()) return key;
    const std::string secret = member(private_name).value_or("");
    Result<Key> pair = read_raw_key(type, private_form(type),
                                    curve ? to_width(secret, private_width) : secret, curve);
    if (!pair || EVP_PKEY_eq(pair->get(), key->get()) != 1) return malformed();
    return pair;
  }

  std::unexpected<Error> malformed() const { return invalid("Invalid JWK " + family_ + " key"); }

  Realm& realm_;
  v8::Local<v8::Object> jwk_;
  std::string family_;
  bool has_thrown_ = false;
};

std::string base64url(ByteView bytes) {
  std::string text((4 * (bytes.size() / 3)) + 5, '\0');
  text.resize(EVP_EncodeBlock(reinterpret_cast<uint8_t*>(text.data()), bytes.data(),
                              static_cast<int>(bytes.size())));
  std::erase(text, '=');
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  return text;
}

Result<Members> write_rsa(const Key& key) {
  Members members{{"kty", "RSA"}};
  for (const auto& [name, parameter] : rsa_parts(key.is_private())) {
    const ossl::Number number = key.number(parameter);
    const Result<Bytes> bytes = number ? ossl::to_bytes(number.get()) : ossl::failure();
    if (!bytes) return fail(bytes.error());
    members.emplace_back(name, base64url(bytes->span()));
  }
  return members;
}

Result<Members> write_public_part(const Key& key, const std::string& type) {
  const std::string curve = type == "ec" ? key.text(OSSL_PKEY_PARAM_GROUP_NAME) : "";
  const auto* named = std::ranges::find(kCurves, curve, &Names::second);
  if (type == "ec" && named == std::end(kCurves)) {
    return fail(Error::plain("ERR_CRYPTO_JWK_UNSUPPORTED_CURVE",
                             "Unsupported JWK EC curve: " + curve + "."));
  }
  return write_raw_key(key, "raw-public", false).transform([&](const Bytes& bytes) -> Members {
    const ByteView raw = bytes.span();
    if (is_post_quantum(type))
      return {{"kty", "AKP"}, {"alg", jwk_name(type)}, {"pub", base64url(raw)}};
    if (type != "ec") return {{"kty", "OKP"}, {"crv", jwk_name(type)}, {"x", base64url(raw)}};
    const size_t size = raw.size() / 2;
    return {{"kty", "EC"},
            {"x", base64url(raw.subspan(1, size))},
            {"y", base64url(raw.last(size))},
            {"crv", named->first}};
  });
}

}  // namespace

Result<Key> read_jwk(Realm& realm, v8::Local<v8::Object> jwk, bool wants_private) {
  return Reader(realm, jwk).read().and_then([&](const Key& key) -> Result<Key> {
    if (wants_private && !key.is_private())
      return invalid("JWK does not contain private key material");
    return wants_private ? key : key.as_public();
  });
}

Result<Members> write_jwk(const Key& key) {
  const std::string type = key.type();
  if (type == "rsa") return write_rsa(key);
  if (type != "ec" && !is_edwards_or_montgomery(type) && !is_post_quantum(type)) {
    return fail(Error::plain("ERR_CRYPTO_JWK_UNSUPPORTED_KEY_TYPE", "Unsupported JWK Key Type."));
  }
  Result<Members> members = write_public_part(key, type);
  if (!members || !key.is_private()) return members;
  const Result<Bytes> secret = write_raw_key(key, private_form(type), false);
  if (!secret && type.starts_with("ml-"))
    return ossl::operation_failed("key does not have an available seed");
  if (!secret) return fail(secret.error());
  members->emplace_back(is_post_quantum(type) ? "priv" : "d", base64url(secret->span()));
  return members;
}

}  // namespace spindle
