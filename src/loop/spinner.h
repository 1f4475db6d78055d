#pragma once

#include <algorithm>

#include "base/clock.h"
#include "base/quota.h"

namespace spindle {

// Waits briefly on the CPU, which is far cheaper than parking a thread and waking it. Each spin
// that finds nothing doubles the number of waits that go straight to parking, so a thread whose
// partner is slow, or has no core to run on, soon stops paying. One thread uses it at a time.
class Spinner {
 public:
  // Returns whether `ready()` came true.
  template <class Ready>
  bool spin_until(Ready ready) {
    if (cpu_quota() < 2) return false;
    if (skips_left_ > 0) {
      --skips_left_;
      return false;
    }
    const Nanos deadline = monotonic_now() + kPatience;
    do {
      if (ready()) {
        penalty_ /= 2;
        return true;
      }
      __builtin_ia32_pause();
    } while (monotonic_now() < deadline);
    skips_left_ = penalty_;
    penalty_ = std::min(2 * penalty_ + 1, kLargestPenalty);
    return false;
  }

 private:
  // Longer than a parked partner takes to wake, or two threads would never fall into step.
  static constexpr Nanos kPatience = 60 * kMicrosecond;
  static constexpr unsigned kLargestPenalty = 255;

  unsigned skips_left_ = 0;
  unsigned penalty_ = 0;
};

}  // namespace spindle
