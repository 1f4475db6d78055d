#pragma once

#include <functional>
#include <optional>

#include "engine/convert.h"

namespace spindle {

struct RunLimit {
  std::optional<uint32_t> milliseconds;
  bool breaks_on_sigint = false;  // Only on the main thread, which signals belong to.
};

template <>
inline constexpr auto js::kFields<RunLimit> =
    std::tuple{js::field("timeout", &RunLimit::milliseconds),
               js::field("breakOnSigint", &RunLimit::breaks_on_sigint)};

// Runs JavaScript, and ends it with an error if it takes too long or is interrupted.
Result<js::Value> run_within(Realm& realm, const std::optional<RunLimit>& limit, bool shows_excerpt,
                             const std::function<v8::MaybeLocal<v8::Value>()>& body);

}  // namespace spindle
