#include <openssl/pem.h>

#include "engine/binding.h"
#include "modules/crypto/certificate.h"
#include "modules/tls/context_handle.h"

namespace spindle {
namespace {

using tls::Context;
using tls::ContextHandle;

struct DefaultTrust {
  std::shared_ptr<tls::Trust> trust = std::make_shared<tls::Trust>(true, tls::Certificates());
};

template <auto Method, class R, class... A>
constexpr auto passer(R (Context::*)(A...)) {
  return &ContextHandle::pass<Method, R, A...>;
}

template <auto Method>
constexpr js::Member on_context(const char* name) {
  return js::method<passer<Method>(Method)>(name);
}

js::Value der_or_null(Realm& realm, const ossl::Certificate& certificate) {
  if (!certificate) return v8::Null(realm.isolate());
  return js::to_js(realm, ossl::to_der(certificate.get(), i2d_X509).value_or(Bytes()));
}

Result<ContextHandle*> create(Realm& realm, int min_version, int max_version, uint64_t options) {
  note_native_memory(realm, 30000);
  return Context::create(min_version, max_version, options).transform([&](Context context) {
    return js::make<ContextHandle>(realm, std::move(context));
  });
}

// Fails if it meets one that is malformed.
Result<tls::Certificates> parse_certificates(std::string_view pem) {
  tls::Certificates certificates = tls::read_certificates(pem);
  if (ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE) ERR_clear_error();
  // Of the errors that it leaves, the last says most plainly what is wrong.
  while (ERR_peek_error() != ERR_peek_last_error()) ERR_get_error();
  if (ERR_peek_error() != 0) return ossl::failure();
  return certificates;
}

void set_default_trust(Realm& realm, bool includes_system, tls::Certificates others) {
  realm.state<DefaultTrust>().trust =
      std::make_shared<tls::Trust>(includes_system, std::move(others));
}

Result<std::vector<const char*>> cipher_names() {
  const Owned<SSL_CTX, SSL_CTX_free> context(SSL_CTX_new(TLS_method()));
  if (!context) return ossl::failure();
  SSL_CTX_set_ciphersuites(context.get(),
                           "TLS_AES_256_GCM_SHA384:TLS_CHACHA20_POLY1305_SHA256:TLS_AES_128_GCM_"
                           "SHA256:TLS_AES_128_CCM_8_SHA256:TLS_AES_128_CCM_SHA256");
  const STACK_OF(SSL_CIPHER)* ciphers = SSL_CTX_get_ciphers(context.get());
  std::vector<const char*> names(sk_SSL_CIPHER_num(ciphers));
  for (int index = 0; const char*& name : names)
    name = SSL_CIPHER_get_name(sk_SSL_CIPHER_value(ciphers, index++));
  return names;
}

constexpr js::Member kMembers[] = {
    js::function<&create>("create"),
    js::function<&parse_certificates>("parseCertificates"),
    js::blocking<&tls::system_certificates>("systemCertificates"),
    js::function<&set_default_trust>("setDefaultTrust"),
    js::function<&cipher_names>("cipherNames"),
    // Packages call these through a SecureContext's `context`, so they have Node's names.
    js::type<ContextHandle>("SecureContext"),
    on_context<&Context::set_key>("setKey"),
    on_context<&Context::set_certificates>("setCert"),
    on_context<&Context::load_pkcs12>("loadPKCS12"),
    on_context<&Context::add_authorities>("addCACert"),
    on_context<&Context::add_revocations>("addCRL"),
    on_context<&Context::allow_partial_chains>("setAllowPartialTrustChain"),
    on_context<&Context::add_options>("setOptions"),
    on_context<&Context::set_ciphers>("setCiphers"),
    on_context<&Context::set_cipher_suites>("setCipherSuites"),
    on_context<&Context::set_signature_algorithms>("setSigalgs"),
    on_context<&Context::set_groups>("setECDHCurve"),
    on_context<&Context::set_session_scope>("setSessionIdContext"),
    on_context<&Context::set_session_timeout>("setSessionTimeout"),
    js::method<&ContextHandle::trust_defaults>("addRootCerts"),
    js::method<&ContextHandle::set_dh_group>("setDHParam"),
    js::method<&ContextHandle::set_ticket_bytes>("setTicketKeys"),
    js::method<&ContextHandle::ticket_bytes>("getTicketKeys"),
    js::method<&ContextHandle::certificate_bytes>("getCertificate"),
    js::method<&ContextHandle::issuer_bytes>("getIssuer"),
};

}  // namespace

Result<void> ContextHandle::trust_defaults(Realm& realm) {
  return trust(realm.state<DefaultTrust>().trust);
}

void ContextHandle::set_ticket_bytes(ByteView bytes) {
  TicketKeys keys{};
  if (bytes.size() != keys.size()) return;
  std::ranges::copy(bytes, keys.begin());
  set_ticket_keys(keys);
}

js::Value ContextHandle::certificate_bytes(Realm& realm) const {
  return der_or_null(realm, certificate());
}

js::Value ContextHandle::issuer_bytes(Realm& realm) const { return der_or_null(realm, issuer()); }

extern constexpr js::Module kSecureContextBinding{"secure_context", kMembers};

}  // namespace spindle
