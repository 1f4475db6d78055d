#include "supervisor/config.h"

#include <algorithm>
#include <charconv>
#include <set>

#include "base/paths.h"
#include "base/plain_text.h"
#include "base/quota.h"
#include "modules/module/module_files.h"
#include "modules/module/require_resolver.h"
#include "supervisor/ecosystem.h"

namespace spindle::supervisor {
namespace {

constexpr size_t kLongestName = 60;

bool is_ecosystem_file(std::string_view path) {
  return std::ranges::any_of(std::array{".config.js", ".config.cjs", ".config.mjs", ".json"},
                             [&](const char* ending) { return path.ends_with(ending); });
}

std::string default_name(std::string_view script) {
  const std::string_view file = script.substr(script.rfind('/') + 1);
  return std::string(file.substr(0, file.size() - paths::extension(file).size()));
}

Result<void> pin_release(AppConfig& app) {
  ModuleFiles files;
  const std::vector<std::string> extensions{".js"};
  const Importer nobody;
  const auto script =
      RequireResolver(files, nobody, extensions).find(app.script, std::array{std::string("/")});
  if (files.kind_of(app.folder) != ModuleFiles::Kind::kFolder)
    return fail("\"cwd\": there is no folder " + app.folder);
  if (!script || !*script) return fail("\"script\": there is no file " + app.script);
  app.script = files.real_path(**script);
  app.folder = files.real_path(app.folder);
  return {};
}

Result<void> complete(AppConfig& app, const Request& request) {
  if (app.name.empty()) app.name = default_name(app.script);
  if (app.name.empty() || app.name.size() > kLongestName || printable(app.name) != app.name ||
      app.name.starts_with('-')) {
    return fail("\"name\": " + json_string(app.name) +
                " must be 1 to 60 printable bytes, and not begin with '-'");
  }
  if (request.instances) app.instances = parse_instances(*request.instances).value_or(1);
  app.hang_timeout = request.hang_timeout.value_or(app.hang_timeout);
  app.kill_timeout = request.kill_timeout.value_or(app.kill_timeout);
  app.waits_for_ready |= request.waits_for_ready;
  app.flags.append_range(request.flags);
  app.arguments.append_range(request.arguments);
  return pin_release(app);
}

}  // namespace

std::optional<size_t> parse_instances(std::string_view text) {
  long count = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), count);
  if (text != "max" && (failure != std::errc() || end != text.end())) return std::nullopt;
  if (count <= 0) count = std::max<long>(1, cpu_quota() + count);
  return static_cast<size_t>(count) <= AppConfig::kMostInstances ? std::optional<size_t>(count)
                                                                 : std::nullopt;
}

Result<Configuration> load_configuration(const Request& request) {
  const bool is_ecosystem = is_ecosystem_file(request.file);
  Result<Configuration> loaded = is_ecosystem ? read_ecosystem(request.file, request.environment)
                                              : Configuration{.apps = {{.script = request.file,
                                                                        .folder = request.folder,
                                                                        .instances = cpu_quota()}}};
  if (!loaded) return loaded;
  if (request.name && loaded->apps.size() > 1)
    return fail("--name cannot name the several apps of " + request.file);

  std::set<std::string> names;
  for (AppConfig& app : loaded->apps) {
    app.name = request.name.value_or(app.name);
    const std::string place =
        is_ecosystem ? request.file + ": apps[" + std::to_string(names.size()) + "]: " : "";
    if (const Result<void> done = complete(app, request); !done)
      return fail(place + done.error().message());
    if (!names.insert(app.name).second)
      return fail(place + "\"name\": another app is called " + app.name);
  }
  return loaded;
}

}  // namespace spindle::supervisor
