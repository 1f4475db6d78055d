#include "engine/plain_writer.h"

#include <v8-container.h>

#include <cstring>

#include "engine/plain_format.h"

namespace spindle {
namespace {

using namespace plain;
using v8::internal::Address;
using v8::internal::Internals;

constexpr size_t kMostShapes = 16;
constexpr size_t kMostObjects = 16;
constexpr uint32_t kMostProperties = 32;
// Learning a shape costs several messages' worth, so data that never repeats must not do it often.
constexpr unsigned kMissesForEachLesson = 32;

// An object begins with its hidden class, its outside properties and its elements.
static_assert(Internals::kJSObjectHeaderSize == 3 * v8::internal::kApiTaggedSize);
enum class Word : uint8_t { kHiddenClass, kProperties, kElements };

// Good for comparing until the next allocation.
Address word_of(v8::Local<v8::Object> object, Word word) {
  return Internals::ReadTaggedPointerField(v8::internal::ValueHelper::ValueAsAddress(*object),
                                           std::to_underlying(word) * v8::internal::kApiTaggedSize);
}

// Objects that keep everything inside themselves, and share a hidden class, have the same prototype
// and the same keys, in the same order and of the same kinds.
struct Shape {
  v8::Global<v8::Object> exemplar;  // No script can reach it, so it stays as it is.
  std::vector<v8::Global<v8::String>> keys;
  std::vector<std::string> written_keys;
};

class Shapes {
 public:
  explicit Shapes(Realm& realm)
      : realm_(realm), blank_(realm.isolate(), v8::Object::New(realm.isolate())) {}

  const Shape* find(v8::Local<v8::Object> object) {
    v8::Isolate* isolate = realm_.isolate();
    const Address nothing = word_of(blank_.Get(isolate), Word::kElements);
    if (word_of(object, Word::kProperties) != nothing ||
        word_of(object, Word::kElements) != nothing)
      return nullptr;
    for (const Shape& shape : known_) {
      if (word_of(shape.exemplar.Get(isolate), Word::kHiddenClass) ==
          word_of(object, Word::kHiddenClass))
        return &shape;
    }
    if (++misses_ % kMissesForEachLesson == 0) learn(object);
    return nullptr;
  }

 private:
  void learn(v8::Local<v8::Object> object) {
    v8::Isolate* isolate = realm_.isolate();
    const v8::Local<v8::Context> context = realm_.context();
    const Address address = v8::internal::ValueHelper::ValueAsAddress(*object);
    v8::Local<v8::Array> keys;
    if (Internals::GetInstanceType(address) != Internals::kJSObjectType ||
        object->GetPrototypeV2() != blank_.Get(isolate)->GetPrototypeV2() ||
        !object->GetOwnPropertyNames(context, v8::ALL_PROPERTIES).ToLocal(&keys) ||
        keys->Length() > kMostProperties) {
      return;
    }
    const v8::Local<v8::Object> exemplar = object->Clone(isolate);
    Shape shape{.exemplar = v8::Global<v8::Object>(isolate, exemplar)};
    for (uint32_t index = 0; index < keys->Length(); ++index) {
      const js::Value name = js::element_of(realm_, keys, static_cast<int>(index));
      if (name.IsEmpty() || !name->IsString()) return;
      const v8::Local<v8::String> key = name.As<v8::String>();
      const std::string text = js::to_utf8(realm_, key);
      js::Value member;
      if (text.size() != static_cast<size_t>(key->Length()) || text.size() > INT8_MAX ||
          object->HasRealNamedCallbackProperty(context, key).FromMaybe(true) ||
          object->GetPropertyAttributes(context, key).FromMaybe(v8::DontEnum) != v8::None ||
          !object->Get(context, key).ToLocal(&member)) {
        return;
      }
      // The exemplar must keep nothing of the script's alive.
      if (!member->IsNumber() && exemplar->CreateDataProperty(context, key, key).IsNothing())
        return;
      shape.keys.emplace_back(isolate, key);
      shape.written_keys.push_back(std::string{kOneByteString, static_cast<char>(text.size())} +
                                   text);
    }
    if (known_.size() == kMostShapes) known_.erase(known_.begin());
    known_.push_back(std::move(shape));
  }

  Realm& realm_;
  v8::Global<v8::Object> blank_;
  std::vector<Shape> known_;
  unsigned misses_ = 0;
};

class PlainWriter {
 public:
  explicit PlainWriter(Realm& realm) : realm_(realm) { put(kHeader.data(), kHeader.size()); }

  ByteView written() const { return {room_.data(), size_}; }

  bool value(js::Value value) {
    if (value->IsString()) return string(value.As<v8::String>());
    if (value->IsInt32()) {
      const int32_t number = value.As<v8::Int32>()->Value();
      return tag(kInt32) &&
             varint(static_cast<uint32_t>(number) << 1 ^ static_cast<uint32_t>(number >> 31));
    }
    if (value->IsObject()) return object(value.As<v8::Object>());
    if (value->IsNumber()) {
      const double number = value.As<v8::Number>()->Value();
      return tag(kDouble) && put(&number, sizeof number);
    }
    if (value->IsBoolean()) return tag(value->IsTrue() ? kTrue : kFalse);
    return value->IsNullOrUndefined() && tag(value->IsNull() ? kNull : kUndefined);
  }

 private:
  bool put(const void* bytes, size_t count) {
    if (count > room_.size() - size_) return false;
    std::memcpy(room_.data() + std::exchange(size_, size_ + count), bytes, count);
    return true;
  }

  bool tag(uint8_t byte) { return put(&byte, 1); }

  bool varint(uint32_t number) {
    for (; number >= 0x80; number >>= 7) {
      if (!tag(static_cast<uint8_t>(number | 0x80))) return false;
    }
    return tag(static_cast<uint8_t>(number));
  }

  bool string(v8::Local<v8::String> text) {
    if (static_cast<size_t>(text->Length()) > room_.size()) return false;
    const v8::String::ValueView view(realm_.isolate(), text);
    return view.is_one_byte() && tag(kOneByteString) && varint(view.length()) &&
           put(view.data8(), view.length());
  }

  // One that is met twice needs a reference, which is left to V8.
  bool object(v8::Local<v8::Object> object) {
    if (seen_count_ == seen_.size() ||
        std::ranges::contains(std::span(seen_).first(seen_count_), object))
      return false;
    seen_[seen_count_++] = object;
    // Only a miss changes the shapes, and nothing goes on after one.
    const Shape* shape = realm_.state<Shapes>().find(object);
    if (shape == nullptr || !tag(kBeginObject)) return false;
    for (size_t index = 0; index < shape->keys.size(); ++index) {
      const std::string& key = shape->written_keys[index];
      js::Value member;
      if (!put(key.data(), key.size()) ||
          !object->Get(realm_.context(), shape->keys[index].Get(realm_.isolate()))
               .ToLocal(&member) ||
          !value(member)) {
        return false;
      }
    }
    return tag(kEndObject) && varint(shape->keys.size());
  }

  Realm& realm_;
  std::array<v8::Local<v8::Object>, kMostObjects> seen_;
  size_t seen_count_ = 0;
  std::array<uint8_t, kLargestPayload> room_;
  size_t size_ = 0;
};

}  // namespace

bool write_plain(Realm& realm, js::Value value, Message& into) {
  PlainWriter writer(realm);
  if (!writer.value(value)) return false;
  const ByteView bytes = writer.written();
  if (bytes.size() <= Message::kInlineBytes) {
    into.set_payload(bytes);
    return true;
  }
  const auto memory = std::make_shared_for_overwrite<uint8_t[]>(bytes.size());
  std::ranges::copy(bytes, memory.get());
  into.set_payload({memory, memory.get()}, bytes.size());
  return true;
}

}  // namespace spindle
