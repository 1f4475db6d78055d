#include <gnu/libc-version.h>
#include <link.h>
#include <sys/resource.h>

#include "engine/binding.h"

namespace spindle {
namespace {

struct LibcVersions {
  std::string runtime = gnu_get_libc_version();
  std::string compiler = std::to_string(__GLIBC__) + "." + std::to_string(__GLIBC_MINOR__);
};

using Amount = std::variant<double, std::string_view>;

struct Limit {
  Amount soft;
  Amount hard;
};

}  // namespace

template <>
constexpr auto js::kFields<Limit> =
    std::tuple{js::field("soft", &Limit::soft), js::field("hard", &Limit::hard)};

template <>
constexpr auto js::kFields<LibcVersions> =
    std::tuple{js::field("glibcVersionRuntime", &LibcVersions::runtime),
               js::field("glibcVersionCompiler", &LibcVersions::compiler)};

namespace {

LibcVersions libc_versions() { return {}; }

std::vector<std::string> shared_objects() {
  std::vector<std::string> paths;
  const auto note = [](dl_phdr_info* object, size_t /*size*/, void* list) {
    const std::string_view path = object->dlpi_name;
    if (!path.empty()) static_cast<std::vector<std::string>*>(list)->emplace_back(path);
    return 0;
  };
  dl_iterate_phdr(note, &paths);
  return paths;
}

std::vector<std::pair<const char*, Limit>> user_limits() {
  constexpr std::pair<const char*, int> kResources[] = {
      {"core_file_size_blocks", RLIMIT_CORE}, {"data_seg_size_bytes", RLIMIT_DATA},
      {"file_size_blocks", RLIMIT_FSIZE},     {"max_locked_memory_bytes", RLIMIT_MEMLOCK},
      {"max_memory_size_bytes", RLIMIT_RSS},  {"open_files", RLIMIT_NOFILE},
      {"stack_size_bytes", RLIMIT_STACK},     {"cpu_time_seconds", RLIMIT_CPU},
      {"max_user_processes", RLIMIT_NPROC},   {"virtual_memory_bytes", RLIMIT_AS}};
  const auto amount = [](rlim_t value) {
    return value == RLIM_INFINITY ? Amount("unlimited") : Amount(static_cast<double>(value));
  };
  std::vector<std::pair<const char*, Limit>> limits;
  for (const auto& [name, resource] : kResources) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0)
      limits.emplace_back(name, Limit{amount(limit.rlim_cur), amount(limit.rlim_max)});
  }
  return limits;
}

constexpr js::Member kMembers[] = {
    js::function<&user_limits>("userLimits"),
    js::function<&libc_versions>("libcVersions"),
    js::function<&shared_objects>("sharedObjects"),
};

}  // namespace

extern constexpr js::Module kReportBinding{"report", kMembers};

}  // namespace spindle
