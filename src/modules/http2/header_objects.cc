#include "modules/http2/header_objects.h"

#include <v8-object.h>

#include <charconv>

namespace spindle::http2 {
namespace {

js::Value latin1(Realm& realm, std::string_view text) { return js::to_js(realm, js::Latin1{text}); }

// The value of the field at `first` together with the later ones of the same name, which it marks.
js::Value merge(Realm& realm, const FieldList& fields, size_t first, std::span<js::Value> raw,
                std::vector<bool>& is_merged) {
  const std::string_view name = fields[first].name;
  const std::string_view value = fields[first].value;
  std::vector<size_t> repeats;
  for (size_t index = first + 1; index < fields.count(); ++index) {
    if (fields[index].name != name) continue;
    is_merged[index] = true;
    repeats.push_back(index);
  }
  if (name == ":status") {
    int status = 0;
    std::from_chars(value.begin(), value.end(), status);
    return v8::Integer::New(realm.isolate(), status);
  }
  if (repeats.empty() && name != "set-cookie") return raw[2 * first + 1];

  const Repeat rule = repeat_rule(name);
  if (rule == Repeat::kIgnored) return raw[2 * first + 1];
  if (rule == Repeat::kListed) {
    std::vector<js::Value> values{raw[2 * first + 1]};
    for (const size_t index : repeats) values.push_back(raw[2 * index + 1]);
    return js::make_array(realm, values);
  }
  std::string joined(value);
  for (const size_t index : repeats)
    joined.append(rule == Repeat::kJoinedByComma ? ", " : "; ").append(fields[index].value);
  return latin1(realm, joined);
}

}  // namespace

HeaderObjects make_header_objects(Realm& realm, const FieldList& fields,
                                  v8::Local<v8::Name> sensitive_key) {
  v8::Isolate* isolate = realm.isolate();
  const size_t count = fields.count();
  std::vector<js::Value> raw;
  std::vector<js::Value> sensitive;
  raw.reserve(2 * count);
  for (size_t index = 0; index < count; ++index) {
    const FieldList::Field field = fields[index];
    raw.push_back(js::name(realm, field.name));
    if (field.is_sensitive) sensitive.push_back(raw.back());
    raw.push_back(latin1(realm, field.value));
  }
  if (std::ranges::any_of(raw, &js::Value::IsEmpty)) return {};

  std::vector<v8::Local<v8::Name>> names;
  std::vector<js::Value> values;
  std::vector<bool> is_merged(count);
  names.reserve(count + 1);
  values.reserve(count + 1);
  for (size_t index = 0; index < count; ++index) {
    if (is_merged[index]) continue;
    names.push_back(raw[2 * index].As<v8::Name>());
    values.push_back(merge(realm, fields, index, raw, is_merged));
  }
  names.push_back(sensitive_key);
  values.push_back(js::make_array(realm, sensitive));
  if (std::ranges::any_of(values, &js::Value::IsEmpty)) return {};
  return {v8::Object::New(isolate, v8::Null(isolate), names.data(), values.data(), names.size()),
          js::make_array(realm, raw)};
}

}  // namespace spindle::http2
