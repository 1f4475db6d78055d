#pragma once

#include <set>
#include <unordered_map>

#include "engine/blocking_call.h"
#include "engine/realm.h"
#include "monitor/probe.h"

namespace spindle::monitor {

// The monitor's presence on a loop's own thread: a state of each realm.
class Agent final : private BlockingCall::Observer, Pinned {
 public:
  static Agent& of(Realm& realm) { return realm.state<Agent>(); }
  explicit Agent(Realm& realm) : realm_(realm) {}

  // Puts the loop under watch, until the realm is destroyed.
  void attach(std::string name);
  // From the next turn on, after the first server has started, stalls are reported.
  void count_server(int change);
  void count_response(int status, Nanos began_at);

  void receive_visits();
  void answer_interrupt();
  // Around a native call that is too frequent to be a `BlockingCall`. If the watchdog has asked
  // about the loop during it, the caller is named as it returns.
  uint64_t before_foreign_call() const {
    return probe_->wanted_beat_.load(std::memory_order_relaxed);
  }
  void after_foreign_call(uint64_t before) {
    if (before_foreign_call() != before) [[unlikely]] {
      answer(true, false);
    }
  }
  void publish_heap();
  const std::shared_ptr<Probe>& probe() const { return probe_; }

 private:
  bool on_blocking_begin(const void* site) override;
  void on_blocking_end() override;
  bool guard_against_blocking();
  void answer(bool in_blocking_call, bool is_late);
  void follow_queues(Sample& sample);
  void on_collected(v8::GCType kind);
  void detach();

  Realm& realm_;
  std::shared_ptr<Probe> probe_;
  std::unordered_map<const void*, Nanos> sampling_debts_;
  Nanos blocking_since_ = 0;  // Known only while recording.
  bool has_noted_caller_ = false;
  // For noticing that ticks or microtasks are taking turns.
  int last_tick_position_ = -1;
  bool marker_has_run_ = false;
  uint64_t last_sampled_beat_ = 0;
  std::set<std::string> warned_sites_;
};

}  // namespace spindle::monitor
