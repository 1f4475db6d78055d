#include "base/cgroup.h"

#include <algorithm>
#include <cstdlib>
#include <ranges>

#include "base/whole_file.h"

namespace spindle {
namespace {

std::string text_of(const std::string& path) { return read_whole_file(path).value_or(""); }

// Each reader gives zero or less for no limit, which v2 spells "max".
using LimitReader = double (*)(const std::string& folder, bool unified);

double read_cpu_limit(const std::string& folder, bool unified) {
  const std::string quota_and_period =
      unified ? text_of(folder + "/cpu.max")
              : text_of(folder + "/cpu.cfs_quota_us") + text_of(folder + "/cpu.cfs_period_us");
  char* rest = nullptr;
  const double quota = std::strtod(quota_and_period.c_str(), &rest);
  const double period = std::strtod(rest, nullptr);
  return period > 0 ? quota / period : 0;
}

double read_memory_limit(const std::string& folder, bool unified) {
  constexpr double kUnlimitedInV1 = 0x1p62;
  const auto limit_in = [&](const char* file) {
    const double bytes = std::strtod(text_of(folder + file).c_str(), nullptr);
    return bytes > 0 ? bytes : kUnlimitedInV1;
  };
  // Past memory.high a process is not killed, but throttled almost to a halt.
  const double bytes = unified ? std::min(limit_in("/memory.max"), limit_in("/memory.high"))
                               : limit_in("/memory.limit_in_bytes");
  return bytes < kUnlimitedInV1 ? bytes : 0;
}

std::optional<double> tightest(const Cgroup& group, const std::string& controller,
                               LimitReader read) {
  std::optional<double> least;
  for (const auto piece : std::views::split(group.membership, '\n')) {
    const std::string_view line(piece);  // "id:controllers:path"
    const size_t first = line.find(':');
    const size_t second = line.find(':', first + 1);
    if (second == std::string_view::npos) continue;
    const std::string controllers(line.substr(first + 1, second - first - 1));
    const bool unified = controllers.empty();
    if (!unified && !("," + controllers + ",").contains("," + controller + ",")) continue;

    const std::string root = unified ? group.mount : group.mount + "/" + controller;
    std::string_view path = line.substr(second + 1);
    if (path == "/") path = "";
    for (;; path = path.substr(0, path.rfind('/'))) {
      const double limit = read(root + std::string(path), unified);
      if (limit > 0 && (!least || limit < *least)) least = limit;
      if (!path.contains('/')) break;
    }
  }
  return least;
}

}  // namespace

Cgroup Cgroup::of_this_process() {
  return {.membership = text_of("/proc/self/cgroup"), .mount = "/sys/fs/cgroup"};
}

std::optional<double> Cgroup::cpu_limit_in_cores() const {
  return tightest(*this, "cpu", read_cpu_limit);
}

std::optional<double> Cgroup::memory_limit_in_bytes() const {
  return tightest(*this, "memory", read_memory_limit);
}

}  // namespace spindle
