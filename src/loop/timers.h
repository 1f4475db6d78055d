#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/clock.h"
#include "base/pinned.h"
#include "loop/task.h"

namespace spindle {

class Timer;

// A heap of timers by deadline. Equal deadlines fire in the order in which they were set.
class TimerQueue : Pinned {
 public:
  std::optional<Nanos> next_deadline() const;
  // A timer set by one of the callbacks waits for the next call, however early its deadline.
  void run_due(Nanos now);

 private:
  friend class Timer;

  void insert(Timer& timer);
  void remove(Timer& timer);
  void settle(Timer& timer, size_t position);
  void place(Timer& timer, size_t position);

  std::vector<Timer*> heap_;
  uint64_t next_sequence_ = 0;
};

// Fires once for each `start_at`, in the timers phase. It does not keep the loop alive. Its
// callback may stop or restart it, but must not destroy it: closing a resource never does.
class Timer : Pinned {
 public:
  Timer(TimerQueue& queue, Task on_due) : queue_(queue), on_due_(std::move(on_due)) {}
  ~Timer() { stop(); }

  void start_at(Nanos deadline);
  void start_after(Nanos delay) { start_at(monotonic_now() + delay); }
  void stop();
  bool is_active() const { return position_ != kInactive; }
  Nanos deadline() const { return deadline_; }

 private:
  friend class TimerQueue;
  static constexpr size_t kInactive = SIZE_MAX;

  bool fires_before(const Timer& other) const {
    return deadline_ != other.deadline_ ? deadline_ < other.deadline_ : sequence_ < other.sequence_;
  }

  TimerQueue& queue_;
  Task on_due_;
  Nanos deadline_ = 0;
  uint64_t sequence_ = 0;
  size_t position_ = kInactive;
};

}  // namespace spindle
