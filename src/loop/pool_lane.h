#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <list>
#include <memory>
#include <mutex>
#include <semaphore>
#include <vector>

#include "base/result.h"
#include "loop/job.h"
#include "loop/spin_lock.h"
#include "loop/spinner.h"

namespace spindle {

struct LaneStats {
  size_t threads = 0;
  size_t running = 0;
  size_t queued = 0;
  uint64_t completed = 0;
  Nanos total_wait = 0;
  Nanos total_run = 0;
  Nanos oldest_wait = 0;  // Of the jobs still queued.
};

// A queue of jobs with threads of its own, which start on demand and end when idle. It lives as
// long as the process, since a stuck job cannot be waited for.
class PoolLane : Pinned {
 public:
  struct Shape {
    const char* thread_name;
    // How many jobs run at once. Beyond that, a kind with none running may start one.
    size_t width;
    size_t ceiling;
    // Whether a job that runs long is taken to be stuck in the kernel, and so frees its place.
    bool blocking;
    // Whether one idle thread spins before it parks, because a loop is likely to be waiting.
    bool spins;
    // Whether, with no thread to be had, a job runs on the thread that submits it.
    bool borrows_caller = true;
  };

  explicit PoolLane(Shape shape) : shape_(shape) {}

  // Returns whether the lane now needs `tend` to be called until it says otherwise.
  bool submit(Work kind, std::unique_ptr<Job> job);
  // Replaces stuck threads, and those that could not start.
  bool tend();
  LaneStats stats();

 private:
  static constexpr size_t kKinds = static_cast<size_t>(Work::kEngine) + 1;

  struct Runner {
    std::binary_semaphore alarm{0};
    Nanos busy_since = 0;
    bool stuck = false;
  };
  struct Kind {
    std::deque<std::unique_ptr<Job>> queue;
    size_t running = 0;
  };
  using RunnerRef = std::list<Runner>::iterator;
  using Lock = std::unique_lock<SpinLock>;

  Kind* next_kind();
  bool summon(Lock& lock);
  bool needs_tending() const { return queued_ > 0 && (shape_.blocking || runners_.empty()); }
  void serve(RunnerRef self);
  void run_one(Lock& lock, Runner& self, Kind& kind);
  bool await_work(Lock& lock, Runner& self);

  const Shape shape_;
  SpinLock lock_;
  std::array<Kind, kKinds> kinds_;
  std::list<Runner> runners_;
  std::vector<Runner*> parked_;  // A stack, so that the surplus stays idle and ends.
  size_t queued_ = 0;
  size_t running_ = 0;
  size_t stuck_ = 0;
  size_t searching_ = 0;  // Runners that are awake and will look at the queue before they park.
  bool spinning_ = false;
  Spinner spinner_;
  std::atomic<uint64_t> submitted_ = 0;
  LaneStats totals_;
};

}  // namespace spindle
