#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>

#include "base/clock.h"
#include "base/duration_histogram.h"

namespace spindle {

enum class Phase : uint8_t { kOutside, kTimers, kPending, kPrepare, kPoll, kCheck, kClose };
constexpr std::array kPhaseNames{"start-up", "timers", "pending", "prepare",
                                 "poll",     "check",  "close"};

// What a loop is doing. Only the loop writes it; any thread may read it, even while the loop is
// stuck or after it has ended.
class Heartbeat {
 public:
  Phase phase() const { return phase_.get(); }
  // Advances each time that the loop has control: at every turn, wake-up and callback.
  uint64_t beats() const { return beats_.load(std::memory_order_acquire); }
  // When the latest beat was, up to a clock tick early.
  Nanos beat_at() const { return beat_at_.get(); }
  // How long whatever is running has kept control from the loop.
  Nanos held_for() const { return is_waiting() ? 0 : monotonic_now() - beat_at(); }

  // Zero until the first turn.
  Nanos started_at() const { return started_at_.get(); }
  bool is_waiting() const { return idle_.get() < 0; }
  // Time spent waiting for events, the current wait included.
  Nanos idle_time() const {
    const Nanos idle = idle_.get();
    return idle < 0 ? idle + monotonic_now() : idle;
  }

  // The stretches between two looks for events, and when the current one began.
  const DurationHistogram& stretches() const { return stretches_; }
  Nanos stretch_began_at() const { return stretch_began_at_.get(); }

  // Working time in each phase. That takes a clock reading for each, so it is counted on request.
  void count_phase_times() const { counts_phases_.set(true); }
  Nanos time_in(Phase phase) const { return phase_times_[static_cast<size_t>(phase)].get(); }

  // The loop calls `ring` once, the next time that it wakes. An observer that sleeps while every
  // loop is idle sets this first, and then looks once more.
  void ring_on_waking(void (*ring)()) const { alarm_.store(ring); }

 private:
  friend class Loop;

  void enter(Phase phase) {
    if (counts_phases_.get()) [[unlikely]]
      close_phase(monotonic_now());
    phase_.set(phase);
  }

  void close_phase(Nanos now) {
    if (phase_began_at_ != 0) phase_times_[static_cast<size_t>(phase())].add(now - phase_began_at_);
    phase_began_at_ = now;
  }

  void beat(Nanos now) {
    beat_at_.set(now);
    beats_.store(beats_.load(std::memory_order_relaxed) + 1, std::memory_order_release);
  }

  void end_stretch(Nanos now) {
    stretches_.record(now - stretch_began_at());
    stretch_began_at_.set(now);
  }

  void begin_wait(Nanos now) {
    if (phase_began_at_ != 0) close_phase(std::max(now, phase_began_at_));
    beat(now);
    idle_.add(-now);
  }

  void end_wait(Nanos now) {
    if (phase_began_at_ != 0) phase_began_at_ = now;
    stretch_began_at_.set(now);
    beat(now);
    idle_.add(now);
    if (const auto ring = alarm_.exchange(nullptr)) ring();
  }

  Published<Phase> phase_;
  std::atomic<uint64_t> beats_ = 0;
  Published<Nanos> beat_at_;
  Published<Nanos> started_at_;
  // During a wait this is the total less the time at which the wait began, and so negative: one
  // word then gives a reader both facts.
  Published<Nanos> idle_;
  Published<Nanos> stretch_began_at_;
  mutable Published<bool> counts_phases_;
  mutable std::atomic<void (*)()> alarm_ = nullptr;
  Nanos phase_began_at_ = 0;
  DurationHistogram stretches_;
  std::array<Published<Nanos>, kPhaseNames.size()> phase_times_;
};

}  // namespace spindle
