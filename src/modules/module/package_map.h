#pragma once

#include <span>
#include <string>
#include <string_view>

#include "modules/module/package.h"

namespace spindle {

// Who is asking, for the conditions that apply and for error messages.
struct Importer {
  std::span<const std::string> conditions;
  std::string_view path;  // May be empty.

  std::string mention() const { return path.empty() ? "" : " imported from " + std::string(path); }
};

// Both follow the resolution algorithm in Node's documentation. The result is a URL reference that
// begins with "./", relative to the package, or for `imports` it may name another package.
Result<std::string> match_exports(const Package& package, std::string_view subpath,
                                  const Importer& importer);
Result<std::string> match_imports(const Package* package, std::string_view name,
                                  const Importer& importer);

}  // namespace spindle
