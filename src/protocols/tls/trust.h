#pragma once

#include <vector>

#include "protocols/tls/openssl.h"

namespace spindle::tls {

using Store = Owned<X509_STORE, X509_STORE_free>;
using Certificates = std::vector<ossl::Certificate>;

// Every certificate in a PEM text, which may hold other things between them. One that is malformed
// ends the list, and its error is left in OpenSSL's queue.
Certificates read_certificates(std::string_view pem);

// The system's authorities: those that SSL_CERT_FILE and SSL_CERT_DIR name if either is set, and
// otherwise the distribution's. Where OpenSSL itself was installed plays no part.
Certificates system_certificates();

// The authorities that are believed when a context names none of its own.
class Trust {
 public:
  Trust(bool includes_system, Certificates others)
      : others_(std::move(others)), includes_system_(includes_system) {}

  // Nobody may add to it.
  Result<X509_STORE*> shared_store();
  Store new_store() const;

 private:
  Certificates others_;
  Store shared_;
  bool includes_system_;
};

}  // namespace spindle::tls
