#include "modules/module/require_resolver.h"

#include "base/paths.h"

namespace spindle {

using Kind = ModuleFiles::Kind;

RequireResolver::Found RequireResolver::find(const std::string& request,
                                             std::span<const std::string> folders) {
  const bool is_bare = !request.starts_with('/') && !paths::is_relative(request);
  const BareSpecifier bare(is_bare ? request : std::string_view());
  const bool names_folder =
      request.ends_with('/') || paths::is_relative(request.substr(request.rfind('/') + 1));

  for (const std::string& given : folders) {
    const std::string folder = paths::absolute(given);
    if (is_bare && files_.kind_of(folder) != Kind::kFolder) continue;
    if (!bare.name.empty()) {
      const Result<const Package*> package = files_.package_in(paths::resolve(folder, bare.name));
      if (!package) return fail(package.error());
      if (*package != nullptr && (*package)->exports) {
        return exact_file(imports_.resolve_exported(**package, bare.subpath), **package);
      }
    }
    const std::string path = paths::resolve(folder, request);
    const Kind kind = files_.kind_of(path);
    if (!names_folder) {
      if (kind == Kind::kFile) return path;
      if (std::optional<std::string> file = with_extension(path)) return file;
    }
    if (kind != Kind::kFolder) continue;
    if (Found main = in_folder(path, request); !main || *main) return main;
  }
  return std::nullopt;
}

RequireResolver::Found RequireResolver::exact_file(const Result<ImportTarget>& target,
                                                   const Package& package) {
  if (!target) return fail(target.error());
  if (files_.kind_of(target->path) == Kind::kFile) return target->path;
  return fail(Error::plain("MODULE_NOT_FOUND", "Cannot find module '" + target->path + "'")
                  .with("path", package.manifest()));
}

std::optional<std::string> RequireResolver::with_extension(const std::string& path) {
  for (const std::string& extension : extensions_) {
    if (files_.kind_of(path + extension) == Kind::kFile) return path + extension;
  }
  return std::nullopt;
}

RequireResolver::Found RequireResolver::in_folder(const std::string& folder,
                                                  const std::string& request) {
  const Result<const Package*> package = files_.package_in(folder);
  if (!package) return fail(package.error());
  const auto index_of = [&](const std::string& at) {
    return with_extension(paths::resolve(at, "index"));
  };
  if (*package == nullptr || (*package)->main.empty()) return index_of(folder);

  const std::string main = paths::resolve(folder, (*package)->main);
  if (files_.kind_of(main) == Kind::kFile) return main;
  const std::optional<std::string> file =
      with_extension(main).or_else([&] { return index_of(main); }).or_else([&] {
        wrong_main_ = *package;
        return index_of(folder);
      });
  if (file) return file;
  return fail(Error::plain("MODULE_NOT_FOUND",
                           "Cannot find module '" + main +
                               "'. Please verify that the package.json has a valid \"main\" entry")
                  .with("path", (*package)->manifest())
                  .with("requestPath", request));
}

std::vector<std::string> RequireResolver::module_folders(std::string_view folder) {
  std::vector<std::string> folders;
  const std::string start = paths::absolute(folder);
  for (std::string_view above = start; above != "/"; above = paths::parent(above)) {
    if (!above.ends_with("/node_modules")) folders.push_back(std::string(above) + "/node_modules");
  }
  folders.emplace_back("/node_modules");
  return folders;
}

}  // namespace spindle
