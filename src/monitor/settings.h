#pragma once

#include <optional>

#include "base/clock.h"
#include "io/address.h"

namespace spindle::monitor {

// A recording counts, under this name and at this interval, the places where a callback that has
// already run as long is found.
constexpr const char* kLongCallback = "long-callback";
constexpr Nanos kLongCallbackInterval = 10 * kMillisecond;

// And, under this one, the seconds spent in blocking calls.
constexpr const char* kBlockingCalls = "blocking-calls";
// And the calls that parse or make a large JSON text.
constexpr const char* kLargeJson = "large-json";

struct Settings {
  enum class Log : uint8_t { kText, kJson, kOff };
  enum class SyncGuard : uint8_t { kOff, kWarn, kThrow };

  Nanos stall_threshold = 50 * kMillisecond;
  Log log = Log::kText;
  SyncGuard sync_guard = SyncGuard::kOff;
  std::optional<io::Address> admin;
  // How long the loop may be held before each probe fails.
  Nanos ready_limit = kSecond;
  Nanos live_limit = 30 * kSecond;
};

}  // namespace spindle::monitor
