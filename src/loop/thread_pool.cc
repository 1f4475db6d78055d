#include "loop/thread_pool.h"

#include <algorithm>
#include <condition_variable>
#include <cstdlib>
#include <map>
#include <mutex>

#include "base/quota.h"
#include "base/thread.h"
#include "loop/pool_lane.h"

namespace spindle::thread_pool {
namespace {

constexpr size_t kDefaultCeiling = 256;
constexpr long kLargestCeiling = 1024;
constexpr size_t kLookupWidth = 4;
constexpr Nanos kTendingInterval = 2 * kMillisecond;

size_t configured_ceiling() {
  const char* text = std::getenv("UV_THREADPOOL_SIZE");
  if (text == nullptr) return kDefaultCeiling;
  return std::clamp(std::strtol(text, nullptr, 10), 1L, kLargestCeiling);
}

// The lanes, and one thread that tends them and releases delayed jobs. That thread starts on first
// need, and sleeps while no lane has a backlog.
class Pool {
 public:
  PoolLane& lane(Lane which) { return lanes_[static_cast<size_t>(which)]; }

  void submit(Work kind, std::unique_ptr<Job> job) {
    if (!lane(lane_of(kind)).submit(kind, std::move(job))) return;
    if (backlog_.load() || backlog_.exchange(true)) return;
    const std::scoped_lock guard(mutex_);
    wake_tender();
  }

  void submit_after(Nanos delay, Work kind, std::unique_ptr<Job> job) {
    const std::scoped_lock guard(mutex_);
    delayed_.emplace(monotonic_now() + delay, std::pair(kind, std::move(job)));
    wake_tender();
  }

 private:
  void wake_tender() {
    changed_.notify_one();
    if (has_tender_) return;
    Result<Thread> thread = Thread::start("spindle-tender", [this] { tend(); });
    has_tender_ = thread.has_value();
    if (thread) {
      thread->detach();
    } else {
      backlog_ = false;  // So that the next job tries again.
    }
  }

  [[noreturn]] void tend() {
    std::unique_lock lock(mutex_);
    for (;;) {
      const bool was_behind = backlog_.exchange(false);
      const Nanos now = monotonic_now();
      while (!delayed_.empty() && delayed_.begin()->first <= now) {
        auto [kind, job] = std::move(delayed_.extract(delayed_.begin()).mapped());
        lane(lane_of(kind)).submit(kind, std::move(job));
      }
      for (PoolLane& lane : lanes_) {
        if (lane.tend()) backlog_ = true;
      }
      if (was_behind || backlog_) {
        // Not woken early: under steady load that would be once for every job.
        lock.unlock();
        const timespec pause{.tv_sec = 0, .tv_nsec = kTendingInterval};
        nanosleep(&pause, nullptr);
        lock.lock();
      } else if (delayed_.empty()) {
        changed_.wait(lock);
      } else {
        changed_.wait_for(lock, std::chrono::nanoseconds(delayed_.begin()->first - now));
      }
    }
  }

  const size_t cores_ = cpu_quota();
  const size_t ceiling_ = configured_ceiling();
  // The loop needs a core too, and a cached file operation is shorter than a thread switch.
  const size_t spare_cores_ = std::max<size_t>(cores_ - 1, 1);
  std::array<PoolLane, 4> lanes_{
      PoolLane({"spindle-files", spare_cores_, ceiling_, /*blocking=*/true, /*spins=*/true}),
      PoolLane({"spindle-lookups", kLookupWidth, ceiling_, /*blocking=*/true, /*spins=*/false}),
      PoolLane({"spindle-compute", cores_, ceiling_, /*blocking=*/false, /*spins=*/true}),
      PoolLane({"spindle-engine", cores_, kDefaultCeiling, /*blocking=*/false, /*spins=*/false,
                /*borrows_caller=*/false}),
  };
  std::atomic<bool> backlog_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::multimap<Nanos, std::pair<Work, std::unique_ptr<Job>>> delayed_;
  bool has_tender_ = false;
};

Pool& pool() {
  static Pool& instance = *new Pool;  // Never destroyed: its threads may outlive main.
  return instance;
}

}  // namespace

void submit(Work kind, std::unique_ptr<Job> job) { pool().submit(kind, std::move(job)); }

void submit_after(Nanos delay, Work kind, std::unique_ptr<Job> job) {
  pool().submit_after(delay, kind, std::move(job));
}

LaneStats stats(Lane lane) { return pool().lane(lane).stats(); }

}  // namespace spindle::thread_pool
