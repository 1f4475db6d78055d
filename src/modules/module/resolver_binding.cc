#include "base/paths.h"
#include "base/whole_file.h"
#include "engine/binding.h"
#include "modules/module/require_resolver.h"
#include "modules/module/source_report.h"

namespace spindle {
namespace {

constexpr Export kWarnOfWrongMain{"#module/require_paths", "warnOfWrongMain"};

using Words = std::vector<std::string>;
using Found = RequireResolver::Found;

Found with_links_resolved(ModuleFiles& files, Found found, bool keep_links) {
  if (!found || !*found || keep_links) return found;
  return files.real_path(**found);
}

Found find_required(Realm& realm, const std::string& request, const Words& folders,
                    const Words& extensions, const Words& conditions, bool keep_links) {
  auto& files = realm.state<ModuleFiles>();
  const Importer importer{.conditions = conditions};
  RequireResolver resolver(files, importer, extensions);
  Found found = with_links_resolved(files, resolver.find(request, folders), keep_links);
  if (const Package* package = resolver.package_with_wrong_main(); package != nullptr && found) {
    std::array arguments{js::to_js(realm, package->manifest()), js::to_js(realm, package->main)};
    if (realm.call(kWarnOfWrongMain, arguments).IsEmpty()) return fail(Error::thrown());
  }
  return found;
}

// A package may require itself by name, through its `exports`.
Found find_own_export(Realm& realm, std::string_view request, std::string_view parent,
                      const Words& conditions, bool keep_links) {
  auto& files = realm.state<ModuleFiles>();
  return files.scope_of(parent).and_then([&](const Package* scope) -> Found {
    const BareSpecifier bare(request);
    if (scope == nullptr || !scope->exports || bare.name.empty() || scope->name != bare.name)
      return {};
    const Importer importer{.conditions = conditions, .path = parent};
    const auto target = ImportResolver(files, importer).resolve_exported(*scope, bare.subpath);
    return with_links_resolved(
        files, RequireResolver(files, importer, {}).exact_file(target, *scope), keep_links);
  });
}

// The URL and the path; or a bare specifier and the place from which to resolve it.
Result<std::tuple<std::string, std::string, bool>> resolve_import(Realm& realm,
                                                                  std::string_view specifier,
                                                                  std::string_view parent,
                                                                  const Words& conditions,
                                                                  bool keep_links) {
  auto& files = realm.state<ModuleFiles>();
  const Importer importer{.conditions = conditions, .path = parent};
  ImportResolver resolver(files, importer);
  Result<ImportTarget> target = resolver.resolve(specifier);
  if (!target) return fail(std::move(target.error()));
  if (!target->bare_specifier.empty())
    return std::tuple(target->bare_specifier, target->path, true);
  return resolver.check_exists(*target).transform([&] {
    const std::string path = keep_links ? target->path : files.real_path(target->path);
    return std::tuple(paths::to_url(path) + target->suffix, path, false);
  });
}

// The path of the nearest package.json, its "type", and whether it has "imports".
Result<std::optional<std::tuple<std::string, std::string, bool>>> scope_of(Realm& realm,
                                                                           std::string_view path) {
  return realm.state<ModuleFiles>().scope_of(path).transform([](const Package* scope) {
    return scope == nullptr ? std::nullopt
                            : std::optional(std::tuple(scope->manifest(), scope->type,
                                                       scope->imports.has_value()));
  });
}

ModuleFiles::Kind kind_of(Realm& realm, std::string_view path) {
  return realm.state<ModuleFiles>().kind_of(paths::absolute(path));
}

// Without a byte order mark. Loading a module is not reported as a blocking call.
Result<js::Typed<"string">> read_source(Realm& realm, const std::string& path) {
  source_report::tell(path);
  return read_text_file(path).transform(
      [&](std::string_view text) { return js::Typed<"string">{js::to_js(realm, text)}; });
}

constexpr js::Member kMembers[] = {
    js::function<&find_required>("findRequired"),
    js::function<&find_own_export>("findOwnExport"),
    js::function<&resolve_import>("resolveImport"),
    js::function<&scope_of>("scopeOf"),
    js::function<&kind_of>("kindOf"),
    js::function<&RequireResolver::module_folders>("moduleFolders"),
    js::function<&paths::absolute>("absolutePath"),
    js::function<&paths::parent>("parentOf"),
    js::function<&paths::extension>("extensionOf"),
    js::function<&paths::to_url>("urlOfPath"),
    js::function<&paths::from_url>("pathOfUrl"),
    js::function<&read_source>("readSource"),
    js::function<&read_text_file>("readText"),
};

}  // namespace

extern constexpr js::Module kResolverBinding{"resolver", kMembers};

}  // namespace spindle
