#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "modules/module/import_resolver.h"

namespace spindle {

// Finds the file that `require` means. Results have not had their links resolved.
class RequireResolver {
 public:
  using Found = Result<std::optional<std::string>>;

  RequireResolver(ModuleFiles& files, const Importer& importer,
                  std::span<const std::string> extensions)
      : files_(files), imports_(files, importer), extensions_(extensions) {}

  // Tries `request` in each of `folders`.
  Found find(const std::string& request, std::span<const std::string> folders);

  // The file that `exports` or `imports` gave, which must exist as it is written.
  Found exact_file(const Result<ImportTarget>& target, const Package& package);

  // Every node_modules folder from `folder` up to the root.
  static std::vector<std::string> module_folders(std::string_view folder);

  // The package whose index file was taken because its `main` does not exist, or null.
  const Package* package_with_wrong_main() const { return wrong_main_; }

 private:
  std::optional<std::string> with_extension(const std::string& path);
  Found in_folder(const std::string& folder, const std::string& request);

  ModuleFiles& files_;
  ImportResolver imports_;
  std::span<const std::string> extensions_;
  const Package* wrong_main_ = nullptr;
};

}  // namespace spindle
