#include <gnu/libc-version.h>
#include <link.h>

#include "engine/binding.h"

namespace spindle {
namespace {

struct LibcVersions {
  std::string runtime = gnu_get_libc_version();
  std::string compiler = std::to_string(__GLIBC__) + "." + std::to_string(__GLIBC_MINOR__);
};

}  // namespace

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

constexpr js::Member kMembers[] = {
    js::function<&libc_versions>("libcVersions"),
    js::function<&shared_objects>("sharedObjects"),
};

}  // namespace

extern constexpr js::Module kReportBinding{"report", kMembers};

}  // namespace spindle
