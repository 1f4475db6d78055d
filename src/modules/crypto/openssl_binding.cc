// The library as a whole: its constants, its FIPS switch and its secure heap.
#include <openssl/dh.h>
#include <openssl/engine.h>
#include <openssl/provider.h>
#include <openssl/rsa.h>
#include <openssl/ssl.h>

#include "engine/binding.h"
#include "protocols/tls/openssl.h"

namespace spindle {
namespace {

int fips_mode() { return EVP_default_properties_is_fips_enabled(nullptr); }

// Without the provider, asking for FIPS would leave the process with no algorithms at all.
Result<void> set_fips_mode(bool is_wanted) {
  if (is_wanted && OSSL_PROVIDER_available(nullptr, "fips") != 1) {
    return ossl::instead(
        Error::plain("ERR_CRYPTO_FIPS_UNAVAILABLE", "Cannot set FIPS mode in a non-FIPS build."));
  }
  if (EVP_default_properties_enable_fips(nullptr, int{is_wanted}) != 1) return ossl::failure();
  return {};
}

size_t secure_heap_in_use() {
  return CRYPTO_secure_malloc_initialized() == 1 ? CRYPTO_secure_used() : 0;
}

constexpr js::Member kMembers[] = {
    js::function<&secure_heap_in_use>("secureHeapInUse"),
    js::function<&fips_mode>("fipsMode"),
    js::function<&set_fips_mode>("setFipsMode"),
    js::constant("OPENSSL_VERSION_NUMBER", OPENSSL_VERSION_NUMBER),
    js::constant("SSL_OP_ALL", SSL_OP_ALL),
    js::constant("SSL_OP_ALLOW_NO_DHE_KEX", SSL_OP_ALLOW_NO_DHE_KEX),
    js::constant("SSL_OP_ALLOW_UNSAFE_LEGACY_RENEGOTIATION",
                 SSL_OP_ALLOW_UNSAFE_LEGACY_RENEGOTIATION),
    js::constant("SSL_OP_CIPHER_SERVER_PREFERENCE", SSL_OP_CIPHER_SERVER_PREFERENCE),
    js::constant("SSL_OP_CISCO_ANYCONNECT", SSL_OP_CISCO_ANYCONNECT),
    js::constant("SSL_OP_COOKIE_EXCHANGE", SSL_OP_COOKIE_EXCHANGE),
    js::constant("SSL_OP_CRYPTOPRO_TLSEXT_BUG", SSL_OP_CRYPTOPRO_TLSEXT_BUG),
    js::constant("SSL_OP_DONT_INSERT_EMPTY_FRAGMENTS", SSL_OP_DONT_INSERT_EMPTY_FRAGMENTS),
    js::constant("SSL_OP_LEGACY_SERVER_CONNECT", SSL_OP_LEGACY_SERVER_CONNECT),
    js::constant("SSL_OP_NO_COMPRESSION", SSL_OP_NO_COMPRESSION),
    js::constant("SSL_OP_NO_ENCRYPT_THEN_MAC", SSL_OP_NO_ENCRYPT_THEN_MAC),
    js::constant("SSL_OP_NO_QUERY_MTU", SSL_OP_NO_QUERY_MTU),
    js::constant("SSL_OP_NO_RENEGOTIATION", SSL_OP_NO_RENEGOTIATION),
    js::constant("SSL_OP_NO_SESSION_RESUMPTION_ON_RENEGOTIATION",
                 SSL_OP_NO_SESSION_RESUMPTION_ON_RENEGOTIATION),
    js::constant("SSL_OP_NO_SSLv2", SSL_OP_NO_SSLv2),
    js::constant("SSL_OP_NO_SSLv3", SSL_OP_NO_SSLv3),
    js::constant("SSL_OP_NO_TICKET", SSL_OP_NO_TICKET),
    js::constant("SSL_OP_NO_TLSv1", SSL_OP_NO_TLSv1),
    js::constant("SSL_OP_NO_TLSv1_1", SSL_OP_NO_TLSv1_1),
    js::constant("SSL_OP_NO_TLSv1_2", SSL_OP_NO_TLSv1_2),
    js::constant("SSL_OP_NO_TLSv1_3", SSL_OP_NO_TLSv1_3),
    js::constant("SSL_OP_PRIORITIZE_CHACHA", SSL_OP_PRIORITIZE_CHACHA),
    js::constant("SSL_OP_TLS_ROLLBACK_BUG", SSL_OP_TLS_ROLLBACK_BUG),
    js::constant("ENGINE_METHOD_RSA", ENGINE_METHOD_RSA),
    js::constant("ENGINE_METHOD_DSA", ENGINE_METHOD_DSA),
    js::constant("ENGINE_METHOD_DH", ENGINE_METHOD_DH),
    js::constant("ENGINE_METHOD_RAND", ENGINE_METHOD_RAND),
    js::constant("ENGINE_METHOD_EC", ENGINE_METHOD_EC),
    js::constant("ENGINE_METHOD_CIPHERS", ENGINE_METHOD_CIPHERS),
    js::constant("ENGINE_METHOD_DIGESTS", ENGINE_METHOD_DIGESTS),
    js::constant("ENGINE_METHOD_PKEY_METHS", ENGINE_METHOD_PKEY_METHS),
    js::constant("ENGINE_METHOD_PKEY_ASN1_METHS", ENGINE_METHOD_PKEY_ASN1_METHS),
    js::constant("ENGINE_METHOD_ALL", ENGINE_METHOD_ALL),
    js::constant("ENGINE_METHOD_NONE", ENGINE_METHOD_NONE),
    js::constant("DH_CHECK_P_NOT_SAFE_PRIME", DH_CHECK_P_NOT_SAFE_PRIME),
    js::constant("DH_CHECK_P_NOT_PRIME", DH_CHECK_P_NOT_PRIME),
    js::constant("DH_UNABLE_TO_CHECK_GENERATOR", DH_UNABLE_TO_CHECK_GENERATOR),
    js::constant("DH_NOT_SUITABLE_GENERATOR", DH_NOT_SUITABLE_GENERATOR),
    js::constant("RSA_PKCS1_PADDING", RSA_PKCS1_PADDING),
    js::constant("RSA_SSLV23_PADDING", 2),  // OpenSSL 3 has dropped it.
    js::constant("RSA_NO_PADDING", RSA_NO_PADDING),
    js::constant("RSA_PKCS1_OAEP_PADDING", RSA_PKCS1_OAEP_PADDING),
    js::constant("RSA_X931_PADDING", RSA_X931_PADDING),
    js::constant("RSA_PKCS1_PSS_PADDING", RSA_PKCS1_PSS_PADDING),
    js::constant("RSA_PSS_SALTLEN_DIGEST", RSA_PSS_SALTLEN_DIGEST),
    js::constant("RSA_PSS_SALTLEN_MAX_SIGN", RSA_PSS_SALTLEN_MAX_SIGN),
    js::constant("RSA_PSS_SALTLEN_AUTO", RSA_PSS_SALTLEN_AUTO),
    js::constant("TLS1_VERSION", TLS1_VERSION),
    js::constant("TLS1_1_VERSION", TLS1_1_VERSION),
    js::constant("TLS1_2_VERSION", TLS1_2_VERSION),
    js::constant("TLS1_3_VERSION", TLS1_3_VERSION),
    js::constant("POINT_CONVERSION_COMPRESSED", POINT_CONVERSION_COMPRESSED),
    js::constant("POINT_CONVERSION_UNCOMPRESSED", POINT_CONVERSION_UNCOMPRESSED),
    js::constant("POINT_CONVERSION_HYBRID", POINT_CONVERSION_HYBRID),
};

}  // namespace

extern constexpr js::Module kOpensslBinding{"openssl", kMembers};

}  // namespace spindle
