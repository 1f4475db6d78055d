// Secrets passed or agreed with key pairs: RSA encryption, Diffie-Hellman and encapsulation.
#include <openssl/dh.h>
#include <openssl/rsa.h>

#include "engine/binding.h"
#include "modules/crypto/digest.h"
#include "modules/crypto/key.h"

namespace spindle {
namespace {

// Encrypting with the private key is signing without a digest, and decrypting with the public one
// recovers what was signed.
enum class RsaOperation : uint8_t {
  kPublicEncrypt,
  kPrivateDecrypt,
  kPrivateEncrypt,
  kPublicDecrypt
};

struct RsaSteps {
  int (*start)(EVP_PKEY_CTX*);
  int (*run)(EVP_PKEY_CTX*, uint8_t*, size_t*, const uint8_t*, size_t);
};

RsaSteps steps_of(RsaOperation operation) {
  switch (operation) {
    case RsaOperation::kPublicEncrypt:
      return {EVP_PKEY_encrypt_init, EVP_PKEY_encrypt};
    case RsaOperation::kPrivateDecrypt:
      return {EVP_PKEY_decrypt_init, EVP_PKEY_decrypt};
    case RsaOperation::kPrivateEncrypt:
      return {EVP_PKEY_sign_init, EVP_PKEY_sign};
    default:
      return {EVP_PKEY_verify_recover_init, EVP_PKEY_verify_recover};
  }
}

bool set_label(EVP_PKEY_CTX* context, const std::string& label) {
  void* copy = OPENSSL_memdup(label.data(), label.size());
  if (EVP_PKEY_CTX_set0_rsa_oaep_label(context, copy, static_cast<int>(label.size())) > 0)
    return true;
  OPENSSL_free(copy);
  return false;
}

Result<Bytes> rsa(RsaOperation operation, const Key& key, const std::string& data, int padding,
                  std::optional<Digest> digest, std::optional<Digest> mask_digest,
                  const std::string& label) {
  const RsaSteps steps = steps_of(operation);
  const ossl::PkeyContext owned = key.new_context();
  EVP_PKEY_CTX* context = owned.get();
  if (steps.start(context) <= 0 || EVP_PKEY_CTX_set_rsa_padding(context, padding) <= 0 ||
      (digest && EVP_PKEY_CTX_set_rsa_oaep_md(context, digest->algorithm) <= 0) ||
      (mask_digest && EVP_PKEY_CTX_set_rsa_mgf1_md(context, mask_digest->algorithm) <= 0) ||
      (!label.empty() && !set_label(context, label))) {
    return ossl::failure();
  }
  return ossl::sized_output([&](uint8_t* into, size_t* size) {
    return steps.run(context, into, size, ossl::data_of(data), data.size());
  });
}

Result<Bytes> agree(const Key& own, const Key& peer) {
  const ossl::PkeyContext context = own.new_context();
  if (EVP_PKEY_derive_init(context.get()) <= 0 ||
      (own.type() == "dh" && EVP_PKEY_CTX_set_dh_pad(context.get(), 1) <= 0) ||
      EVP_PKEY_derive_set_peer(context.get(), peer.get()) <= 0) {
    return ossl::failure();
  }
  return ossl::sized_output(
      [&](uint8_t* into, size_t* size) { return EVP_PKEY_derive(context.get(), into, size); });
}

bool choose_mechanism(EVP_PKEY_CTX* context, const Key& key) {
  return !key.is_rsa() || EVP_PKEY_CTX_set_kem_op(context, "RSASVE") > 0;
}

// The shared secret, and the ciphertext that carries it.
Result<std::pair<Bytes, Bytes>> encapsulate(const Key& key) {
  const ossl::PkeyContext context = key.new_context();
  size_t carrier_size = 0;
  size_t secret_size = 0;
  if (EVP_PKEY_encapsulate_init(context.get(), nullptr) > 0 &&
      choose_mechanism(context.get(), key) &&
      EVP_PKEY_encapsulate(context.get(), nullptr, &carrier_size, nullptr, &secret_size) > 0) {
    Result<Bytes> carrier = Bytes::allocate(carrier_size);
    Result<Bytes> secret = Bytes::allocate(secret_size);
    if (carrier && secret &&
        EVP_PKEY_encapsulate(context.get(), carrier->data(), &carrier_size, secret->data(),
                             &secret_size) > 0) {
      return std::pair{std::move(*secret), std::move(*carrier)};
    }
  }
  return ossl::operation_failed("Encapsulation failed");
}

Result<Bytes> decapsulate(const Key& key, const std::string& carrier) {
  const ossl::PkeyContext context = key.new_context();
  if (EVP_PKEY_decapsulate_init(context.get(), nullptr) > 0 &&
      choose_mechanism(context.get(), key)) {
    Result<Bytes> secret = ossl::sized_output([&](uint8_t* into, size_t* size) {
      return EVP_PKEY_decapsulate(context.get(), into, size, ossl::data_of(carrier),
                                  carrier.size());
    });
    if (secret) return secret;
  }
  return ossl::operation_failed("Decapsulation failed");
}

constexpr js::Member kMembers[] = {
    js::constant("PUBLIC_ENCRYPT", RsaOperation::kPublicEncrypt),
    js::constant("PRIVATE_DECRYPT", RsaOperation::kPrivateDecrypt),
    js::constant("PRIVATE_ENCRYPT", RsaOperation::kPrivateEncrypt),
    js::constant("PUBLIC_DECRYPT", RsaOperation::kPublicDecrypt),
    js::blocking<&rsa>("rsaSync"),
    js::pooled<&rsa, Work::kCrypto>("rsa"),
    js::blocking<&agree>("diffieHellmanSync"),
    js::pooled<&agree, Work::kCrypto>("diffieHellman"),
    js::blocking<&encapsulate>("encapsulateSync"),
    js::pooled<&encapsulate, Work::kCrypto>("encapsulate"),
    js::blocking<&decapsulate>("decapsulateSync"),
    js::pooled<&decapsulate, Work::kCrypto>("decapsulate"),
};

}  // namespace

extern constexpr js::Module kPublicKeyBinding{"public_key", kMembers};

}  // namespace spindle
