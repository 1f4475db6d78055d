#pragma once

#include <v8-array-buffer.h>
#include <v8-container.h>
#include <v8-primitive.h>
#include <v8-typed-array.h>

#include <algorithm>
#include <array>
#include <concepts>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <variant>
#include <vector>

#include "base/bytes.h"
#include "engine/realm.h"
#include "engine/type_info.h"

// How C++ values cross into and out of JavaScript. `Convert<T>` has `kType`, and one or both of
//   static bool read(Realm&, Value, T& out);   false if the value is of another type; never coerces
//   static Value write(Realm&, T);             empty if it threw
namespace spindle::js {

using Value = v8::Local<v8::Value>;

template <class T>
struct Convert;

template <class T>
Value to_js(Realm& realm, T&& value) {
  return Convert<std::remove_cvref_t<T>>::write(realm, std::forward<T>(value));
}

template <class T>
bool from_js(Realm& realm, Value value, T& out) {
  return Convert<T>::read(realm, value, out);
}

// An internalised string, for a property key. It must be short.
v8::Local<v8::String> name(Realm& realm, std::string_view text);
// Lone surrogates become U+FFFD.
std::string to_utf8(Realm& realm, v8::Local<v8::String> text);
// The memory behind an ArrayBuffer, a SharedArrayBuffer or a view, until JavaScript next runs.
std::optional<ByteSpan> bytes_of(Value value);
// A Buffer over the whole of `memory`.
Value make_buffer(Realm& realm, v8::Local<v8::ArrayBuffer> memory);
void throw_error(Realm& realm, const Error& error);

// One character for each byte.
struct Latin1 {
  std::string_view text;
};

template <size_t N>
struct Literal {
  // NOLINTNEXTLINE(google-explicit-constructor)
  constexpr Literal(const char (&from)[N]) { std::copy_n(from, N, text); }
  char text[N]{};
};

// Any value, unchecked, that the declarations call by the given TypeScript type.
template <Literal TypeScript>
struct Typed {
  Value value;
};

// A struct crosses as a plain object once its fields are listed:
//   template <> constexpr auto js::kFields<Size> = std::tuple{js::field("rows", &Size::rows)};
template <class T>
inline constexpr std::nullptr_t kFields = nullptr;

template <class T, class F>
struct Field {
  using Type = F;
  const char* name;
  F T::* member;
};

template <class T, class F>
constexpr Field<T, F> field(const char* name, F T::* member) {
  return {name, member};
}

template <class... T>
inline constexpr std::array<const TypeInfo*, sizeof...(T)> kTypesOf{
    &Convert<std::remove_cvref_t<T>>::kType...};

template <>
struct Convert<void> {
  static constexpr TypeInfo kType{.name = "void"};
};

template <>
struct Convert<std::monostate> {
  static constexpr TypeInfo kType{.name = "undefined"};
  static bool read(Realm& /*realm*/, Value value, std::monostate& /*out*/) {
    return value->IsUndefined();
  }
  static Value write(Realm& realm, std::monostate /*none*/) {
    return v8::Undefined(realm.isolate());
  }
};

template <>
struct Convert<bool> {
  static constexpr TypeInfo kType{.name = "boolean"};
  static bool read(Realm& /*realm*/, Value value, bool& out) {
    out = value->IsTrue();
    return out || value->IsFalse();
  }
  static Value write(Realm& realm, bool value) { return v8::Boolean::New(realm.isolate(), value); }
};

// A number outside an integer type's range is refused, and a fraction is dropped.
template <class T>
  requires(std::is_arithmetic_v<T> && !std::same_as<T, bool>)
struct Convert<T> {
  static constexpr TypeInfo kType{.name = "number"};
  static bool read(Realm& /*realm*/, Value value, T& out) {
    if (!value->IsNumber()) return false;
    const double number = value.As<v8::Number>()->Value();
    if constexpr (std::integral<T>) {
      constexpr auto kLeast = static_cast<double>(std::numeric_limits<T>::min());
      constexpr double kBeyond = static_cast<double>(std::numeric_limits<T>::max()) + 1;
      if (!(number >= kLeast && number < kBeyond)) return false;
    }
    out = static_cast<T>(number);
    return true;
  }
  static Value write(Realm& realm, T value) {
    return v8::Number::New(realm.isolate(), static_cast<double>(value));
  }
};

// An enum crosses as its number, which is not checked against the enumerators.
template <class T>
  requires std::is_enum_v<T>
struct Convert<T> {
  static constexpr TypeInfo kType{.name = "number"};
  static bool read(Realm& realm, Value value, T& out) {
    std::underlying_type_t<T> number{};
    const bool valid = from_js(realm, value, number);
    out = static_cast<T>(number);
    return valid;
  }
  static Value write(Realm& realm, T value) { return to_js(realm, std::to_underlying(value)); }
};

// Text is UTF-8. A script may pass raw bytes instead.
template <>
struct Convert<std::string_view> {
  static constexpr TypeInfo kType{.name = "string", .input_name = "(string | ArrayBufferView)"};
  static Value write(Realm& realm, std::string_view text);
};

template <>
struct Convert<std::string> : Convert<std::string_view> {
  static bool read(Realm& realm, Value value, std::string& out);
};

template <>
struct Convert<const char*> : Convert<std::string_view> {};

template <>
struct Convert<Latin1> {
  static constexpr TypeInfo kType{.name = "string"};
  static Value write(Realm& realm, Latin1 text);
};

// Borrowed until JavaScript next runs; written as a new Buffer.
template <>
struct Convert<ByteView> {
  static constexpr TypeInfo kType{.name = "Buffer",
                                  .input_name = "(ArrayBufferView | ArrayBufferLike)"};
  template <class Byte>
  static bool read(Realm& /*realm*/, Value value, std::span<Byte>& out) {
    const std::optional<ByteSpan> bytes = bytes_of(value);
    if (bytes) out = *bytes;
    return bytes.has_value();
  }
  static Value write(Realm& realm, ByteView bytes);
};

template <>
struct Convert<ByteSpan> : Convert<ByteView> {};

// Read as a copy; written as a Buffer that takes the memory over.
template <>
struct Convert<Bytes> {
  static constexpr const TypeInfo& kType = Convert<ByteView>::kType;
  static bool read(Realm& realm, Value value, Bytes& out);
  static Value write(Realm& realm, Bytes bytes);
};

// The script's own memory, kept allocated for another thread. A resizable buffer could shrink under
// that thread, so it is refused.
template <>
struct Convert<SharedBytes> {
  static constexpr const TypeInfo& kType = Convert<ByteView>::kType;
  static bool read(Realm& realm, Value value, SharedBytes& out);
};

template <>
struct Convert<Error> {
  static constexpr TypeInfo kType{.name = "NativeError"};
  static Value write(Realm& realm, const Error& error);
};

// A failure is thrown.
template <class T>
struct Convert<Result<T>> {
  static constexpr const TypeInfo& kType = Convert<T>::kType;
  static Value write(Realm& realm, Result<T> result) {
    if (!result) [[unlikely]] {
      throw_error(realm, result.error());
      return {};
    }
    if constexpr (std::is_void_v<T>) {
      return v8::Undefined(realm.isolate());
    } else {
      return to_js(realm, std::move(*result));
    }
  }
};

template <class T, Literal TypeScript, bool (v8::Value::*Test)() const>
struct ConvertHandle {
  static constexpr TypeInfo kType{.name = TypeScript.text};
  static bool read(Realm& /*realm*/, Value value, v8::Local<T>& out) {
    if (Test != nullptr && !((*value)->*Test)()) return false;
    out = value.As<T>();
    return true;
  }
  static Value write(Realm& /*realm*/, v8::Local<T> value) { return value; }
};

template <>
struct Convert<Value> : ConvertHandle<v8::Value, "unknown", nullptr> {};
template <>
struct Convert<v8::Local<v8::String>> : ConvertHandle<v8::String, "string", &v8::Value::IsString> {
};
template <>
struct Convert<v8::Local<v8::BigInt>> : ConvertHandle<v8::BigInt, "bigint", &v8::Value::IsBigInt> {
};
template <>
struct Convert<v8::Local<v8::Object>> : ConvertHandle<v8::Object, "object", &v8::Value::IsObject> {
};
template <>
struct Convert<v8::Local<v8::Array>>
    : ConvertHandle<v8::Array, "Array<unknown>", &v8::Value::IsArray> {};
template <>
struct Convert<v8::Local<v8::Function>>
    : ConvertHandle<v8::Function, "((...args: never[]) => unknown)", &v8::Value::IsFunction> {};
template <>
struct Convert<v8::Local<v8::Promise>>
    : ConvertHandle<v8::Promise, "Promise<unknown>", &v8::Value::IsPromise> {};
template <>
struct Convert<v8::Local<v8::ArrayBuffer>>
    : ConvertHandle<v8::ArrayBuffer, "ArrayBuffer", &v8::Value::IsArrayBuffer> {};
template <>
struct Convert<v8::Local<v8::ArrayBufferView>>
    : ConvertHandle<v8::ArrayBufferView, "ArrayBufferView", &v8::Value::IsArrayBufferView> {};

template <class T>
struct Convert<v8::MaybeLocal<T>> {
  static constexpr const TypeInfo& kType = Convert<v8::Local<T>>::kType;
  static Value write(Realm& /*realm*/, v8::MaybeLocal<T> value) {
    return value.FromMaybe(v8::Local<T>());
  }
};

template <Literal TypeScript>
struct Convert<Typed<TypeScript>> {
  static constexpr TypeInfo kType{.name = TypeScript.text};
  static bool read(Realm& /*realm*/, Value value, Typed<TypeScript>& out) {
    out.value = value;
    return true;
  }
  static Value write(Realm& /*realm*/, Typed<TypeScript> typed) { return typed.value; }
};

// Read from null too.
template <class T>
struct Convert<std::optional<T>> {
  static constexpr TypeInfo kType{.shape = TypeInfo::Shape::kOptional, .parts = kTypesOf<T>};
  static bool read(Realm& realm, Value value, std::optional<T>& out) {
    return value->IsNullOrUndefined() || from_js(realm, value, out.emplace());
  }
  static Value write(Realm& realm, std::optional<T> value) {
    return value ? to_js(realm, std::move(*value)) : Value(v8::Undefined(realm.isolate()));
  }
};

// Read as the first alternative that fits.
template <class... T>
struct Convert<std::variant<T...>> {
  static constexpr TypeInfo kType{.shape = TypeInfo::Shape::kUnion, .parts = kTypesOf<T...>};
  static bool read(Realm& realm, Value value, std::variant<T...>& out) {
    return (from_js(realm, value, out.template emplace<T>()) || ...);
  }
  static Value write(Realm& realm, std::variant<T...> value) {
    return std::visit([&](auto& held) { return to_js(realm, std::move(held)); }, value);
  }
};

// These are empty if any element is. An array that is read must not run JavaScript that matters.
Value make_array(Realm& realm, std::span<Value> elements);
Value make_object(Realm& realm, std::span<const char* const> keys, std::span<const Value> values);
Value element_of(Realm& realm, Value array, uint32_t index);
Value property_of(Realm& realm, Value object, const char* key);

template <class T>
struct Convert<std::vector<T>> {
  static constexpr TypeInfo kType{.shape = TypeInfo::Shape::kArray, .parts = kTypesOf<T>};
  static bool read(Realm& realm, Value value, std::vector<T>& out) {
    if (!value->IsArray()) return false;
    const uint32_t length = value.As<v8::Array>()->Length();
    for (uint32_t index = 0; index < length; ++index) {
      const Value element = element_of(realm, value, index);
      if (element.IsEmpty() || !from_js(realm, element, out.emplace_back())) return false;
    }
    return true;
  }
  static Value write(Realm& realm, std::vector<T> items) {
    std::vector<Value> elements;
    elements.reserve(items.size());
    for (T& item : items) {
      if (elements.emplace_back(to_js(realm, std::move(item))).IsEmpty()) return {};
    }
    return make_array(realm, elements);
  }
};

template <class... T>
struct Convert<std::tuple<T...>> {
  static constexpr TypeInfo kType{.shape = TypeInfo::Shape::kTuple, .parts = kTypesOf<T...>};
  template <class Tuple>
  static bool read(Realm& realm, Value value, Tuple& out) {
    uint32_t index = 0;
    const auto read_next = [&](auto& part) {
      const Value element = element_of(realm, value, index++);
      return !element.IsEmpty() && from_js(realm, element, part);
    };
    return value->IsArray() &&
           std::apply([&](T&... part) { return (read_next(part) && ...); }, out);
  }
  static Value write(Realm& realm, std::tuple<T...> parts) {
    auto elements =
        std::apply([&](T&... part) { return std::array{to_js(realm, std::move(part))...}; }, parts);
    return make_array(realm, elements);
  }
};

template <class A, class B>
struct Convert<std::pair<A, B>> : Convert<std::tuple<A, B>> {};

template <class T>
  requires(!std::is_null_pointer_v<decltype(kFields<T>)>)
struct Convert<T> {
  static constexpr auto kNames =
      std::apply([](auto... field) { return std::array{field.name...}; }, kFields<T>);
  static constexpr auto kParts =
      std::apply([]<class... F>(F...) { return kTypesOf<typename F::Type...>; }, kFields<T>);
  static constexpr TypeInfo kType{
      .shape = TypeInfo::Shape::kObject, .parts = kParts, .field_names = kNames};

  static bool read(Realm& realm, Value value, T& out) {
    const auto read_field = [&](auto field) {
      const Value property = property_of(realm, value, field.name);
      return !property.IsEmpty() && from_js(realm, property, out.*field.member);
    };
    return value->IsObject() &&
           std::apply([&](auto... field) { return (read_field(field) && ...); }, kFields<T>);
  }
  static Value write(Realm& realm, T object) {
    const auto values = std::apply(
        [&](auto... field) { return std::array{to_js(realm, std::move(object.*field.member))...}; },
        kFields<T>);
    return make_object(realm, kNames, values);
  }
};

}  // namespace spindle::js
