#pragma once

#include <sched.h>

#include <atomic>

namespace spindle {

// Guards a few instructions. A contended mutex parks its thread, which costs a thousand times more.
class SpinLock {
 public:
  void lock() {
    constexpr unsigned kSpinsBeforeYield = 200;
    for (unsigned spins = 0; held_.exchange(true, std::memory_order_acquire);) {
      while (held_.load(std::memory_order_relaxed)) {
        if (++spins < kSpinsBeforeYield) {
          __builtin_ia32_pause();
        } else {
          sched_yield();
        }
      }
    }
  }
  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> held_ = false;
};

}  // namespace spindle
