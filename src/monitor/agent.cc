#include "monitor/agent.h"

#include <v8-statistics.h>

#include "engine/convert.h"
#include "engine/units.h"
#include "monitor/monitor.h"
#include "monitor/recorder.h"

namespace spindle::monitor {
namespace {

// Noting the callers of each blocking function may use one part in this many of the time, after a
// burst. So a chatty `writeSync` leaves `execSync` its allowance.
constexpr Nanos kSamplingShare = 400;
constexpr Nanos kSamplingBurst = kSecond;

size_t index_of(v8::GCType kind) {
  if (kind == v8::kGCTypeMarkSweepCompact) return 1;
  if (kind == v8::kGCTypeIncrementalMarking) return 2;
  return kind == v8::kGCTypeProcessWeakCallbacks ? 3 : 0;
}

}  // namespace

void Agent::attach(std::string name) {
  probe_ = std::make_shared<Probe>(realm_, std::move(name));
  const v8::Isolate::GCCallback on_begin = [](v8::Isolate* isolate, v8::GCType,
                                              v8::GCCallbackFlags) {
    of(Realm::of(isolate)).probe_->collecting_since_.set(monotonic_now());
  };
  const v8::Isolate::GCCallback on_end = [](v8::Isolate* isolate, v8::GCType kind,
                                            v8::GCCallbackFlags) {
    of(Realm::of(isolate)).on_collected(kind);
  };
  realm_.isolate()->AddGCPrologueCallback(on_begin);
  realm_.isolate()->AddGCEpilogueCallback(on_end);
  BlockingCall::observe(realm_, this);
  realm_.before_teardown([this, on_begin, on_end] {
    // An isolate that ends in the middle of marking finishes that collection, after we are gone.
    realm_.isolate()->RemoveGCPrologueCallback(on_begin);
    realm_.isolate()->RemoveGCEpilogueCallback(on_end);
    detach();
  });
  Monitor::get().add(probe_);
}

void Agent::detach() {
  BlockingCall::observe(realm_, nullptr);
  Monitor::get().remove(probe_);
  const std::scoped_lock guard(probe_->mutex_);
  probe_->realm_ = nullptr;
  probe_->visits_.clear();
}

void Agent::count_server(int change) {
  probe_->servers.add(change);
  if (probe_->has_listened.get()) return;
  realm_.loop().before_poll([this] {
    probe_->has_listened.set(true);
    Monitor::wake();
  });
}

void Agent::count_response(int status, Nanos began_at) {
  if (Monitor::get().wants_details()) probe_->responses.record(monotonic_now() - began_at);
  probe_->responses_by_class[std::clamp(status / 100, 1, 5) - 1].add(1);
}

void Agent::receive_visits() {
  std::vector<Probe::Visit> visits;
  {
    const std::scoped_lock guard(probe_->mutex_);
    visits.swap(probe_->visits_);
  }
  const v8::HandleScope handles(realm_.isolate());
  for (const Probe::Visit& visit : visits) visit(realm_);
}

void Agent::answer_interrupt() {
  Nanos asked_at = 0;
  {
    const std::scoped_lock guard(probe_->mutex_);
    asked_at = probe_->own_time_at_request_;
  }
  answer(false, probe_->is_late_since(asked_at));
}

// Gives the sample that the watchdog wants, if it still is the callback that it asked about.
void Agent::answer(bool in_blocking_call, bool is_late) {
  const uint64_t beat = probe_->heartbeat->beats();
  if (probe_->wanted_beat_.load(std::memory_order_relaxed) != beat) return;
  if (probe_->wanted_beat_.exchange(0) != beat) return;
  Sample sample = take_sample(realm_);
  sample.in_blocking_call = in_blocking_call;
  sample.is_late = is_late;
  follow_queues(sample);
  sample.queue_advanced &= std::exchange(last_sampled_beat_, beat) == beat;
  const std::scoped_lock guard(probe_->mutex_);
  probe_->sample_ = std::move(sample);
}

void Agent::follow_queues(Sample& sample) {
  const v8::HandleScope handles(realm_.isolate());
  js::Value queue;
  if (!require_unit(realm_, js::name(realm_, "#internal/ticks")).ToLocal(&queue)) return;
  queue = js::property_of(realm_, queue, "queue");
  int position = 0;
  if (queue.IsEmpty() || !js::from_js(realm_, js::property_of(realm_, queue, "head"), position))
    return;
  sample.queue_advanced = std::exchange(last_tick_position_, position) != position;
  sample.queue_advanced |= std::exchange(marker_has_run_, false);
  realm_.isolate()->EnqueueMicrotask(
      [](void* self) { static_cast<Agent*>(self)->marker_has_run_ = true; }, this);

  // Optimised code notices an interrupt between two ticks, where the next one is the best witness.
  if (culprit_in(sample.stack) != nullptr) return;
  const js::Value next = js::element_of(realm_, js::property_of(realm_, queue, "ring"), position);
  if (next.IsEmpty() || !next->IsFunction()) return;
  if (std::optional<Frame> frame = frame_of(realm_, next.As<v8::Function>())) {
    sample.stack.insert(sample.stack.begin(), std::move(*frame));
  }
}

// No sample may be taken here: V8 aborts on reading an optimised frame that is in an allocation.
void Agent::on_collected(v8::GCType kind) {
  const Nanos since = probe_->collecting_since_.get();
  probe_->collecting_since_.set(0);
  if (since != 0) probe_->collections[index_of(kind)].record(monotonic_now() - since);
  if (realm_.is_stopping() || kind != v8::kGCTypeMarkSweepCompact) return;
  publish_heap();
  const std::scoped_lock guard(probe_->mutex_);
  probe_->heap_.retained = probe_->heap_.used;
}

void Agent::publish_heap() {
  v8::HeapStatistics heap;
  realm_.isolate()->GetHeapStatistics(&heap);
  const std::scoped_lock guard(probe_->mutex_);
  HeapFigures& figures = probe_->heap_;
  figures.total = heap.total_heap_size();
  figures.used = heap.used_heap_size();
  figures.external = heap.external_memory();
  figures.spaces.clear();
  v8::HeapSpaceStatistics space;
  for (size_t index = 0; realm_.isolate()->GetHeapSpaceStatistics(&space, index); ++index) {
    figures.spaces.push_back({space.space_name(), space.space_size(), space.space_used_size(),
                              space.space_available_size()});
  }
}

// Nothing can look at the stack while the call blocks, so it is noted beforehand. A run of quick
// calls uses the allowance up; a long one among them is then named when it returns.
bool Agent::on_blocking_begin(const void* site) {
  if (!guard_against_blocking()) return false;
  const Nanos now = read_clock(CLOCK_MONOTONIC_COARSE);
  Nanos& debt = sampling_debts_[site];
  if (probe_->is_watched() && debt < now + kSamplingBurst) {
    const Nanos began = monotonic_now();
    Sample caller = take_sample(realm_);
    caller.in_blocking_call = has_noted_caller_ = true;
    const Nanos cost = std::min(monotonic_now() - began, 100 * kMicrosecond);
    debt = std::max(debt, now) + cost * kSamplingShare;
    const std::scoped_lock guard(probe_->mutex_);
    probe_->blocking_caller_ = std::move(caller);
  }
  blocking_since_ = probe_->is_recorded.get() ? monotonic_now() : 0;
  probe_->in_blocking_call_.store(true, std::memory_order_release);
  return true;
}

void Agent::on_blocking_end() {
  probe_->in_blocking_call_.store(false, std::memory_order_release);
  if (!realm_.isolate()->HasPendingException()) {
    answer(true, false);
    if (blocking_since_ != 0) Recorder::of(realm_).note_blocking(monotonic_now() - blocking_since_);
  }
  if (!std::exchange(has_noted_caller_, false)) return;
  const std::scoped_lock guard(probe_->mutex_);
  probe_->blocking_caller_.reset();
}

// Returns false if it has thrown.
bool Agent::guard_against_blocking() {
  const Settings::SyncGuard mode = Monitor::get().settings().sync_guard;
  if (mode == Settings::SyncGuard::kOff || !is_serving_request(realm_)) return true;
  const Sample call = take_sample(realm_);
  const Frame* culprit = culprit_in(call.stack);
  const std::string api = built_in_called(call.stack);
  if (culprit == nullptr || !api.ends_with("Sync") || is_loading_module(call.stack)) return true;
  if (mode == Settings::SyncGuard::kThrow) {
    js::throw_error(realm_, Error::plain("ERR_SYNC_IN_REQUEST",
                                         api + " blocks the event loop, and was called at " +
                                             culprit->site() + " while serving a request"));
    return false;
  }
  if (warned_sites_.insert(culprit->site() + api).second) Monitor::get().report_sync_call(call);
  return true;
}

}  // namespace spindle::monitor
