#pragma once

#include <optional>

#include "base/clock.h"
#include "io/address.h"

namespace spindle::monitor {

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
