#include "engine/plain_reader.h"

#include <v8-template.h>

#include <cstring>
#include <unordered_map>

#include "engine/plain_format.h"

namespace spindle {
namespace {

using namespace plain;

constexpr size_t kMostProperties = 64;
constexpr size_t kMostShapes = 1024;
constexpr int kDeepest = 32;

struct Shapes {
  // By the keys, each followed by a NUL. A shape gets its template on its second sighting, since
  // making one is wasted on an object that is really a dictionary.
  std::unordered_map<std::string, v8::Global<v8::DictionaryTemplate>> known;
  std::string signature;
  // Stacks of the members of all open objects and arrays.
  std::vector<std::string_view> keys;
  std::vector<js::Value> values;
};

class PlainReader {
 public:
  PlainReader(Realm& realm, ByteView payload)
      : realm_(realm), shapes_(realm.state<Shapes>()), rest_(payload) {
    shapes_.keys.clear();
    shapes_.values.clear();
  }

  js::Value value(int depth) {
    v8::Isolate* isolate = realm_.isolate();
    switch (depth < kDeepest ? byte() : 0) {
      case kUndefined:
        return v8::Undefined(isolate);
      case kNull:
        return v8::Null(isolate);
      case kTrue:
        return v8::True(isolate);
      case kFalse:
        return v8::False(isolate);
      case kInt32: {
        const uint32_t zigzag = varint();
        return v8::Integer::New(isolate, static_cast<int32_t>((zigzag >> 1) ^ -(zigzag & 1)));
      }
      case kDouble: {
        double number = 0;
        const std::string_view bytes = take(sizeof number);
        std::memcpy(&number, bytes.data(), bytes.size());
        return v8::Number::New(isolate, number);
      }
      case kOneByteString:
        return js::to_js(realm_, js::Latin1{take(varint())});
      case kBeginObject:
        return object(depth);
      case kBeginDenseArray:
        return array(depth);
      default:
        return {};
    }
  }

 private:
  uint8_t byte() {
    const std::string_view one = take(1);
    return one.empty() ? 0 : one[0];
  }

  std::string_view take(size_t count) {
    const ByteView taken = rest_.first(std::min(count, rest_.size()));
    rest_ = rest_.subspan(taken.size());
    return as_text(taken);
  }

  uint32_t varint() {
    uint32_t number = 0;
    for (unsigned shift = 0; shift < 32; shift += 7) {
      const uint8_t part = byte();
      number |= static_cast<uint32_t>(part & 0x7f) << shift;
      if (part < 0x80) break;
    }
    return number;
  }

  bool push_value(int depth) {
    const js::Value member = value(depth + 1);
    shapes_.values.push_back(member);
    return !member.IsEmpty();
  }

  js::Value array(int depth) {
    const uint32_t length = varint();
    const size_t base = shapes_.values.size();
    for (uint32_t index = 0; index < length; ++index) {
      if (!push_value(depth)) return {};
    }
    if (byte() != kEndDenseArray || varint() != 0 || varint() != length) return {};
    const js::Value made = v8::Array::New(realm_.isolate(), shapes_.values.data() + base, length);
    shapes_.values.resize(base);
    return made;
  }

  // A template takes no index for a key, and this reader only ASCII.
  static bool is_simple_key(std::string_view key) {
    return !key.empty() && (key[0] < '0' || key[0] > '9') &&
           std::ranges::all_of(key, [](signed char letter) { return letter > 0; });
  }

  js::Value object(int depth) {
    const size_t first_key = shapes_.keys.size();
    const size_t first_value = shapes_.values.size();
    for (uint8_t tag = byte(); tag != kEndObject; tag = byte()) {
      if (tag != kOneByteString || !is_simple_key(shapes_.keys.emplace_back(take(varint()))) ||
          !push_value(depth)) {
        return {};
      }
    }
    const size_t count = shapes_.keys.size() - first_key;
    if (varint() != count || count > kMostProperties) return {};
    const js::Value made =
        instantiate(std::span(shapes_.keys).last(count), std::span(shapes_.values).last(count));
    shapes_.keys.resize(first_key);
    shapes_.values.resize(first_value);
    return made;
  }

  js::Value instantiate(std::span<const std::string_view> keys, std::span<const js::Value> values) {
    v8::Isolate* isolate = realm_.isolate();
    if (keys.empty()) return v8::Object::New(isolate);
    shapes_.signature.clear();
    for (const std::string_view key : keys) shapes_.signature.append(key).push_back('\0');
    if (shapes_.known.size() == kMostShapes) shapes_.known.clear();
    const auto [entry, is_new] = shapes_.known.try_emplace(shapes_.signature);
    if (is_new) return {};
    if (entry->second.IsEmpty()) {
      entry->second.Reset(isolate,
                          v8::DictionaryTemplate::New(isolate, {keys.data(), keys.size()}));
    }
    std::array<v8::MaybeLocal<v8::Value>, kMostProperties> fields;
    std::ranges::copy(values, fields.begin());
    return entry->second.Get(isolate)->NewInstance(isolate->GetCurrentContext(),
                                                   {fields.data(), values.size()});
  }

  Realm& realm_;
  Shapes& shapes_;
  ByteView rest_;
};

}  // namespace

js::Value read_plain(Realm& realm, ByteView payload) {
  if (payload.size() > kLargestPayload || !std::ranges::starts_with(payload, kHeader)) return {};
  return PlainReader(realm, payload.subspan(kHeader.size())).value(0);
}

}  // namespace spindle
