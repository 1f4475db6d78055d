#include "cli/watched_files.h"

#include <sys/stat.h>

#include "base/paths.h"

namespace spindle {

Result<void> WatchedFiles::add_file(const std::string& path) {
  files_.insert(path);
  return watch_folder(std::string(paths::parent(path)));
}

Result<void> WatchedFiles::add_tree(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return fail(Error::file(errno, "watch", path));
  trees_.insert(path);
  // Its parent tells when it is replaced. A parent that cannot be read costs only that.
  const Result<void> above = watch_folder(std::string(paths::parent(path)));
  return S_ISDIR(status.st_mode) ? watch_folder(path) : above;
}

// Every watch is made anew, since its folder may have been deleted and built again.
void WatchedFiles::forget_files() {
  files_.clear();
  expects_missing_ = false;
  const auto old = std::exchange(folders_, {});
  for (const auto& [folder, watch] : old) std::ignore = watch_folder(folder);
  for (const auto& [folder, watch] : old) watches_.close(watch);
}

// One that is missing is waited for in its parent.
Result<void> WatchedFiles::watch_folder(std::string folder) {
  if (!folders_.try_emplace(folder).second) return {};
  const Result<Lease<FileWatch>> watch = open(folder, trees_.contains(folder));
  if (watch) folders_[folder] = *watch;
  if (watch) return {};
  if (watch.error().number() != ENOENT) return fail(watch.error());
  return watch_folder(std::string(paths::parent(folder)));
}

Result<Lease<FileWatch>> WatchedFiles::open(const std::string& folder, bool is_tree) {
  const auto report = [this, folder, is_tree](bool renamed, const std::string& name) {
    const std::string path = paths::resolve(folder, name);
    const bool is_wanted = is_tree || files_.contains(path) || trees_.contains(path);
    if (is_wanted || (renamed && expects_missing_ && !files_.empty())) on_change_(path);
  };
  const Lease<FileWatch> lease = watches_.adopt(
      std::make_unique<FileWatch>(inotify_, folder, is_tree, report, [](const Error&) {}));
  const Result<void> started = watches_.find(lease)->start();
  if (!started) watches_.close(lease);
  return started.transform([&] { return lease; });
}

}  // namespace spindle
