#include "modules/module/package.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace spindle {
namespace {

using Json = nlohmann::json;

// Builds a Package from parse events, and skips the fields that do not matter.
class PackageReader {
 public:
  explicit PackageReader(Package& package) : package_(package) {}

  bool null() { return add({.kind = Target::Kind::kNull}); }
  bool boolean(bool value) { return add_invalid(value ? "true" : "false"); }
  bool number_integer(int64_t value) { return add_invalid(std::to_string(value)); }
  bool number_unsigned(uint64_t value) { return add_invalid(std::to_string(value)); }
  bool number_float(double /*value*/, const std::string& text) { return add_invalid(text); }
  bool binary(Json::binary_t& /*value*/) { return false; }
  bool string(std::string& text) {
    return add({.kind = Target::Kind::kPath, .text = std::move(text)});
  }
  bool start_object(size_t /*size*/) { return open(Target::Kind::kMap); }
  bool start_array(size_t /*size*/) { return open(Target::Kind::kAlternatives); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool key(std::string& name) {
    if (depth_ == 1) field_ = name;
    if (!open_.empty()) open_.back().keys.push_back(std::move(name));
    return true;
  }

  bool parse_error(size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) {
    const std::string_view text = error.what();
    problem_ = text.substr(text.find(' ') + 1);
    return false;
  }

  const std::string& problem() const { return problem_; }

 private:
  // Resolving and freeing a target both recurse.
  static constexpr size_t kDeepestTarget = 200;

  bool add_invalid(std::string text) {
    return add({.kind = Target::Kind::kInvalid, .text = std::move(text)});
  }

  bool refuse_top_level() {
    problem_ = "It must hold an object";
    return false;
  }

  bool open(Target::Kind kind) {
    if (depth_ == 0 && kind != Target::Kind::kMap) return refuse_top_level();
    if (depth_++ > 0 && (field_ == "exports" || field_ == "imports"))
      open_.push_back({.kind = kind});
    if (open_.size() > kDeepestTarget) problem_ = "\"" + field_ + "\" is nested too deeply";
    return problem_.empty();
  }

  bool close() {
    --depth_;
    if (open_.empty()) return true;
    Target finished = std::move(open_.back());
    open_.pop_back();
    return add(std::move(finished));
  }

  bool add(Target value) {
    if (depth_ == 0) return refuse_top_level();
    const bool is_text = value.kind == Target::Kind::kPath;
    if (!open_.empty()) {
      open_.back().values.push_back(std::move(value));
    } else if (depth_ != 1) {
      return true;
    } else if (field_ == "name" && is_text) {
      package_.name = std::move(value.text);
    } else if (field_ == "main" && is_text) {
      package_.main = std::move(value.text);
    } else if (field_ == "type" && (value.text == "module" || value.text == "commonjs")) {
      package_.type = std::move(value.text);
    } else if (field_ == "exports" && (is_text || value.text.empty()) &&
               value.kind != Target::Kind::kNull) {
      package_.exports = std::move(value);
    } else if (field_ == "imports" && value.kind == Target::Kind::kMap) {
      package_.imports = std::move(value);
    }
    return true;
  }

  Package& package_;
  size_t depth_ = 0;
  std::string field_;
  std::vector<Target> open_;
  std::string problem_;
};

}  // namespace

// As in any JSON, the last of two equal keys counts.
const Target* Target::find(std::string_view key) const {
  const auto found = std::ranges::find_last(keys, key).begin();
  return found != keys.end() ? &values[found - keys.begin()] : nullptr;
}

Result<Package> Package::parse(std::string_view json, std::string folder) {
  Package package{.folder = std::move(folder)};
  PackageReader reader(package);
  if (Json::sax_parse(json, &reader)) return package;
  return fail(
      Error::plain("ERR_INVALID_PACKAGE_CONFIG",
                   "Invalid package config " + package.manifest() + ". " + reader.problem()));
}

}  // namespace spindle
