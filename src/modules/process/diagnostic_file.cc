#include "modules/process/diagnostic_file.h"

#include <unistd.h>

#include <array>
#include <filesystem>

#include "base/paths.h"
#include "modules/worker_threads/worker_thread.h"

namespace spindle {

std::string diagnostic_file_name(Realm& realm, std::string_view prefix,
                                 std::string_view extension) {
  static std::atomic<unsigned> count = 0;
  const WorkerThread* worker = realm.state<OwnWorkerThread>().thread;
  const time_t now = time(nullptr);
  tm local{};
  std::array<char, 96> middle{};
  const size_t used =
      strftime(middle.data(), middle.size(), ".%Y%m%d.%H%M%S", localtime_r(&now, &local));
  std::snprintf(&middle[used], middle.size() - used, ".%d.%lu.%03u.", getpid(),
                worker != nullptr ? worker->id : 0, ++count);
  return std::string(prefix).append(middle.data()).append(extension);
}

std::string diagnostic_path(Realm& realm, const std::string& name) {
  const std::optional<std::string> folder = realm.state<CommandLine>().last("--diagnostic-dir");
  if (!folder) return name;
  std::error_code reported_on_saving;
  std::filesystem::create_directories(*folder, reported_on_saving);
  return paths::resolve(paths::absolute(*folder), name);
}

}  // namespace spindle
