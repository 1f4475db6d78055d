// A subpath or an import's name on the first line, then a package.json. What is found in the
// package must lie inside it.
#include "base/paths.h"
#include "modules/module/package_map.h"
#include "target.h"

void spindle::fuzz(std::string_view input) {
  const std::string_view request = take_line(input);
  const Result<Package> package = Package::parse(input, "/package");
  if (!package) return;
  const std::array<std::string, 2> conditions{"node", "import"};
  const Importer importer{.conditions = conditions};
  const bool is_import = request.starts_with('#');
  if (!is_import && !package->exports) return;
  const Result<std::string> found = is_import ? match_imports(&*package, request, importer)
                                              : match_exports(*package, request, importer);
  if (!found) return check(found.error().code().starts_with("ERR_"));
  check(is_import || found->starts_with("./"));
  // Node's algorithm checks a pattern and its match apart, so "./.*" with "./x" does lead out.
  if (found->starts_with("./") && !input.contains('*') && !input.contains("\\u"))
    check(paths::resolve(package->folder, *found).starts_with(package->folder));
}
