#include "monitor/source_maps.h"

#include <nlohmann/json.hpp>

#include "base/fd.h"
#include "base/paths.h"
#include "base/radix_text.h"
#include "base/whole_file.h"

namespace spindle::monitor {
namespace {

constexpr size_t kMostMapsKept = 64;

std::string beside(const std::string& file, const std::string& reference) {
  if (reference.contains("://")) return path_of_script(reference);
  return paths::resolve(paths::parent(file), paths::decode(reference).value_or(reference));
}

std::string inline_text(std::string_view url) {
  const size_t comma = url.find(',');
  const std::string_view body = url.substr(comma + 1);
  if (!url.substr(0, comma).ends_with(";base64")) return paths::decode(body).value_or("");
  std::string text(body.size(), '\0');
  text.resize(
      decode_base64(as_bytes(body), {reinterpret_cast<uint8_t*>(text.data()), text.size()}));
  return text;
}

std::string text_in(const nlohmann::json& value) {
  return value.is_string() ? value.get<std::string>() : "";
}

}  // namespace

SourceMaps::Map SourceMaps::read(const std::string& script, const std::string& url) {
  const bool is_inline = url.starts_with("data:");
  const std::string file = is_inline ? script : beside(script, url);
  auto payload = nlohmann::json::parse(
      is_inline ? inline_text(url) : read_whole_file(file).value_or(""), nullptr,
      /*allow_exceptions=*/false);
  Map map;
  if (!payload.is_object() || !payload["sources"].is_array()) return map;
  std::string root = text_in(payload["sourceRoot"]);
  if (!root.empty() && !root.ends_with('/')) root += '/';
  for (const auto& source : payload["sources"])
    map.sources.push_back(beside(file, root + text_in(source)));
  map.mappings.add(text_in(payload["mappings"]));
  return map;
}

void SourceMaps::apply(Frame& frame) {
  const std::shared_ptr<const std::string> url = std::move(frame.map_url);
  if (!url || !frame.file.starts_with('/')) return;
  if (!by_script_.contains(frame.file)) {
    if (by_script_.size() == kMostMapsKept) by_script_.clear();
    by_script_[frame.file] = read(frame.file, *url);
  }
  const Map& map = by_script_[frame.file];
  const SourceMappings::Entry* entry = map.mappings.find(frame.line - 1, frame.column - 1);
  if (entry == nullptr || static_cast<size_t>(entry->source) >= map.sources.size()) return;
  frame.file = map.sources[entry->source];
  frame.line = entry->line + 1;
  frame.column = entry->column + 1;
}

}  // namespace spindle::monitor
