#pragma once

#include <string>
#include <string_view>

#include "modules/module/module_files.h"
#include "modules/module/package_map.h"

namespace spindle {

// A bare specifier such as "@scope/name/file", in two parts. `name` is empty if it is not valid.
struct BareSpecifier {
  explicit BareSpecifier(std::string_view specifier);

  std::string_view name;
  std::string subpath;  // "." or "./file".
};

struct ImportTarget {
  std::string path;
  std::string suffix;  // A URL's query and fragment.
  // For an `imports` entry that names a package, which may be a built-in; `path` is then a place
  // from which to resolve it.
  std::string bare_specifier;
};

// Resolves specifiers by the rules of ES modules, which `exports` and `imports` also use.
class ImportResolver {
 public:
  ImportResolver(ModuleFiles& files, const Importer& importer)
      : files_(files), importer_(importer) {}

  // For anything but a built-in or a URL with a scheme. The file need not exist.
  Result<ImportTarget> resolve(std::string_view specifier);
  Result<ImportTarget> resolve_exported(const Package& package, std::string_view subpath);
  Result<void> check_exists(const ImportTarget& target);

 private:
  Result<ImportTarget> resolve_reference(std::string_view folder, std::string_view reference) const;
  Result<ImportTarget> resolve_private(std::string_view name);
  Result<ImportTarget> resolve_package(std::string_view specifier);
  Result<ImportTarget> resolve_main(const std::string& folder, const Package* package);
  Error invalid_specifier(std::string_view specifier, std::string_view reason) const;
  Error not_found(std::string_view what, std::string_view name) const;

  ModuleFiles& files_;
  const Importer& importer_;
};

}  // namespace spindle
