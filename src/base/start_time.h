#pragma once

#include "base/clock.h"

namespace spindle {

// When the process started, on both clocks: the origin of `process.uptime` and `performance.now`.
struct StartTime {
  Nanos monotonic = monotonic_now();
  Nanos wall = read_clock(CLOCK_REALTIME);
};

inline const StartTime kStartTime;

}  // namespace spindle
