#include "modules/module/source_report.h"

#include <sys/stat.h>

#include <cstdlib>

#include "io/child.h"

namespace spindle::source_report {
namespace {

int watcher = -1;  // Written once, before any other thread exists.

}  // namespace

void connect() {
  const char* given = std::getenv(kVariable);
  if (given == nullptr) return;
  watcher = static_cast<int>(std::strtol(given, nullptr, 10));
  unsetenv(kVariable);
  std::ignore = io::end_with_creator_of(watcher, 0);
}

void tell(const std::string& path) {
  if (watcher < 0 || path.contains('\n')) return;
  std::ignore = write_fully(watcher, std::to_string(version_of(path)) + " " + path + "\n");
}

int64_t version_of(const std::string& path) {
  struct stat status{};
  ::stat(path.c_str(), &status);
  return status.st_ctim.tv_sec * kSecond + status.st_ctim.tv_nsec;
}

}  // namespace spindle::source_report
