#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "modules/module/package.h"

namespace spindle {

// The disk as one realm's resolvers see it. Packages and the real paths of folders are read once,
// like the modules themselves. All paths are absolute and normalised.
class ModuleFiles {
 public:
  enum class Kind : uint8_t { kMissing, kFile, kFolder };

  Kind kind_of(const std::string& path);
  // With every symbolic link resolved.
  std::string real_path(const std::string& path);

  // Null if there is none. The pointers stay valid.
  Result<const Package*> package_in(const std::string& folder);
  // The nearest package above a file, short of a node_modules folder.
  Result<const Package*> scope_of(std::string_view path);

 private:
  std::unordered_map<std::string, std::string> real_folders_;
  std::unordered_map<std::string, std::optional<Package>> packages_;
  std::string last_plain_file_;  // Saves `real_path` from asking again whether it is a link.
};

}  // namespace spindle
