#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace spindle {

// A value inside a package's `exports` or `imports`.
struct Target {
  enum class Kind : uint8_t { kNull, kPath, kAlternatives, kMap, kInvalid };

  const Target* find(std::string_view key) const;

  Kind kind = Kind::kNull;
  std::string text;               // The path, or the JSON of an invalid value.
  std::vector<std::string> keys;  // Of a map, in the file's order.
  std::vector<Target> values;
};

// The fields of a package.json that decide resolution.
struct Package {
  static Result<Package> parse(std::string_view json, std::string folder);

  std::string manifest() const { return (folder == "/" ? "" : folder) + "/package.json"; }

  std::string folder;
  std::string name;
  std::string main;
  std::string type;  // "module", "commonjs" or empty.
  std::optional<Target> exports;
  std::optional<Target> imports;
};

}  // namespace spindle
