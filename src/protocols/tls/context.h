#pragma once

#include <openssl/ssl.h>

#include <array>

#include "protocols/tls/trust.h"

namespace spindle::tls {

// Certificates, authorities and settings that many connections share. Those keep what they need
// alive, so it may be destroyed before them.
class Context {
 public:
  using TicketKeys = std::array<uint8_t, 48>;

  // The versions are OpenSSL's numbers.
  static Result<Context> create(int min_version, int max_version, uint64_t options);

  Result<void> set_key(std::string_view pem, const std::optional<std::string>& passphrase);
  // The first is the context's own, and the rest are its chain.
  Result<void> set_certificates(std::string_view pem);
  Result<void> load_pkcs12(std::string_view der, const std::optional<std::string>& passphrase);

  // Until this is called, it believes only the authorities that are added to it.
  Result<void> trust(std::shared_ptr<Trust> defaults);
  // Ignores what is not a certificate.
  void add_authorities(std::string_view pem);
  Result<void> add_revocations(std::string_view pem);
  void allow_partial_chains();
  // OpenSSL's SSL_OP_ flags.
  void add_options(uint64_t options) { SSL_CTX_set_options(get(), options); }

  // For TLS 1.2 and older, and for TLS 1.3.
  Result<void> set_ciphers(const std::string& list);
  Result<void> set_cipher_suites(const std::string& list);
  Result<void> set_signature_algorithms(const std::string& list);
  Result<void> set_groups(const std::string& list);
  // Without any, OpenSSL picks a group to suit the key. Returns the size of the prime in bits, or
  // zero if the text holds no parameters.
  Result<int> set_dh_parameters(std::optional<std::string_view> pem);

  Result<void> set_session_scope(std::string_view scope);
  void set_session_timeout(int seconds);
  void set_ticket_keys(const TicketKeys& keys);
  const TicketKeys& ticket_keys() const { return ticket_keys_; }

  ossl::Certificate certificate() const;
  // Of `certificate`: from its chain, or else from the authorities.
  ossl::Certificate issuer() const;
  SSL_CTX* get() const { return context_.get(); }

 private:
  Result<void> use_chain(const Certificates& chain);
  void add_authority(X509* authority);
  X509_STORE* own_store();

  Owned<SSL_CTX, SSL_CTX_free> context_;
  std::shared_ptr<Trust> borrowed_trust_;  // Set while the store is that one's shared store.
  TicketKeys ticket_keys_{};
};

// From the authorities of `context`, or null.
ossl::Certificate find_issuer(SSL_CTX* context, X509* certificate);

}  // namespace spindle::tls
