#include "engine/convert.h"

#include <cstring>

#include "engine/ballast.h"

namespace spindle::js {
namespace {

constexpr Export kFromNative{"#internal/system_errors", "fromNative"};
constexpr Export kBufferOver{"#buffer/raw", "bufferOver"};

Value string_too_long(Realm& realm) {
  throw_error(realm, Error::plain("ERR_STRING_TOO_LONG",
                                  "Cannot create a string longer than 0x1fffffe8 characters"));
  return {};
}

}  // namespace

v8::Local<v8::String> name(Realm& realm, std::string_view text) {
  return v8::String::NewFromUtf8(realm.isolate(), text.data(), v8::NewStringType::kInternalized,
                                 static_cast<int>(text.size()))
      .FromMaybe(v8::String::Empty(realm.isolate()));
}

std::string to_utf8(Realm& realm, v8::Local<v8::String> text) {
  std::string out;
  out.resize_and_overwrite(text->Utf8LengthV2(realm.isolate()), [&](char* data, size_t size) {
    return text->WriteUtf8V2(realm.isolate(), data, size,
                             v8::String::WriteFlags::kReplaceInvalidUtf8);
  });
  return out;
}

std::optional<ByteSpan> bytes_of(Value value) {
  if (value->IsArrayBufferView()) {
    const auto view = value.As<v8::ArrayBufferView>();
    const size_t size = view->ByteLength();
    if (size == 0) return ByteSpan();
    if (!view->HasBuffer()) view->Buffer();  // Moves a small array off the heap, where it can move.
    const v8::MemorySpan<uint8_t> contents = view->GetContents({});
    return ByteSpan(contents.data(), size);
  }
  const auto whole = [](auto buffer) {
    return ByteSpan(static_cast<uint8_t*>(buffer->Data()), buffer->ByteLength());
  };
  if (value->IsArrayBuffer()) return whole(value.As<v8::ArrayBuffer>());
  if (value->IsSharedArrayBuffer()) return whole(value.As<v8::SharedArrayBuffer>());
  return std::nullopt;
}

Value make_buffer(Realm& realm, v8::Local<v8::ArrayBuffer> memory) {
  Value argument = memory;
  return realm.call(kBufferOver, {&argument, 1}).FromMaybe(Value());
}

void throw_error(Realm& realm, const Error& error) {
  const Value exception = to_js(realm, error);
  if (!exception.IsEmpty()) realm.isolate()->ThrowException(exception);
}

Value Convert<std::string_view>::write(Realm& realm, std::string_view text) {
  v8::Local<v8::String> string;
  if (text.size() > v8::String::kMaxLength ||
      !v8::String::NewFromUtf8(realm.isolate(), text.data(), v8::NewStringType::kNormal,
                               static_cast<int>(text.size()))
           .ToLocal(&string)) {
    return string_too_long(realm);
  }
  return string;
}

bool Convert<std::string>::read(Realm& realm, Value value, std::string& out) {
  if (value->IsString()) {
    out = to_utf8(realm, value.As<v8::String>());
    return true;
  }
  const std::optional<ByteSpan> bytes = bytes_of(value);
  if (bytes) out = as_text(*bytes);
  return bytes.has_value();
}

Value Convert<Latin1>::write(Realm& realm, Latin1 text) {
  v8::Local<v8::String> string;
  if (text.text.size() > v8::String::kMaxLength ||
      !v8::String::NewFromOneByte(realm.isolate(), as_bytes(text.text).data(),
                                  v8::NewStringType::kNormal, static_cast<int>(text.text.size()))
           .ToLocal(&string)) {
    return string_too_long(realm);
  }
  return string;
}

Value Convert<ByteView>::write(Realm& realm, ByteView bytes) {
  return to_js(realm, Bytes::copy_of(bytes));
}

bool Convert<Bytes>::read(Realm& /*realm*/, Value value, Bytes& out) {
  const std::optional<ByteSpan> bytes = bytes_of(value);
  if (!bytes) return false;
  Result<Bytes> copy = Bytes::copy_of(*bytes);
  if (copy) out = std::move(*copy);
  return copy.has_value();
}

Value Convert<Bytes>::write(Realm& realm, Bytes bytes) {
  const size_t size = bytes.size();
  if (size == 0) return make_buffer(realm, v8::ArrayBuffer::New(realm.isolate(), 0));
  add_ballast(realm.isolate(), size);
  const auto free_memory = [](void* data, size_t /*size*/, void* /*hint*/) { std::free(data); };
  auto store = v8::ArrayBuffer::NewBackingStore(bytes.release(), size, free_memory, nullptr);
  return make_buffer(realm, v8::ArrayBuffer::New(realm.isolate(), std::move(store)));
}

bool Convert<SharedBytes>::read(Realm& /*realm*/, Value value, SharedBytes& out) {
  const std::optional<ByteSpan> bytes = bytes_of(value);
  if (!bytes) return false;
  const Value buffer =
      value->IsArrayBufferView() ? Value(value.As<v8::ArrayBufferView>()->Buffer()) : value;
  std::shared_ptr<v8::BackingStore> store =
      buffer->IsArrayBuffer() ? buffer.As<v8::ArrayBuffer>()->GetBackingStore()
                              : buffer.As<v8::SharedArrayBuffer>()->GetBackingStore();
  if (store->IsResizableByUserJavaScript() && !store->IsShared()) return false;
  out = SharedBytes(std::move(store), *bytes);
  return true;
}

Value Convert<Error>::write(Realm& realm, const Error& error) {
  if (error.kind() == Error::Kind::kThrown) return {};
  std::array arguments{to_js(realm, error.kind()),    to_js(realm, error.message()),
                       to_js(realm, error.code()),    to_js(realm, error.number()),
                       to_js(realm, error.syscall()), to_js(realm, error.properties())};
  if (std::ranges::any_of(arguments, &Value::IsEmpty)) return {};
  return realm.call(kFromNative, arguments).FromMaybe(Value());
}

Value make_array(Realm& realm, std::span<Value> elements) {
  if (std::ranges::any_of(elements, &Value::IsEmpty)) return {};
  return v8::Array::New(realm.isolate(), elements.data(), elements.size());
}

Value make_object(Realm& realm, std::span<const char* const> keys, std::span<const Value> values) {
  const v8::Local<v8::Object> object = v8::Object::New(realm.isolate());
  for (size_t index = 0; index < keys.size(); ++index) {
    if (values[index].IsEmpty()) return {};
    if (values[index]->IsUndefined()) continue;
    if (object->CreateDataProperty(realm.context(), name(realm, keys[index]), values[index])
            .IsNothing()) {
      return {};
    }
  }
  return object;
}

Value element_of(Realm& realm, Value array, uint32_t index) {
  return array.As<v8::Object>()->Get(realm.context(), index).FromMaybe(Value());
}

Value property_of(Realm& realm, Value object, const char* key) {
  return object.As<v8::Object>()->Get(realm.context(), name(realm, key)).FromMaybe(Value());
}

}  // namespace spindle::js
