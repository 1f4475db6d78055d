#pragma once

#include <functional>
#include <optional>

#include "engine/convert.h"

namespace spindle {

// Runs JavaScript, and ends it with ERR_SCRIPT_EXECUTION_TIMEOUT if it takes too long.
Result<js::Value> run_within(Realm& realm, std::optional<uint32_t> limit_ms, bool shows_excerpt,
                             const std::function<v8::MaybeLocal<v8::Value>()>& body);

}  // namespace spindle
