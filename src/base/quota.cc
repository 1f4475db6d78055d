#include "base/quota.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>

#include "base/cgroup.h"

namespace spindle {

unsigned cpu_quota() {
  static const unsigned kCores = [] {
    cpu_set_t allowed;
    const double cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                             ? CPU_COUNT(&allowed)
                             : static_cast<double>(sysconf(_SC_NPROCESSORS_ONLN));
    const double limit = Cgroup::of_this_process().cpu_limit_in_cores().value_or(cores);
    return std::max(1U, static_cast<unsigned>(std::min(cores, limit)));
  }();
  return kCores;
}

uint64_t memory_quota() {
  static const uint64_t kBytes = [] {
    const auto installed = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    const double limit = Cgroup::of_this_process().memory_limit_in_bytes().value_or(installed);
    return static_cast<uint64_t>(std::min(installed, limit));
  }();
  return kBytes;
}

}  // namespace spindle
