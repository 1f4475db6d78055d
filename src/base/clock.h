#pragma once

#include <cstdint>
#include <ctime>

namespace spindle {

using Nanos = int64_t;

constexpr Nanos kMicrosecond = 1000;
constexpr Nanos kMillisecond = 1000 * kMicrosecond;
constexpr Nanos kSecond = 1000 * kMillisecond;

inline Nanos read_clock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * kSecond + time.tv_nsec;
}

inline Nanos monotonic_now() { return read_clock(CLOCK_MONOTONIC); }

constexpr double to_milliseconds(Nanos time) { return static_cast<double>(time) / kMillisecond; }
constexpr double to_seconds(Nanos time) { return static_cast<double>(time) / kSecond; }

}  // namespace spindle
