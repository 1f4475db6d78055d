#pragma once

#include <cstdint>

// What the process may use. Each figure is read once.
namespace spindle {

// How many threads can run at once, by affinity and cgroup limits. At least 1.
unsigned cpu_quota();

// The machine's memory in bytes, or the cgroup's limit where that is less.
uint64_t memory_quota();

}  // namespace spindle
