#include "monitor/probe.h"

#include <pthread.h>

#include "base/fd.h"
#include "base/whole_file.h"
#include "engine/realm.h"
#include "monitor/agent.h"

namespace spindle::monitor {

namespace {

std::atomic<uint64_t> workers_started = 0;

}  // namespace

uint64_t Probe::worker_count() { return workers_started; }

Probe::Probe(Realm& realm, std::string name)
    : name(std::move(name)),
      is_main(realm.is_main()),
      heartbeat(realm.loop().heartbeat()),
      thread_id_(gettid()),
      realm_(&realm) {
  pthread_getcpuclockid(pthread_self(), &cpu_clock_);
  if (!is_main) ++workers_started;
}

void Probe::visit(Visit visit) {
  const std::scoped_lock guard(mutex_);
  if (realm_ == nullptr) return;
  visits_.push_back(std::move(visit));
  if (visits_.size() > 1) return;
  realm_->isolate()->RequestInterrupt(
      [](v8::Isolate* isolate, void* /*data*/) { Agent::of(Realm::of(isolate)).receive_visits(); },
      nullptr);
  realm_->loop().mailbox()->post([realm = realm_] { Agent::of(*realm).receive_visits(); });
}

void Probe::request_sample(uint64_t beat) {
  {
    const std::scoped_lock guard(mutex_);
    sample_.reset();
    own_time_at_request_ = own_time();
    wanted_beat_ = beat;
  }
  visit([](Realm& realm) { Agent::of(realm).answer_interrupt(); });
}

std::optional<Sample> Probe::take_sample() {
  const std::scoped_lock guard(mutex_);
  return std::exchange(sample_, std::nullopt);
}

std::optional<Sample> Probe::blocking_call() const {
  const std::scoped_lock guard(mutex_);
  if (!in_blocking_call_) return std::nullopt;
  return blocking_caller_.value_or(Sample{.in_blocking_call = true});
}

bool Probe::is_asleep() const {
  const std::string status =
      read_whole_file("/proc/self/task/" + std::to_string(thread_id_) + "/stat").value_or("");
  const std::string_view state = std::string_view(status).substr(status.rfind(')') + 1);
  return state.starts_with(" S") || state.starts_with(" D");
}

Nanos Probe::collection_time() const {
  const Nanos since = collecting_since_.get();
  Nanos total = since != 0 ? monotonic_now() - since : 0;
  for (const DurationHistogram& kind : collections) {
    for (const auto& bucket : kind.buckets) total += bucket.total.get();
  }
  return total;
}

HeapFigures Probe::heap() const {
  const std::scoped_lock guard(mutex_);
  return heap_;
}

}  // namespace spindle::monitor
