#include "loop/pool_lane.h"

#include <chrono>
#include <mutex>

#include "base/thread.h"

namespace spindle {
namespace {

constexpr Nanos kStuckAfter = kMillisecond;
constexpr auto kIdleLifetime = std::chrono::seconds(10);

}  // namespace

bool PoolLane::submit(Work kind, std::unique_ptr<Job> job) {
  job->queued_at_ = monotonic_now();
  Lock lock(lock_);
  kinds_[static_cast<size_t>(kind)].queue.push_back(std::move(job));
  ++queued_;
  submitted_.fetch_add(1, std::memory_order_relaxed);
  return !summon(lock) && needs_tending();
}

bool PoolLane::tend() {
  const Nanos now = monotonic_now();
  Lock lock(lock_);
  for (Runner& runner : runners_) {
    if (!shape_.blocking || runner.stuck || runner.busy_since == 0) continue;
    runner.stuck = now - runner.busy_since > kStuckAfter;
    if (runner.stuck) ++stuck_;
  }
  summon(lock);
  return needs_tending();
}

LaneStats PoolLane::stats() {
  const Nanos now = monotonic_now();
  const Lock lock(lock_);
  LaneStats stats = totals_;
  stats.threads = runners_.size();
  stats.running = running_;
  stats.queued = queued_;
  for (const Kind& kind : kinds_) {
    if (kind.queue.empty()) continue;
    stats.oldest_wait = std::max(stats.oldest_wait, now - kind.queue.front()->queued_at_);
  }
  return stats;
}

// Of the kinds that may start a job now, the one with the fewest running, then the longest wait.
PoolLane::Kind* PoolLane::next_kind() {
  if (queued_ == 0 || running_ >= shape_.ceiling) return nullptr;
  const auto rank = [](const Kind& kind) {
    return std::pair(kind.running, kind.queue.front()->queued_at_);
  };
  Kind* best = nullptr;
  for (Kind& kind : kinds_) {
    if (!kind.queue.empty() && (best == nullptr || rank(kind) < rank(*best))) best = &kind;
  }
  if (best != nullptr && (running_ - stuck_ < shape_.width || best->running == 0)) return best;
  // Addons block in their jobs, even on one another, and count on the four threads that Node has.
  constexpr size_t kAddonWidth = 4;
  Kind& addons = kinds_[static_cast<size_t>(Work::kAddon)];
  return !addons.queue.empty() && addons.running < kAddonWidth ? &addons : nullptr;
}

// Sees to it that a runner is on its way if a job could start, and returns whether one is known
// to be free for every queued job. A runner that takes a job summons the next.
bool PoolLane::summon(Lock& lock) {
  if (searching_ > 0 || next_kind() == nullptr) return searching_ >= queued_;
  const bool alone = queued_ == 1;
  ++searching_;
  if (!parked_.empty()) {
    Runner* runner = parked_.back();
    parked_.pop_back();
    lock.unlock();
    runner->alarm.release();
    lock.lock();
    return alone;
  }
  const auto runner = runners_.emplace(runners_.end());
  lock.unlock();
  Result<Thread> thread = Thread::start(shape_.thread_name, [this, runner] { serve(runner); });
  if (thread) thread->detach();
  lock.lock();
  if (thread) return alone;
  if (shape_.borrows_caller && runners_.size() == 1) {
    while (Kind* kind = next_kind()) run_one(lock, *runner, *kind);
  }
  runners_.erase(runner);
  --searching_;
  return false;
}

void PoolLane::serve(RunnerRef self) {
  Lock lock(lock_);
  do {
    while (Kind* kind = next_kind()) run_one(lock, *self, *kind);
  } while (await_work(lock, *self));
  runners_.erase(self);
}

void PoolLane::run_one(Lock& lock, Runner& self, Kind& kind) {
  std::unique_ptr<Job> job = std::move(kind.queue.front());
  kind.queue.pop_front();
  --queued_;
  --searching_;
  ++running_;
  ++kind.running;
  const Nanos start = monotonic_now();
  self.busy_since = start;
  totals_.total_wait += start - job->queued_at_;
  summon(lock);
  lock.unlock();

  job->work();
  const Nanos end = monotonic_now();

  lock.lock();
  --running_;
  --kind.running;
  ++searching_;
  if (std::exchange(self.stuck, false)) --stuck_;
  self.busy_since = 0;
  ++totals_.completed;
  totals_.total_run += end - start;
  lock.unlock();

  Job& finished = *job;
  finished.finish(std::move(job));
  lock.lock();
}

// Returns false when the runner has been idle for long enough to end.
bool PoolLane::await_work(Lock& lock, Runner& self) {
  if (!spinning_ && shape_.spins) {
    spinning_ = true;
    const uint64_t seen = submitted_.load(std::memory_order_relaxed);
    lock.unlock();
    spinner_.spin_until([&] { return submitted_.load(std::memory_order_relaxed) != seen; });
    lock.lock();
    spinning_ = false;
    if (next_kind() != nullptr) return true;
  }
  --searching_;
  parked_.push_back(&self);
  lock.unlock();
  const bool summoned = self.alarm.try_acquire_for(kIdleLifetime);
  lock.lock();
  if (summoned) return true;
  if (std::erase(parked_, &self) > 0) return false;
  lock.unlock();  // Summoned just as the time ran out: the alarm is about to ring.
  self.alarm.acquire();
  lock.lock();
  return true;
}

}  // namespace spindle
