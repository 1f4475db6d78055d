#pragma once

#include "engine/wrapped.h"
#include "protocols/tls/context.h"

namespace spindle::tls {

// A `SecureContext`'s `context`.
struct ContextHandle final : js::Wrapped, Context {
  explicit ContextHandle(Context context) : Context(std::move(context)) {}

  // A binding's methods have to be those of the wrapped type itself.
  template <auto Method, class R, class... A>
  R pass(A... arguments) {
    return (this->*Method)(arguments...);
  }

  Result<void> trust_defaults(Realm& realm);
  Result<int> set_dh_group(const std::optional<std::string>& pem) { return set_dh_parameters(pem); }
  void set_ticket_bytes(ByteView bytes);
  ByteView ticket_bytes() const { return ticket_keys(); }
  js::Value certificate_bytes(Realm& realm) const;
  js::Value issuer_bytes(Realm& realm) const;
};

}  // namespace spindle::tls
