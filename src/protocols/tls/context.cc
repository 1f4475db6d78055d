#include "protocols/tls/context.h"

#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/x509v3.h>

#include <algorithm>

#include "protocols/tls/stream.h"

namespace spindle::tls {
namespace {

Result<void> checked(long outcome, std::string_view fallback = "OpenSSL operation failed") {
  if (outcome != 1) return ossl::failure(fallback);
  ERR_clear_error();
  return {};
}

}  // namespace

ossl::Certificate find_issuer(SSL_CTX* context, X509* certificate) {
  const ossl::IgnoreErrors ignored;
  const Owned<X509_STORE_CTX, X509_STORE_CTX_free> search(X509_STORE_CTX_new());
  X509* issuer = nullptr;
  if (X509_STORE_CTX_init(search.get(), SSL_CTX_get_cert_store(context), nullptr, nullptr) == 1) {
    X509_STORE_CTX_get1_issuer(&issuer, search.get(), certificate);
  }
  return ossl::Certificate(issuer);
}

Result<Context> Context::create(int min_version, int max_version, uint64_t options) {
  Context made;
  made.context_.reset(SSL_CTX_new(TLS_method()));
  SSL_CTX* context = made.get();
  TicketKeys keys{};
  if (context == nullptr || RAND_bytes(keys.data(), keys.size()) != 1) return ossl::failure();
  made.set_ticket_keys(keys);
  SSL_CTX_set_options(context, options | SSL_OP_NO_SSLv3 | SSL_OP_ALLOW_CLIENT_RENEGOTIATION);
  SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
  SSL_CTX_set_min_proto_version(context, min_version);
  SSL_CTX_set_max_proto_version(context, max_version);
  // Sessions live in tickets, or wherever a script keeps them.
  SSL_CTX_set_session_cache_mode(
      context, SSL_SESS_CACHE_BOTH | SSL_SESS_CACHE_NO_INTERNAL | SSL_SESS_CACHE_NO_AUTO_CLEAR);
  Stream::install_callbacks(context);
  return made;
}

Result<void> Context::set_key(std::string_view pem, const std::optional<std::string>& passphrase) {
  std::optional<std::string> secret = passphrase.value_or("");
  const ossl::Pkey key(
      PEM_read_bio_PrivateKey(ossl::reader(pem).get(), nullptr, ossl::supply_passphrase, &secret));
  return checked(key ? SSL_CTX_use_PrivateKey(get(), key.get()) : 0);
}

Result<void> Context::use_chain(const Certificates& chain) {
  if (SSL_CTX_use_certificate(get(), chain[0].get()) != 1) return ossl::failure();
  SSL_CTX_clear_chain_certs(get());
  for (const ossl::Certificate& link : std::span(chain).subspan(1)) {
    if (SSL_CTX_add1_chain_cert(get(), link.get()) != 1) return ossl::failure();
  }
  return checked(1);
}

Result<void> Context::set_certificates(std::string_view pem) {
  const Certificates chain = read_certificates(pem);
  if (chain.empty() || ERR_peek_error() != 0) return ossl::failure();
  return use_chain(chain);
}

Result<void> Context::load_pkcs12(std::string_view der,
                                  const std::optional<std::string>& passphrase) {
  Result<ossl::Bundle> bundle = ossl::read_pkcs12(der, passphrase);
  if (!bundle) {
    const std::string message = bundle.error().message();
    if (message.ends_with(":unsupported"))
      return fail(Error::plain("ERR_CRYPTO_UNSUPPORTED_OPERATION", "Unsupported PKCS12 PFX data"));
    return fail(Error::plain("", message.substr(message.rfind(':') + 1)));
  }
  if (!bundle->key) return ossl::operation_failed("Unable to load private key from PFX data");
  if (!bundle->certificate) return ossl::operation_failed("Unable to load PFX certificate");
  for (const ossl::Certificate& other : bundle->others) add_authority(other.get());
  bundle->others.insert(bundle->others.begin(), std::move(bundle->certificate));
  return use_chain(bundle->others).and_then([&] {
    return checked(SSL_CTX_use_PrivateKey(get(), bundle->key.get()));
  });
}

Result<void> Context::trust(std::shared_ptr<Trust> defaults) {
  return defaults->shared_store().transform([&](X509_STORE* store) {
    SSL_CTX_set1_cert_store(get(), store);
    borrowed_trust_ = std::move(defaults);
  });
}

X509_STORE* Context::own_store() {
  if (const auto defaults = std::exchange(borrowed_trust_, nullptr))
    SSL_CTX_set_cert_store(get(), defaults->new_store().release());
  return SSL_CTX_get_cert_store(get());
}

void Context::add_authority(X509* authority) {
  X509_STORE_add_cert(own_store(), authority);
  SSL_CTX_add_client_CA(get(), authority);
}

void Context::add_authorities(std::string_view pem) {
  const ossl::IgnoreErrors ignored;
  for (const ossl::Certificate& authority : read_certificates(pem)) add_authority(authority.get());
}

Result<void> Context::add_revocations(std::string_view pem) {
  using List = Owned<X509_CRL, X509_CRL_free>;
  const ossl::Bio input = ossl::reader(pem);
  size_t count = 0;
  for (; const List list{
           PEM_read_bio_X509_CRL(input.get(), nullptr, ossl::supply_passphrase, nullptr)};
       ++count) {
    X509_STORE_add_crl(own_store(), list.get());
  }
  if (count == 0) return ossl::operation_failed("Failed to parse CRL");
  return checked(
      X509_STORE_set_flags(own_store(), X509_V_FLAG_CRL_CHECK | X509_V_FLAG_CRL_CHECK_ALL));
}

void Context::allow_partial_chains() {
  X509_STORE_set_flags(own_store(), X509_V_FLAG_PARTIAL_CHAIN);
}

Result<void> Context::set_ciphers(const std::string& list) {
  // OpenSSL empties the list as asked, and then complains that it is empty.
  return checked(SSL_CTX_set_cipher_list(get(), list.c_str()) == 1 || list.empty() ? 1 : 0);
}

Result<void> Context::set_cipher_suites(const std::string& list) {
  return checked(SSL_CTX_set_ciphersuites(get(), list.c_str()));
}
Result<void> Context::set_signature_algorithms(const std::string& list) {
  return checked(SSL_CTX_set1_sigalgs_list(get(), list.c_str()));
}

Result<void> Context::set_groups(const std::string& list) {
  if (SSL_CTX_set1_groups_list(get(), list.c_str()) != 1)
    return ossl::operation_failed("Failed to set ECDH curve");
  return {};
}

Result<int> Context::set_dh_parameters(std::optional<std::string_view> pem) {
  const ossl::IgnoreErrors ignored;
  if (!pem) SSL_CTX_set_dh_auto(get(), 1);
  ossl::Pkey group(pem ? PEM_read_bio_Parameters(ossl::reader(*pem).get(), nullptr) : nullptr);
  if (!group) return 0;
  const int bits = EVP_PKEY_get_bits(group.get());
  if (bits < 1024)
    return fail(Error::type("ERR_INVALID_ARG_VALUE", "DH parameter is less than 1024 bits"));
  if (SSL_CTX_set0_tmp_dh_pkey(get(), group.get()) != 1)
    return ossl::operation_failed("Error setting temp DH parameter");
  std::ignore = group.release();
  return bits;
}

Result<void> Context::set_session_scope(std::string_view scope) {
  return checked(SSL_CTX_set_session_id_context(get(), ossl::data_of(scope), scope.size()));
}

void Context::set_session_timeout(int seconds) { SSL_CTX_set_timeout(get(), seconds); }

// OpenSSL wants a 16-byte name and two 32-byte keys, so the last two are stretched from all 48.
void Context::set_ticket_keys(const TicketKeys& keys) {
  constexpr size_t kNameSize = 16;
  std::array<uint8_t, kNameSize + 64> stretched{};
  std::copy_n(keys.begin(), kNameSize, stretched.begin());
  EVP_Digest(keys.data(), keys.size(), &stretched[kNameSize], nullptr, EVP_sha512(), nullptr);
  SSL_CTX_set_tlsext_ticket_keys(get(), stretched.data(), stretched.size());
  ticket_keys_ = keys;
}

ossl::Certificate Context::certificate() const {
  return ossl::share(SSL_CTX_get0_certificate(get()));
}

ossl::Certificate Context::issuer() const {
  X509* own = SSL_CTX_get0_certificate(get());
  if (own == nullptr) return nullptr;
  STACK_OF(X509)* chain = nullptr;
  SSL_CTX_get0_chain_certs(get(), &chain);
  for (int index = 0; index < sk_X509_num(chain); ++index) {
    if (X509_check_issued(sk_X509_value(chain, index), own) == X509_V_OK)
      return ossl::share(sk_X509_value(chain, index));
  }
  return find_issuer(get(), own);
}

}  // namespace spindle::tls
