#include "modules/module/package_map.h"

#include <algorithm>
#include <cctype>
#include <functional>
#include <ranges>

#include "base/paths.h"

namespace spindle {
namespace {

constexpr std::string_view kInvalidTarget = "ERR_INVALID_PACKAGE_TARGET";

// No string: no condition matched, so the search goes on. An empty one: null, which ends it.
using Outcome = Result<std::optional<std::string>>;

// Whether a path could leave its package, or enter another.
bool has_forbidden_segment(std::string path) {
  std::ranges::replace(path, '\\', '/');
  return std::ranges::any_of(std::views::split(path, '/'), [](auto piece) {
    std::string name = paths::decode(std::string_view(piece)).value_or("");
    for (char& letter : name)
      letter = static_cast<char>(std::tolower(static_cast<uint8_t>(letter)));
    return name == "." || name == ".." || name == "node_modules";
  });
}

bool has_scheme(std::string_view text) {
  const auto* end = std::ranges::find_if_not(text, [](uint8_t letter) {
    return std::isalnum(letter) != 0 || letter == '+' || letter == '-' || letter == '.';
  });
  return end != text.end() && *end == ':' && std::isalpha(static_cast<uint8_t>(text[0])) != 0;
}

bool is_array_index(const std::string& key) {
  return !key.empty() && key.find_first_not_of("0123456789") == std::string::npos &&
         (key == "0" || key[0] != '0');
}

Error invalid_config(const Package& package, const std::string& reason) {
  return Error::plain("ERR_INVALID_PACKAGE_CONFIG",
                      "Invalid package config " + package.manifest() + ". " + reason);
}

struct Search {
  Outcome in_map(const Target& map) {
    if (const Target* exact = map.find(request);
        exact != nullptr && !request.contains('*') && !request.ends_with('/')) {
      key = request;
      return resolve(*exact);
    }
    for (const std::string& pattern : map.keys) {
      const size_t star = pattern.find('*');
      if (star == std::string::npos || star != pattern.rfind('*') ||
          request.size() < pattern.size() ||
          !request.starts_with(std::string_view(pattern).substr(0, star)) ||
          !request.ends_with(std::string_view(pattern).substr(star + 1))) {
        continue;
      }
      if (wildcard && std::pair(star, pattern.size()) <= std::pair(key.find('*'), key.size()))
        continue;
      key = pattern;
      wildcard = request.substr(star, request.size() - pattern.size() + 1);
    }
    return wildcard ? resolve(*map.find(key)) : std::nullopt;
  }

  Outcome resolve(const Target& target) const {
    switch (target.kind) {
      case Target::Kind::kNull:
        return "";
      case Target::Kind::kPath:
        return resolve_path(target.text);
      case Target::Kind::kAlternatives:
        return first_valid(target.values);
      case Target::Kind::kMap:
        return by_condition(target);
      default:
        return fail(invalid_target(target.text, false));
    }
  }

  Outcome resolve_path(const std::string& path) const {
    const bool is_local = path.starts_with("./");
    const bool names_package = is_imports && !path.empty() && !path.starts_with("../") &&
                               !path.starts_with('/') && !has_scheme(path);
    if (is_local ? has_forbidden_segment(path.substr(2)) : !names_package) {
      return fail(invalid_target("\"" + path + "\"", !is_local && !is_imports && !path.empty()));
    }
    if (!wildcard) return path;
    if (is_local && has_forbidden_segment(std::string(*wildcard))) {
      return fail(Error::type("ERR_INVALID_MODULE_SPECIFIER",
                              "Invalid module \"" + std::string(request) +
                                  "\" request is not a valid match in pattern \"" +
                                  std::string(key) + "\" for the " + field() + " resolution of " +
                                  package.manifest() + importer.mention()));
    }
    std::string expanded;
    for (const char letter : path)
      expanded += letter == '*' ? *wildcard : std::string_view(&letter, 1);
    return expanded;
  }

  Outcome first_valid(const std::vector<Target>& targets) const {
    if (targets.empty()) return "";
    Outcome last;
    for (const Target& target : targets) {
      Outcome outcome = resolve(target);
      if (outcome ? !outcome->value_or("").empty() : outcome.error().code() != kInvalidTarget) {
        return outcome;
      }
      if (!outcome || *outcome) last = std::move(outcome);
    }
    return last;
  }

  Outcome by_condition(const Target& map) const {
    if (std::ranges::any_of(map.keys, is_array_index)) {
      return fail(invalid_config(package, "\"exports\" cannot contain numeric property keys."));
    }
    for (const std::string& condition : map.keys) {
      if (condition != "default" && !std::ranges::contains(importer.conditions, condition))
        continue;
      Outcome outcome = resolve(*map.find(condition));
      if (!outcome || *outcome) return outcome;
    }
    return std::nullopt;
  }

  Error invalid_target(const std::string& json, bool lacks_dot) const {
    const std::string what = key == "."
                                 ? " main target " + json + " defined"
                                 : " target " + json + " defined for '" + std::string(key) + "'";
    return Error::plain(kInvalidTarget, "Invalid " + field() + what + " in the package config " +
                                            package.manifest() + importer.mention() +
                                            (lacks_dot ? "; targets must start with \"./\"" : ""));
  }

  std::string field() const { return is_imports ? "\"imports\"" : "\"exports\""; }

  const Package& package;
  const Importer& importer;
  std::string_view request;
  bool is_imports;
  std::string_view key = ".";
  std::optional<std::string_view> wildcard;
};

Result<std::string> found_or(Outcome outcome, const std::function<Error()>& missing) {
  if (!outcome) return fail(std::move(outcome.error()));
  if (outcome->value_or("").empty()) return fail(missing());
  return std::move(**outcome);
}

}  // namespace

Result<std::string> match_exports(const Package& package, std::string_view subpath,
                                  const Importer& importer) {
  const Target& exports = *package.exports;
  const size_t subpaths =
      std::ranges::count_if(exports.keys, [](const auto& key) { return key.starts_with('.'); });
  if (subpaths != 0 && subpaths != exports.keys.size()) {
    return fail(
        invalid_config(package,
                       "\"exports\" cannot contain some keys starting with '.' and some "
                       "not. The exports object must either be an object of package subpath "
                       "keys or an object of main entry condition name keys only."));
  }
  Search search{.package = package, .importer = importer, .request = subpath, .is_imports = false};
  Outcome outcome;
  if (subpaths > 0) {
    outcome = search.in_map(exports);
  } else if (subpath == ".") {
    outcome = search.resolve(exports);
  }
  return found_or(std::move(outcome), [&] {
    const std::string what = subpath == "." ? "No \"exports\" main defined"
                                            : "Package subpath '" + std::string(subpath) +
                                                  "' is not defined by \"exports\"";
    return Error::plain("ERR_PACKAGE_PATH_NOT_EXPORTED",
                        what + " in " + package.manifest() + importer.mention());
  });
}

Result<std::string> match_imports(const Package* package, std::string_view name,
                                  const Importer& importer) {
  if (name == "#" || name.ends_with('/')) {
    return fail(Error::type("ERR_INVALID_MODULE_SPECIFIER",
                            "Invalid module \"" + std::string(name) +
                                "\" is not a valid internal imports specifier name" +
                                importer.mention()));
  }
  Outcome outcome;
  if (package != nullptr && package->imports) {
    Search search{.package = *package, .importer = importer, .request = name, .is_imports = true};
    outcome = search.in_map(*package->imports);
  }
  return found_or(std::move(outcome), [&] {
    return Error::type("ERR_PACKAGE_IMPORT_NOT_DEFINED",
                       "Package import specifier \"" + std::string(name) + "\" is not defined" +
                           (package != nullptr ? " in package " + package->manifest() : "") +
                           importer.mention());
  });
}

}  // namespace spindle
