#pragma once

#include "engine/wrapped.h"
#include "modules/crypto/native_memory.h"
#include "protocols/tls/openssl.h"

namespace spindle {

struct CertificateHandle final : js::Wrapped {
  explicit CertificateHandle(ossl::Certificate held) : certificate(std::move(held)) {}
  ossl::Certificate certificate;
};

template <>
struct js::Convert<ossl::Certificate> {
  static constexpr const TypeInfo& kType = Convert<CertificateHandle*>::kType;
  static bool read(Realm& realm, Value value, ossl::Certificate& out) {
    CertificateHandle* handle = nullptr;
    if (from_js(realm, value, handle)) out = ossl::share(handle->certificate.get());
    return out != nullptr;
  }
  static Value write(Realm& realm, ossl::Certificate certificate) {
    if (!certificate) return v8::Undefined(realm.isolate());
    note_native_memory(realm, 6000);
    return to_js(realm, make<CertificateHandle>(realm, std::move(certificate)));
  }
};

// certificate_names.cc. Unless `is_numeric`, OpenSSL's name for it is used where there is one.
std::string describe_identifier(const ASN1_OBJECT* identifier, bool is_numeric = true);

// Whoever made a certificate chose these names, so any that could be read as
// more than one entry of its list is written as a JSON string.
std::optional<std::string> alternative_names(const ossl::Certificate& certificate);
std::optional<std::string> access_descriptions(const ossl::Certificate& certificate);

}  // namespace spindle
