#pragma once

#include "engine/wrapped.h"
#include "protocols/tls/context.h"

namespace spindle::tls {

// A `SecureContext`'s `context`.
struct ContextHandle final : js::Wrapped, Context {
  explicit ContextHandle(Context context) : Context(std::move(context)) {}
};

}  // namespace spindle::tls
