#include "modules/module/import_resolver.h"

#include <algorithm>

#include "base/paths.h"

namespace spindle {

using Kind = ModuleFiles::Kind;

BareSpecifier::BareSpecifier(std::string_view specifier) {
  size_t end = specifier.find('/');
  if (specifier.starts_with('@')) {
    if (end == std::string_view::npos) return;
    end = specifier.find('/', end + 1);
  }
  const std::string_view first = specifier.substr(0, end);
  if (first.starts_with('.') || first.find_first_of("%\\") != std::string_view::npos) return;
  name = first;
  subpath = "." + std::string(specifier.substr(name.size()));
}

Result<ImportTarget> ImportResolver::resolve(std::string_view specifier) {
  if (specifier.starts_with('/') || paths::is_relative(specifier)) {
    return resolve_reference(paths::parent(importer_.path), specifier);
  }
  return specifier.starts_with('#') ? resolve_private(specifier) : resolve_package(specifier);
}

Result<ImportTarget> ImportResolver::resolve_reference(std::string_view folder,
                                                       std::string_view reference) const {
  std::string written(reference.substr(0, reference.find_first_of("?#")));
  std::ranges::replace(written, '\\', '/');
  const std::optional<std::string> decoded = paths::decode(written);
  if (!decoded) {
    return fail(invalid_specifier(paths::resolve(folder, written),
                                  R"(must not include encoded "/" or "\" characters)"));
  }
  std::string path = paths::resolve(folder, *decoded);
  const bool names_folder =
      decoded->ends_with('/') || paths::is_relative(decoded->substr(decoded->rfind('/') + 1));
  if (names_folder && path != "/") path += '/';
  return ImportTarget{.path = std::move(path),
                      .suffix = std::string(reference.substr(written.size()))};
}

Result<ImportTarget> ImportResolver::resolve_exported(const Package& package,
                                                      std::string_view subpath) {
  return match_exports(package, subpath, importer_).and_then([&](const std::string& reference) {
    return resolve_reference(package.folder, reference);
  });
}

Result<ImportTarget> ImportResolver::resolve_private(std::string_view name) {
  return files_.scope_of(importer_.path).and_then([&](const Package* scope) {
    return match_imports(scope, name, importer_)
        .and_then([&](std::string target) -> Result<ImportTarget> {
          if (target.starts_with("./")) return resolve_reference(scope->folder, target);
          return ImportTarget{.path = scope->manifest(), .bare_specifier = std::move(target)};
        });
  });
}

Result<ImportTarget> ImportResolver::resolve_package(std::string_view specifier) {
  const BareSpecifier bare(specifier);
  if (bare.name.empty()) return fail(invalid_specifier(specifier, "is not a valid package name"));
  const Result<const Package*> scope = files_.scope_of(importer_.path);
  if (!scope) return fail(scope.error());
  if (*scope != nullptr && (*scope)->exports && (*scope)->name == bare.name) {
    return resolve_exported(**scope, bare.subpath);
  }
  std::string_view above = importer_.path;
  do {
    above = paths::parent(above);
    const std::string folder = paths::resolve(above, "node_modules/" + std::string(bare.name));
    if (files_.kind_of(folder) != Kind::kFolder) continue;
    return files_.package_in(folder).and_then([&](const Package* package) {
      if (package != nullptr && package->exports) return resolve_exported(*package, bare.subpath);
      return bare.subpath == "." ? resolve_main(folder, package)
                                 : resolve_reference(folder, bare.subpath);
    });
  } while (above.size() > 1);
  return fail(not_found("package", bare.name));
}

Result<ImportTarget> ImportResolver::resolve_main(const std::string& folder,
                                                  const Package* package) {
  const std::string main = package != nullptr ? package->main : "";
  std::vector<std::string> candidates;
  if (!main.empty()) candidates.push_back(main);
  for (const std::string& stem : {main, main + "/index", std::string("index")}) {
    if (main.empty() && stem != "index") continue;
    for (const char* extension : {".js", ".json", ".node"}) candidates.push_back(stem + extension);
  }
  for (const std::string& candidate : candidates) {
    std::string path = paths::resolve(folder, "./" + candidate);
    if (files_.kind_of(path) == Kind::kFile) return ImportTarget{.path = std::move(path)};
  }
  return fail(not_found("package", paths::resolve(folder, main.empty() ? "index.js" : main)));
}

Result<void> ImportResolver::check_exists(const ImportTarget& target) {
  const Kind kind = target.path.ends_with('/') ? Kind::kFolder : files_.kind_of(target.path);
  if (kind == Kind::kFile) return {};
  Error error =
      kind == Kind::kMissing
          ? not_found("module", target.path)
          : Error::plain("ERR_UNSUPPORTED_DIR_IMPORT",
                         "Directory import '" + target.path +
                             "' is not supported resolving ES modules" + importer_.mention());
  return fail(std::move(error).with("url", paths::to_url(target.path) + target.suffix));
}

Error ImportResolver::invalid_specifier(std::string_view specifier, std::string_view reason) const {
  return Error::type("ERR_INVALID_MODULE_SPECIFIER", "Invalid module \"" + std::string(specifier) +
                                                         "\" " + std::string(reason) +
                                                         importer_.mention());
}

Error ImportResolver::not_found(std::string_view what, std::string_view name) const {
  return Error::plain("ERR_MODULE_NOT_FOUND", "Cannot find " + std::string(what) + " '" +
                                                  std::string(name) + "'" + importer_.mention());
}

}  // namespace spindle
