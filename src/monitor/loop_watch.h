#pragma once

#include "monitor/probe.h"
#include "monitor/stall_log.h"

namespace spindle::monitor {

// The watchdog's knowledge of one loop: notices a stall, gathers samples, and decides what it was.
class LoopWatch {
 public:
  LoopWatch(std::shared_ptr<Probe> probe, StallLog& log, Nanos threshold)
      : probe_(std::move(probe)), log_(log), threshold_(threshold) {}

  // Returns how soon to look again, or nothing if the loop has been idle since the last look.
  std::optional<Nanos> look();
  // While recording, has the recorder note where a long callback is. V8's profiler cannot see into
  // a loop that was compiled, as it ran, before the profiler began.
  void note_long_callback();
  // The loop is ending, and any stall with it.
  void finish() { end_stall(monotonic_now()); }

  const std::shared_ptr<Probe>& probe() const { return probe_; }
  // The stall in progress, once it has been reported.
  const Stall* stall() const { return hold_ && hold_->reported ? &hold_->stall : nullptr; }

 private:
  // The loop's clocks at one look.
  struct Clocks {
    Nanos at = 0;
    Nanos cpu_time = 0;
    Nanos collection_time = 0;
  };
  // A callback that has been seen running.
  struct Hold {
    uint64_t beat = 0;
    Nanos since = 0;
    // Where its time has gone.
    Nanos own = 0;
    Nanos collecting = 0;
    Nanos unscheduled = 0;

    std::vector<Sample> samples;
    bool awaits_sample = false;
    bool reported = false;
    Stall stall;
  };

  void account(Hold& hold, const Clocks& before, const Clocks& now) const;
  void gather(Hold& hold) const;
  void report_if_ready(Hold& hold, bool has_ended);
  void end_stall(Nanos ended_at);

  std::shared_ptr<Probe> probe_;
  StallLog& log_;
  Nanos threshold_;
  uint64_t last_beat_ = 0;
  std::optional<Clocks> last_look_;  // While the loop is being watched.
  std::optional<Hold> hold_;
  uint64_t noted_beat_ = 0;
  Nanos noted_own_time_ = 0;
  std::weak_ptr<Nanos> unanswered_note_;
};

}  // namespace spindle::monitor
