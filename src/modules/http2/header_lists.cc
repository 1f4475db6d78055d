#include "modules/http2/header_lists.h"

#include <bitset>
#include <unordered_map>

namespace spindle::http2 {
namespace {

size_t hash_of(std::string_view text) { return std::hash<std::string_view>()(text); }

js::Value latin1(Realm& realm, std::string_view text, v8::NewStringType type) {
  return js::to_js(realm, v8::String::NewFromOneByte(realm.isolate(), as_bytes(text).data(), type,
                                                     static_cast<int>(text.size())));
}

// Most names and values are the same in request after request, so their strings are kept.
class RecentStrings {
 public:
  // `type` is for a text that is not kept.
  js::Value get(Realm& realm, std::string_view text, size_t hash, v8::NewStringType type) {
    if (text.size() > kLongest) return latin1(realm, text, type);
    Slot& slot = slots_[hash % slots_.size()];
    if (slot.text == text && !slot.string.IsEmpty()) return slot.string.Get(realm.isolate());
    // Only a text that comes twice running takes the place of another.
    if (std::exchange(slot.last_miss, hash) != hash) return latin1(realm, text, type);
    const js::Value made = latin1(realm, text, v8::NewStringType::kInternalized);
    slot.text = text;
    slot.string.Reset(realm.isolate(), made);
    return made;
  }

  std::vector<js::Value> scratch;

 private:
  static constexpr size_t kLongest = 256;

  struct Slot {
    std::string text;
    v8::Global<v8::Value> string;
    size_t last_miss = 0;
  };
  std::array<Slot, 512> slots_;
};

js::Value merge_values(Realm& realm, const FieldList& fields, std::span<const size_t> places,
                       std::span<js::Value> raw) {
  const Repeat rule = repeat_rule(fields[places[0]].name);
  if (rule == Repeat::kListed) {
    std::vector<js::Value> values;
    for (const size_t place : places) values.push_back(raw[2 * place + 1]);
    return js::make_array(realm, values);
  }
  if (rule == Repeat::kIgnored || places.size() == 1) return raw[2 * places[0] + 1];
  std::string joined(fields[places[0]].value);
  for (const size_t place : places.subspan(1))
    joined.append(rule == Repeat::kJoinedByComma ? ", " : "; ").append(fields[place].value);
  return js::to_js(realm, js::Latin1{joined});
}

js::Value merge(Realm& realm, const FieldList& fields, std::span<js::Value> raw) {
  std::unordered_map<std::string_view, std::vector<size_t>> places_by_name;
  std::vector<js::Value> sensitive;
  for (size_t place = 0; place < fields.count(); ++place) {
    places_by_name[fields[place].name].push_back(place);
    if (fields[place].is_sensitive) sensitive.push_back(raw[2 * place]);
  }
  std::vector<js::Value> merged;
  for (size_t place = 0; place < fields.count(); ++place) {
    const std::vector<size_t>& places = places_by_name[fields[place].name];
    if (places[0] != place) continue;
    merged.push_back(raw[2 * place]);
    merged.push_back(merge_values(realm, fields, places, raw));
  }
  std::array lists{js::make_array(realm, merged), js::make_array(realm, sensitive)};
  return js::make_array(realm, lists);
}

}  // namespace

HeaderLists make_header_lists(Realm& realm, const FieldList& fields) {
  using enum v8::NewStringType;
  auto& recent = realm.state<RecentStrings>();
  std::vector<js::Value>& raw = recent.scratch;
  raw.clear();
  std::bitset<4096> names_seen;
  bool may_need_merging = false;
  for (size_t place = 0; place < fields.count(); ++place) {
    const auto [name, value, is_sensitive] = fields[place];
    const size_t hash = hash_of(name);
    auto is_seen = names_seen[hash % names_seen.size()];
    may_need_merging |= is_seen || is_sensitive || name == "set-cookie";
    is_seen = true;
    raw.push_back(recent.get(realm, name, hash, kInternalized));
    raw.push_back(is_sensitive ? latin1(realm, value, kNormal)
                               : recent.get(realm, value, hash_of(value), kNormal));
  }
  const js::Value list = js::make_array(realm, raw);
  if (list.IsEmpty()) return {};
  return {list, may_need_merging ? merge(realm, fields, raw) : js::to_js(realm, std::monostate())};
}

}  // namespace spindle::http2
