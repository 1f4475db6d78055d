// What a handshake has settled. Each answer is undefined once the connection is closed.
#include <openssl/core_names.h>
#include <openssl/x509v3.h>

#include "engine/binding.h"
#include "modules/crypto/certificate.h"
#include "modules/tls/connection.h"

namespace spindle {
namespace {

using Handle = tls::ConnectionHandle;

template <auto Function>
struct Ask;

template <class R, class... A, R (*Function)(SSL*, A...)>
struct Ask<Function> {
  static std::optional<R> call(Realm& realm, Handle& handle, A... arguments) {
    SSL* ssl = handle.ssl(realm);
    return ssl != nullptr ? std::optional<R>(Function(ssl, arguments...)) : std::nullopt;
  }
};

template <auto Function>
constexpr js::Member ask(const char* name) {
  return js::function<&Ask<Function>::call>(name);
}

const char* verification_code(long error) {
  static constexpr std::pair<long, const char*> kCodes[] = {
      {X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT, "UNABLE_TO_GET_ISSUER_CERT"},
      {X509_V_ERR_UNABLE_TO_GET_CRL, "UNABLE_TO_GET_CRL"},
      {X509_V_ERR_UNABLE_TO_DECRYPT_CERT_SIGNATURE, "UNABLE_TO_DECRYPT_CERT_SIGNATURE"},
      {X509_V_ERR_UNABLE_TO_DECRYPT_CRL_SIGNATURE, "UNABLE_TO_DECRYPT_CRL_SIGNATURE"},
      {X509_V_ERR_UNABLE_TO_DECODE_ISSUER_PUBLIC_KEY, "UNABLE_TO_DECODE_ISSUER_PUBLIC_KEY"},
      {X509_V_ERR_CERT_SIGNATURE_FAILURE, "CERT_SIGNATURE_FAILURE"},
      {X509_V_ERR_CRL_SIGNATURE_FAILURE, "CRL_SIGNATURE_FAILURE"},
      {X509_V_ERR_CERT_NOT_YET_VALID, "CERT_NOT_YET_VALID"},
      {X509_V_ERR_CERT_HAS_EXPIRED, "CERT_HAS_EXPIRED"},
      {X509_V_ERR_CRL_NOT_YET_VALID, "CRL_NOT_YET_VALID"},
      {X509_V_ERR_CRL_HAS_EXPIRED, "CRL_HAS_EXPIRED"},
      {X509_V_ERR_ERROR_IN_CERT_NOT_BEFORE_FIELD, "ERROR_IN_CERT_NOT_BEFORE_FIELD"},
      {X509_V_ERR_ERROR_IN_CERT_NOT_AFTER_FIELD, "ERROR_IN_CERT_NOT_AFTER_FIELD"},
      {X509_V_ERR_ERROR_IN_CRL_LAST_UPDATE_FIELD, "ERROR_IN_CRL_LAST_UPDATE_FIELD"},
      {X509_V_ERR_ERROR_IN_CRL_NEXT_UPDATE_FIELD, "ERROR_IN_CRL_NEXT_UPDATE_FIELD"},
      {X509_V_ERR_OUT_OF_MEM, "OUT_OF_MEM"},
      {X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT, "DEPTH_ZERO_SELF_SIGNED_CERT"},
      {X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN, "SELF_SIGNED_CERT_IN_CHAIN"},
      {X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY, "UNABLE_TO_GET_ISSUER_CERT_LOCALLY"},
      {X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE, "UNABLE_TO_VERIFY_LEAF_SIGNATURE"},
      {X509_V_ERR_CERT_CHAIN_TOO_LONG, "CERT_CHAIN_TOO_LONG"},
      {X509_V_ERR_CERT_REVOKED, "CERT_REVOKED"},
      {X509_V_ERR_INVALID_CA, "INVALID_CA"},
      {X509_V_ERR_PATH_LENGTH_EXCEEDED, "PATH_LENGTH_EXCEEDED"},
      {X509_V_ERR_INVALID_PURPOSE, "INVALID_PURPOSE"},
      {X509_V_ERR_CERT_UNTRUSTED, "CERT_UNTRUSTED"},
      {X509_V_ERR_CERT_REJECTED, "CERT_REJECTED"},
      {X509_V_ERR_HOSTNAME_MISMATCH, "HOSTNAME_MISMATCH"},
  };
  const auto* found = std::ranges::find(kCodes, error, &std::pair<long, const char*>::first);
  return found != std::end(kCodes) ? found->second : "UNSPECIFIED";
}

// A connection that is closed has proved nothing.
std::optional<Error> verification_error(Realm& realm, Handle& handle) {
  const tls::Connection* connection = handle.connection(realm);
  const long error =
      connection != nullptr ? connection->stream().verification_error() : X509_V_ERR_UNSPECIFIED;
  if (error == X509_V_OK) return {};
  return Error::plain(verification_code(error), X509_verify_cert_error_string(error));
}

// The peer's certificate. If asked, its issuers follow, from what it sent or else from our store.
tls::Certificates peer_chain(SSL* ssl, bool wants_issuers) {
  const ossl::IgnoreErrors ignored;
  constexpr size_t kLongest = 32;
  const STACK_OF(X509)* sent = SSL_get_peer_cert_chain(ssl);
  tls::Certificates chain;
  ossl::Certificate next = ossl::share(SSL_get0_peer_certificate(ssl));
  while (next && chain.size() < kLongest) {
    X509* last = chain.emplace_back(std::exchange(next, nullptr)).get();
    if (!wants_issuers || X509_check_issued(last, last) == X509_V_OK) break;
    for (int index = 0; !next && index < sk_X509_num(sent); ++index) {
      if (X509_check_issued(sk_X509_value(sent, index), last) == X509_V_OK)
        next = ossl::share(sk_X509_value(sent, index));
    }
    if (!next) next = tls::find_issuer(SSL_get_SSL_CTX(ssl), last);
    if (next && X509_cmp(next.get(), last) == 0) break;
  }
  return chain;
}

std::optional<ossl::Certificate> own_certificate(SSL* ssl) {
  return ossl::share(SSL_get_certificate(ssl));
}
const char* protocol(SSL* ssl) { return SSL_get_version(ssl); }
bool is_resumed(SSL* ssl) { return SSL_session_reused(ssl) == 1; }

std::string_view server_name(SSL* ssl) {
  const char* name = SSL_get_servername(ssl, TLSEXT_NAMETYPE_host_name);
  return name != nullptr ? name : "";
}

js::Latin1 application_protocol(SSL* ssl) {
  const uint8_t* name = nullptr;
  unsigned size = 0;
  SSL_get0_alpn_selected(ssl, &name, &size);
  return {size > 0 ? as_text(ByteView(name, size)) : ""};
}

// OpenSSL's name, the standard's name and the oldest version that has it.
std::optional<std::tuple<const char*, const char*, const char*>> cipher(SSL* ssl) {
  const SSL_CIPHER* chosen = SSL_get_current_cipher(ssl);
  if (chosen == nullptr) return {};
  return std::tuple{SSL_CIPHER_get_name(chosen), SSL_CIPHER_standard_name(chosen),
                    SSL_CIPHER_get_version(chosen)};
}

// The type, name and size in bits of the peer's share in the key exchange.
std::optional<std::tuple<std::string, std::string, int>> ephemeral_key(SSL* ssl) {
  const ossl::IgnoreErrors ignored;
  EVP_PKEY* found = nullptr;
  SSL_get_peer_tmp_key(ssl, &found);
  const ossl::Pkey key(found);
  const int kind = key ? EVP_PKEY_get_base_id(found) : NID_undef;
  if (kind == EVP_PKEY_DH) return std::tuple{"DH", "", EVP_PKEY_get_bits(found)};
  if (kind == EVP_PKEY_X25519 || kind == EVP_PKEY_X448)
    return std::tuple{"ECDH", OBJ_nid2sn(kind), EVP_PKEY_get_bits(found)};
  if (std::array<char, 80> curve{};
      kind == EVP_PKEY_EC &&
      EVP_PKEY_get_group_name(found, curve.data(), curve.size(), nullptr) == 1) {
    return std::tuple{"ECDH", curve.data(), EVP_PKEY_get_bits(found)};
  }
  const char* group = SSL_is_init_finished(ssl) == 1 && SSL_version(ssl) >= TLS1_3_VERSION
                          ? SSL_get0_group_name(ssl)
                          : nullptr;
  if (group == nullptr) return {};
  return std::tuple{"TLSGroup", group, 0};
}

std::vector<std::string> shared_signature_algorithms(SSL* ssl) {
  std::vector<std::string> names(
      SSL_get_shared_sigalgs(ssl, 0, nullptr, nullptr, nullptr, nullptr, nullptr));
  for (int index = 0; std::string& name : names) {
    int key = NID_undef;
    int digest = NID_undef;
    SSL_get_shared_sigalgs(ssl, index++, &key, &digest, nullptr, nullptr, nullptr);
    static constexpr std::pair<int, const char*> kKeys[] = {{EVP_PKEY_RSA, "RSA"},
                                                            {EVP_PKEY_RSA_PSS, "RSA-PSS"},
                                                            {EVP_PKEY_EC, "ECDSA"},
                                                            {NID_ED25519, "Ed25519"},
                                                            {NID_ED448, "Ed448"}};
    const auto* known = std::ranges::find(kKeys, key, &std::pair<int, const char*>::first);
    name = std::string(known != std::end(kKeys) ? known->second : OBJ_nid2sn(key)) + "+" +
           OBJ_nid2sn(digest);
  }
  return names;
}

std::optional<Bytes> finished_message(SSL* ssl, bool is_peers) {
  std::array<uint8_t, EVP_MAX_MD_SIZE> message{};
  const size_t size =
      (is_peers ? SSL_get_peer_finished : SSL_get_finished)(ssl, message.data(), message.size());
  if (size == 0) return {};
  return Bytes::copy_of(ByteView(message).first(std::min(size, message.size()))).value_or(Bytes());
}

std::optional<Bytes> session(SSL* ssl) {
  const SSL_SESSION* current = SSL_get_session(ssl);
  if (current == nullptr) return {};
  return ossl::to_der(current, i2d_SSL_SESSION).value_or(Bytes());
}

std::optional<ByteView> ticket(SSL* ssl) {
  const uint8_t* data = nullptr;
  size_t size = 0;
  if (const SSL_SESSION* current = SSL_get_session(ssl))
    SSL_SESSION_get0_ticket(current, &data, &size);
  return data != nullptr ? std::optional(ByteView(data, size)) : std::nullopt;
}

Result<Bytes> export_keying_material(SSL* ssl, uint32_t size, std::string_view label,
                                     const std::optional<std::string>& context) {
  Result<Bytes> material = Bytes::allocate(size);
  if (material &&
      SSL_export_keying_material(ssl, material->data(), size, label.data(), label.size(),
                                 context ? ossl::data_of(*context) : nullptr,
                                 context ? context->size() : 0, context ? 1 : 0) != 1) {
    return ossl::failure();
  }
  return material;
}

constexpr js::Member kMembers[] = {
    js::function<&verification_error>("verificationError"),
    ask<&peer_chain>("peerChain"),
    ask<&own_certificate>("ownCertificate"),
    ask<&protocol>("protocol"),
    ask<&is_resumed>("isResumed"),
    ask<&server_name>("servername"),
    ask<&application_protocol>("applicationProtocol"),
    ask<&cipher>("cipher"),
    ask<&ephemeral_key>("ephemeralKey"),
    ask<&shared_signature_algorithms>("sharedSignatureAlgorithms"),
    ask<&finished_message>("finishedMessage"),
    ask<&session>("session"),
    ask<&ticket>("ticket"),
    ask<&export_keying_material>("exportKeyingMaterial"),
};

}  // namespace

extern constexpr js::Module kNegotiatedBinding{"negotiated", kMembers};

}  // namespace spindle
