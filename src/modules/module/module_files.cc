#include "modules/module/module_files.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>

#include "base/paths.h"
#include "base/whole_file.h"

namespace spindle {
namespace {

constexpr std::array kAbsences{ENOENT, ENOTDIR, EISDIR, EACCES, EPERM, ELOOP, ENAMETOOLONG};

std::string resolve_links(const std::string& path) {
  std::array<char, PATH_MAX> resolved;
  return ::realpath(path.c_str(), resolved.data()) != nullptr ? resolved.data() : path;
}

}  // namespace

ModuleFiles::Kind ModuleFiles::kind_of(const std::string& path) {
  struct stat status{};
  if (path.contains('\0') || ::lstat(path.c_str(), &status) != 0) return Kind::kMissing;
  if (!S_ISLNK(status.st_mode)) {
    last_plain_file_ = path;
  } else if (::stat(path.c_str(), &status) != 0) {
    return Kind::kMissing;
  }
  return S_ISDIR(status.st_mode) ? Kind::kFolder : Kind::kFile;
}

std::string ModuleFiles::real_path(const std::string& path) {
  if (path != last_plain_file_) return resolve_links(path);
  const auto [entry, is_new] = real_folders_.try_emplace(std::string(paths::parent(path)));
  if (is_new) entry->second = resolve_links(entry->first);
  return (entry->second == "/" ? "" : entry->second) + path.substr(path.rfind('/'));
}

Result<const Package*> ModuleFiles::package_in(const std::string& folder) {
  auto known = packages_.find(folder);
  if (known == packages_.end()) {
    const Result<std::string> json = folder.contains('\0')
                                         ? fail(Error::system(ENOENT, "open"))
                                         : read_text_file(paths::resolve(folder, "package.json"));
    std::optional<Package> package;
    if (json) {
      Result<Package> parsed = Package::parse(*json, folder);
      if (!parsed) return fail(std::move(parsed.error()));
      package = std::move(*parsed);
    } else if (!std::ranges::contains(kAbsences, json.error().number())) {
      return fail(json.error());  // It may exist, and must not be remembered as missing.
    } else if (kind_of(folder) != Kind::kFolder) {
      return nullptr;  // It may yet be installed.
    }
    known = packages_.emplace(folder, std::move(package)).first;
  }
  return known->second ? &*known->second : nullptr;
}

Result<const Package*> ModuleFiles::scope_of(std::string_view path) {
  while (path.size() > 1 && path.starts_with('/')) {
    path = paths::parent(path);
    if (path.ends_with("/node_modules")) break;
    Result<const Package*> package = package_in(std::string(path));
    if (!package || *package != nullptr) return package;
  }
  return nullptr;
}

}  // namespace spindle
