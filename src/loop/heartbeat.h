#pragma once

#include <atomic>
#include <cstdint>

#include "base/clock.h"

namespace spindle {

enum class Phase : uint8_t { kOutside, kTimers, kPending, kPrepare, kPoll, kCheck, kClose };

// What a loop is doing. Only the loop writes it; any thread may read it, even while the loop is
// stuck or after it has ended.
class Heartbeat {
 public:
  Phase phase() const { return phase_.load(std::memory_order_relaxed); }
  // Advances at least once a turn.
  uint64_t beats() const { return beats_.load(std::memory_order_relaxed); }
  // Zero until the first turn.
  Nanos started_at() const { return started_at_.load(std::memory_order_relaxed); }
  bool is_waiting() const { return idle_.load(std::memory_order_relaxed) < 0; }
  // Time spent waiting for events, the current wait included.
  Nanos idle_time() const {
    const Nanos idle = idle_.load(std::memory_order_relaxed);
    return idle < 0 ? idle + monotonic_now() : idle;
  }

 private:
  friend class Loop;

  void enter(Phase phase) { phase_.store(phase, std::memory_order_relaxed); }
  void beat() { beats_.store(beats() + 1, std::memory_order_relaxed); }
  void add_idle(Nanos amount) {
    idle_.store(idle_.load(std::memory_order_relaxed) + amount, std::memory_order_relaxed);
  }
  void begin_wait(Nanos now) { add_idle(-now); }
  void end_wait(Nanos now) { add_idle(now); }

  std::atomic<Phase> phase_ = Phase::kOutside;
  std::atomic<uint64_t> beats_ = 0;
  std::atomic<Nanos> started_at_ = 0;
  // During a wait this is the total less the time at which the wait began, and so negative: one
  // word then gives a reader both facts.
  std::atomic<Nanos> idle_ = 0;
};

}  // namespace spindle
