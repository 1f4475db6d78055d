#pragma once

#include <memory>

#include "base/clock.h"
#include "loop/job.h"

// The process's one thread pool. Any thread may call these.
namespace spindle {

struct LaneStats;

namespace thread_pool {

void submit(Work kind, std::unique_ptr<Job> job);
void submit_after(Nanos delay, Work kind, std::unique_ptr<Job> job);
LaneStats stats(Lane lane);

}  // namespace thread_pool
}  // namespace spindle
