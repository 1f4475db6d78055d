#pragma once

#include <sys/resource.h>

#include <vector>

namespace spindle {

// In the order of `process.resourceUsage()`, which begins with user and system microseconds.
inline std::vector<double> resource_usage(bool this_thread_only) {
  const auto microseconds = [](timeval time) {
    return static_cast<double>(time.tv_sec * 1000000 + time.tv_usec);
  };
  rusage used{};
  getrusage(this_thread_only ? RUSAGE_THREAD : RUSAGE_SELF, &used);
  std::vector<double> figures{microseconds(used.ru_utime), microseconds(used.ru_stime)};
  for (const long count :
       {used.ru_maxrss, used.ru_ixrss, used.ru_idrss, used.ru_isrss, used.ru_minflt, used.ru_majflt,
        used.ru_nswap, used.ru_inblock, used.ru_oublock, used.ru_msgsnd, used.ru_msgrcv,
        used.ru_nsignals, used.ru_nvcsw, used.ru_nivcsw}) {
    figures.push_back(static_cast<double>(count));
  }
  return figures;
}

}  // namespace spindle
