#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/rsa.h>

#include "engine/binding.h"
#include "modules/crypto/digest.h"
#include "modules/crypto/key.h"
#include "modules/crypto/small_order.h"

namespace spindle {
namespace {

struct Scheme {
  Key key;
  std::optional<Digest> digest;
  bool is_prehashed = false;    // The data is already the digest of the message.
  bool is_fixed_width = false;  // IEEE P1363's r and s, side by side, in place of DER.
  std::optional<int> padding;
  std::optional<int> salt_size;
  std::optional<std::string> context;
};

}  // namespace

template <>
constexpr auto js::kFields<Scheme> = std::tuple{js::field("key", &Scheme::key),
                                                js::field("digest", &Scheme::digest),
                                                js::field("isPrehashed", &Scheme::is_prehashed),
                                                js::field("isFixedWidth", &Scheme::is_fixed_width),
                                                js::field("padding", &Scheme::padding),
                                                js::field("saltSize", &Scheme::salt_size),
                                                js::field("context", &Scheme::context)};

namespace {

// DSA's signatures have the same structure.
using Pair = Owned<ECDSA_SIG, ECDSA_SIG_free>;

// The width of each of r and s, or zero if the signature is left as OpenSSL has it.
size_t fixed_width(const Scheme& scheme) {
  if (!scheme.is_fixed_width) return 0;
  if (scheme.key.is_a("EC")) return (EVP_PKEY_get_bits(scheme.key.get()) + 7) / 8;
  const ossl::Number divisor =
      scheme.key.is_a("DSA") ? scheme.key.number(OSSL_PKEY_PARAM_FFC_Q) : nullptr;
  return divisor ? BN_num_bytes(divisor.get()) : 0;
}

Result<Bytes> to_fixed_width(const Bytes& der, size_t width) {
  const uint8_t* next = der.data();
  const Pair pair(d2i_ECDSA_SIG(nullptr, &next, static_cast<long>(der.size())));
  if (!pair) return ossl::failure();
  return Bytes::allocate(2 * width).transform([&](Bytes both) {
    BN_bn2binpad(ECDSA_SIG_get0_r(pair.get()), both.data(), static_cast<int>(width));
    BN_bn2binpad(ECDSA_SIG_get0_s(pair.get()), both.data() + width, static_cast<int>(width));
    return both;
  });
}

Result<Bytes> from_fixed_width(std::string_view both, size_t width) {
  if (both.size() != 2 * width) return ossl::operation_failed("Malformed signature");
  const Pair pair(ECDSA_SIG_new());
  ECDSA_SIG_set0(pair.get(), ossl::to_number(both.substr(0, width)).release(),
                 ossl::to_number(both.substr(width)).release());
  return ossl::to_der(pair.get(), i2d_ECDSA_SIG);
}

// One signing or verifying: of a whole message, or of its digest.
class Operation {
 public:
  Result<void> start(const Scheme& scheme, bool signs) {
    Result<void> started =
        scheme.is_prehashed ? start_on_digest(scheme, signs) : start_on_message(scheme, signs);
    if (!started || !scheme.key.is_rsa()) return started;
    const int padding =
        scheme.padding.value_or(scheme.key.is_a("RSA") ? RSA_PKCS1_PADDING : RSA_PKCS1_PSS_PADDING);
    if (EVP_PKEY_CTX_set_rsa_padding(context_, padding) <= 0) return ossl::failure();
    if (padding != RSA_PKCS1_PSS_PADDING) return {};
    // A key that was made for PSS may set its own least salt.
    if (!scheme.salt_size && (!signs || !scheme.key.is_a("RSA"))) return {};
    if (EVP_PKEY_CTX_set_rsa_pss_saltlen(context_,
                                         scheme.salt_size.value_or(RSA_PSS_SALTLEN_MAX_SIGN)) <= 0)
      return ossl::failure();
    return {};
  }

  Result<Bytes> sign(std::string_view data) {
    return ossl::sized_output([&](uint8_t* into, size_t* size) {
      return message_ ? EVP_DigestSign(message_.get(), into, size, ossl::data_of(data), data.size())
                      : EVP_PKEY_sign(context_, into, size, ossl::data_of(data), data.size());
    });
  }

  bool verify(std::string_view data, ByteView signature) {
    const ossl::IgnoreErrors ignored;
    return (message_ ? EVP_DigestVerify(message_.get(), signature.data(), signature.size(),
                                        ossl::data_of(data), data.size())
                     : EVP_PKEY_verify(context_, signature.data(), signature.size(),
                                       ossl::data_of(data), data.size())) == 1;
  }

  bool has_suitable_key() const { return has_suitable_key_; }

 private:
  Result<void> start_on_digest(const Scheme& scheme, bool signs) {
    if (const std::string type = scheme.key.type();
        type.starts_with("ed") || type.contains("-dsa-")) {
      return fail(Error::plain("ERR_CRYPTO_UNSUPPORTED_OPERATION", "Unsupported crypto operation"));
    }
    owned_ = scheme.key.new_context();
    context_ = owned_.get();
    has_suitable_key_ = (signs ? EVP_PKEY_sign_init(context_) : EVP_PKEY_verify_init(context_)) > 0;
    if (!has_suitable_key_ ||
        EVP_PKEY_CTX_set_signature_md(context_, algorithm_of(scheme.digest)) <= 0) {
      return ossl::failure();
    }
    return {};
  }

  Result<void> start_on_message(const Scheme& scheme, bool signs) {
    std::string context = scheme.context.value_or("");
    std::string instance = "Ed25519ctx";
    std::array<OSSL_PARAM, 3> parameters{};
    if (!context.empty()) {
      const std::string type = scheme.key.type();
      if (!type.starts_with("ed") && !type.contains("-dsa-")) {
        return ossl::operation_failed("Context parameter is unsupported");
      }
      parameters[0] = OSSL_PARAM_construct_octet_string(OSSL_SIGNATURE_PARAM_CONTEXT_STRING,
                                                        context.data(), context.size());
      if (type == "ed25519")
        parameters[1] =
            OSSL_PARAM_construct_utf8_string(OSSL_SIGNATURE_PARAM_INSTANCE, instance.data(), 0);
    }
    message_.reset(EVP_MD_CTX_new());
    const char* digest = scheme.digest ? EVP_MD_get0_name(scheme.digest->algorithm) : nullptr;
    const auto begin = signs ? EVP_DigestSignInit_ex : EVP_DigestVerifyInit_ex;
    if (begin(message_.get(), &context_, digest, nullptr, nullptr, scheme.key.get(),
              parameters.data()) != 1)
      return ossl::failure();
    return {};
  }

  ossl::DigestContext message_;
  ossl::PkeyContext owned_;
  EVP_PKEY_CTX* context_ = nullptr;  // Belongs to one of the two above.
  bool has_suitable_key_ = false;
};

Result<Bytes> sign(const Scheme& scheme, const std::string& data) {
  Operation operation;
  Result<Bytes> signature =
      operation.start(scheme, true).and_then([&] { return operation.sign(data); });
  const size_t width = fixed_width(scheme);
  if (!signature || width == 0) return signature;
  return to_fixed_width(*signature, width);
}

Result<bool> verify(const Scheme& scheme, const std::string& data, const std::string& signature) {
  Operation operation;
  if (Result<void> started = operation.start(scheme, false); !started) {
    // For `Verify`, a digest or padding that the key rules out makes the signature a wrong one.
    if (scheme.is_prehashed && operation.has_suitable_key()) return false;
    return fail(started.error());
  }
  if (has_small_order_point(scheme.key, as_bytes(signature))) return false;
  const size_t width = fixed_width(scheme);
  if (width == 0) return operation.verify(data, as_bytes(signature));
  const Result<Bytes> der = from_fixed_width(signature, width);
  if (!der && scheme.is_prehashed) return fail(der.error());
  return der && operation.verify(data, der->span());
}

constexpr js::Member kMembers[] = {
    js::blocking<&sign>("signSync"),
    js::pooled<&sign, Work::kCrypto>("sign"),
    js::blocking<&verify>("verifySync"),
    js::pooled<&verify, Work::kCrypto>("verify"),
};

}  // namespace

extern constexpr js::Module kSignatureBinding{"signature", kMembers};

}  // namespace spindle
