#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace spindle {

// A process's place in cgroup v1 or v2. A limit is the tightest on its group or any ancestor.
struct Cgroup {
  static Cgroup of_this_process();

  std::optional<double> cpu_limit_in_cores() const;
  std::optional<double> memory_limit_in_bytes() const;

  std::string membership;  // The text of /proc/PID/cgroup.
  std::string mount;
};

}  // namespace spindle
