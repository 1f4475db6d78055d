#include "monitor/loop_watch.h"

#include "monitor/recorder.h"

namespace spindle::monitor {
namespace {

constexpr size_t kSamplesWanted = 5;
constexpr Nanos kSampleInterval = 2 * kMillisecond;
constexpr Nanos kFollowInterval = 5 * kMillisecond;
// Past the threshold: how long to wait for all of the samples, and for any at all.
constexpr Nanos kPatienceForAll = 25 * kMillisecond;
constexpr Nanos kPatienceForAny = 80 * kMillisecond;
// A pause that is nobody's fault is reported when it ends, or at this many times the threshold.
constexpr int kPatienceForPauses = 4;

bool names_line(const Sample& sample) {
  return !sample.is_late && culprit_in(sample.stack) != nullptr;
}

}  // namespace

std::optional<Nanos> LoopWatch::look() {
  const Heartbeat& heartbeat = *probe_->heartbeat;
  const uint64_t beat = heartbeat.beats();
  const Nanos beat_at = heartbeat.beat_at();
  const Nanos now = monotonic_now();
  const bool has_moved = std::exchange(last_beat_, beat) != beat;
  if (has_moved) end_stall(beat_at);
  if (!probe_->is_watched()) {
    last_look_.reset();
    return std::nullopt;
  }
  const Clocks clocks{now, probe_->cpu_time(), probe_->collection_time()};
  const Clocks before = std::exchange(last_look_, clocks).value_or(clocks);
  if (heartbeat.is_waiting()) return has_moved ? std::optional(threshold_ / 2) : std::nullopt;

  const bool is_new = !hold_;
  Hold& hold = is_new ? hold_.emplace(beat, beat_at) : *hold_;
  account(hold, before, clocks);
  if (is_new) {
    return std::clamp(beat_at + threshold_ - now, kSampleInterval,
                      std::max(kSampleInterval, threshold_ / 2));
  }
  if (now - hold.since < threshold_) return hold.since + threshold_ - now;

  hold.stall.length = now - hold.since;
  probe_->blocked_for.set(hold.stall.length);
  if (hold.reported && hold.stall.culprit() != nullptr) return kFollowInterval;
  hold.stall.phase = heartbeat.phase();
  gather(hold);
  report_if_ready(hold, false);
  return hold.reported ? kFollowInterval : kSampleInterval;
}

void LoopWatch::note_long_callback() {
  const uint64_t beat = probe_->heartbeat->beats();
  if (!probe_->is_watched()) return;
  const Nanos own_time = probe_->own_time();
  const bool is_same_callback = std::exchange(noted_beat_, beat) == beat;
  const bool has_run =
      own_time - std::exchange(noted_own_time_, own_time) > kLongCallbackInterval / 2;
  if (!is_same_callback || !has_run || !unanswered_note_.expired()) return;
  const auto asked_at = std::make_shared<Nanos>(own_time);
  unanswered_note_ = asked_at;
  probe_->visit([probe = probe_.get(), beat, asked_at](Realm& realm) {
    if (probe->heartbeat->beats() == beat && !probe->is_late_since(*asked_at))
      Recorder::of(realm).note_caller(kLongCallback);
  });
}

// The time before the first look counts too: what throttles the loop holds the watchdog up with it.
void LoopWatch::account(Hold& hold, const Clocks& before, const Clocks& now) const {
  const Nanos passed = std::max<Nanos>(0, now.at - std::max(before.at, hold.since));
  const Nanos running = now.cpu_time - before.cpu_time;
  const Nanos collecting =
      std::clamp<Nanos>(now.collection_time - before.collection_time, 0, passed);
  // Off the CPU by its own doing, or not. If the whole process was stopped, this look is late too.
  const bool was_stopped = passed > threshold_ && running < passed / 4;
  const bool is_waiting =
      running < passed / 2 && !was_stopped && (probe_->blocking_call() || probe_->is_asleep());
  const Nanos unscheduled =
      is_waiting ? 0 : std::clamp<Nanos>(passed - running, 0, passed - collecting);
  hold.collecting += collecting;
  hold.unscheduled += unscheduled;
  hold.own += passed - collecting - unscheduled;
}

void LoopWatch::gather(Hold& hold) const {
  std::optional<Sample> sample = probe_->take_sample();
  if (sample) hold.awaits_sample = false;
  if (!sample) sample = probe_->blocking_call();
  // A stall that goes on without naming a line keeps only its latest samples.
  if (sample && hold.samples.size() == 4 * kSamplesWanted) hold.samples.erase(hold.samples.begin());
  if (sample) hold.samples.push_back(std::move(*sample));
  if (!std::exchange(hold.awaits_sample, true)) probe_->request_sample(hold.beat);
}

void LoopWatch::report_if_ready(Hold& hold, bool has_ended) {
  Stall& stall = hold.stall;
  const Nanos pause = std::max(hold.collecting, hold.unscheduled);
  const bool is_own_doing = hold.own >= std::min(pause, threshold_);
  const size_t named = std::ranges::count_if(hold.samples, names_line);
  const Nanos patience = !is_own_doing ? (kPatienceForPauses - 1) * threshold_
                         : named > 0   ? kPatienceForAll
                                       : kPatienceForAny;
  const bool has_enough = is_own_doing && named >= kSamplesWanted;
  if (!has_enough && !has_ended && stall.length < threshold_ + patience) return;
  // It is reported a second time only if a line has come to light.
  if (hold.reported && (stall.culprit() != nullptr || named == 0 || !is_own_doing)) return;

  if (is_own_doing) {
    stall.explain(hold.samples);
  } else {
    stall.kind =
        hold.collecting >= hold.unscheduled ? Stall::Kind::kCollection : Stall::Kind::kNotScheduled;
  }
  stall.thread = probe_->name;
  stall.began_at = read_clock(CLOCK_REALTIME) - (monotonic_now() - hold.since);
  if (!std::exchange(hold.reported, true)) probe_->stall_count.add(1);
  log_.begin(stall, probe_->has_listened.get());
}

void LoopWatch::end_stall(Nanos ended_at) {
  std::optional<Hold> hold = std::exchange(hold_, std::nullopt);
  probe_->blocked_for.set(0);
  // `ended_at` is some later beat, so it can be trusted only for one that was seen to be long.
  if (!hold || hold->stall.length == 0) return;
  if (std::optional<Sample> last = probe_->take_sample()) hold->samples.push_back(std::move(*last));
  // What follows was too short to matter, and nothing was learnt about it.
  if (!hold->reported && hold->samples.empty() &&
      hold->own >= std::max(hold->collecting, hold->unscheduled) &&
      hold->stall.length < threshold_ + kSampleInterval) {
    return;
  }
  hold->stall.length = std::max(hold->stall.length, ended_at - hold->since);
  report_if_ready(*hold, true);
  probe_->stall_time.add(hold->stall.length);
  log_.end(hold->stall, probe_->has_listened.get());
}

}  // namespace spindle::monitor
