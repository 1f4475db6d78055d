// Node-API: making, reading and telling apart primitive values and dates.
#include <v8-date.h>

#include <climits>
#include <cmath>

#include "modules/napi/env.h"

using namespace spindle::napi;

namespace {

template <class Make>
napi_status produce(napi_env env, napi_value* result, Make make) {
  return answer(env, given(result), [&] { return give(result, Value(make(env->isolate))); });
}

template <class Unit>
v8::MaybeLocal<v8::String> make_string(v8::Isolate* isolate, const Unit* text, size_t length,
                                       v8::NewStringType type) {
  if (length == 0) return v8::String::Empty(isolate);
  if (text == nullptr || (length != NAPI_AUTO_LENGTH && length > INT_MAX)) return {};
  const auto count = static_cast<int>(length);  // V8 measures the text itself for -1.
  if constexpr (std::same_as<Unit, char>) {
    return v8::String::NewFromUtf8(isolate, text, type, count);
  } else if constexpr (std::same_as<Unit, uint8_t>) {
    return v8::String::NewFromOneByte(isolate, text, type, count);
  } else {
    return v8::String::NewFromTwoByte(isolate, reinterpret_cast<const uint16_t*>(text), type,
                                      count);
  }
}

template <class Unit>
napi_status create_string(napi_env env, const Unit* text, size_t length, napi_value* result,
                          v8::NewStringType type = v8::NewStringType::kNormal) {
  const bool is_valid =
      (text != nullptr || length == 0) && (length <= INT_MAX || length == NAPI_AUTO_LENGTH);
  return answer(env, is_valid && given(result),
                [&] { return give(result, make_string(env->isolate, text, length, type)); });
}

const uint8_t* latin1(const char* text) { return reinterpret_cast<const uint8_t*>(text); }

// The API lets a runtime copy an "external" string, if it says so and finalizes it at once.
napi_status release_copied(napi_env env, napi_status status, Finalizer finalizer, bool* copied) {
  if (status != napi_ok) return status;
  if (finalizer.function != nullptr) finalizer.function(env, finalizer.data, finalizer.hint);
  return give(copied, true);
}

// Without a buffer it gives the length. `write(string, room)` returns how much it wrote.
template <class Unit, class Measure, class Write>
napi_status read_string(napi_env env, napi_value value, Unit* buffer, size_t size, size_t* result,
                        Measure measure, Write write) {
  return answer(env, given(value), [&] {
    if (!local(value)->IsString()) return napi_string_expected;
    const v8::String& string = **local<v8::String>(value);
    if (buffer == nullptr) return given(result) ? give(result, measure(string)) : napi_invalid_arg;
    if (size == 0) return give(result, size);
    const size_t written = write(string, size - 1);
    buffer[written] = 0;
    return give(result, written);
  });
}

size_t length_of(const v8::String& string) { return string.Length(); }

template <class T, class Read>
napi_status read_number(napi_env env, napi_value value, T* result, Read read) {
  return answer(env, given(value, result), [&] {
    if (!local(value)->IsNumber()) return napi_number_expected;
    return give(result, read(local<v8::Number>(value)->Value()));
  });
}

// ECMAScript's ToUint32.
uint32_t low_bits(double number) {
  if (std::abs(number) < 0x1p63) return static_cast<uint32_t>(static_cast<int64_t>(number));
  return std::isfinite(number) ? low_bits(std::fmod(number, 0x1p32)) : 0;
}

template <class T>
napi_status read_bigint(napi_env env, napi_value value, T* result, bool* lossless,
                        T (v8::BigInt::*read)(bool*) const) {
  return answer(env, given(value, result, lossless), [&] {
    if (!local(value)->IsBigInt()) return napi_bigint_expected;
    return give(result, ((*local<v8::BigInt>(value))->*read)(lossless));
  });
}

template <class T>
napi_status coerce(napi_env env, napi_value value, napi_value* result, napi_status failure,
                   v8::MaybeLocal<T> (v8::Value::*convert)(v8::Local<v8::Context>) const) {
  return attempt(env, given(value, result), [&] {
    return give(result, ((*local(value))->*convert)(env->context())) == napi_ok ? napi_ok : failure;
  });
}

napi_valuetype type_of(Value value) {
  if (value->IsString()) return napi_string;
  if (value->IsUndefined()) return napi_undefined;
  if (value->IsNull()) return napi_null;
  if (value->IsNumber()) return napi_number;
  if (value->IsFunction()) return napi_function;
  if (value->IsExternal()) return napi_external;
  if (value->IsObject()) return napi_object;
  if (value->IsBoolean()) return napi_boolean;
  return value->IsSymbol() ? napi_symbol : napi_bigint;
}

template <bool (v8::Value::*Test)() const>
napi_status test(napi_env env, napi_value value, bool* result) {
  return answer(env, given(value, result),
                [&] { return give(result, ((*local(value))->*Test)()); });
}

}  // namespace

v8::MaybeLocal<v8::String> spindle::napi::make_key(const Env& env, const char* text,
                                                   size_t length) {
  return make_string(env.isolate, text, length, v8::NewStringType::kInternalized);
}

napi_status napi_get_undefined(napi_env env, napi_value* result) {
  return produce(env, result, v8::Undefined);
}

napi_status napi_get_null(napi_env env, napi_value* result) {
  return produce(env, result, v8::Null);
}

napi_status napi_get_global(napi_env env, napi_value* result) {
  return produce(env, result, [&](v8::Isolate*) { return env->context()->Global(); });
}

napi_status napi_get_boolean(napi_env env, bool value, napi_value* result) {
  return produce(env, result, [&](v8::Isolate* in) { return v8::Boolean::New(in, value); });
}

napi_status napi_create_object(napi_env env, napi_value* result) {
  return produce(env, result, [](v8::Isolate* in) { return v8::Object::New(in); });
}

napi_status napi_create_array(napi_env env, napi_value* result) {
  return napi_create_array_with_length(env, 0, result);
}

napi_status napi_create_array_with_length(napi_env env, size_t length, napi_value* result) {
  return produce(env, result,
                 [&](v8::Isolate* in) { return v8::Array::New(in, static_cast<int>(length)); });
}

napi_status napi_create_double(napi_env env, double value, napi_value* result) {
  return produce(env, result, [&](v8::Isolate* in) { return v8::Number::New(in, value); });
}

napi_status napi_create_int32(napi_env env, int32_t value, napi_value* result) {
  return produce(env, result, [&](v8::Isolate* in) { return v8::Integer::New(in, value); });
}

napi_status napi_create_uint32(napi_env env, uint32_t value, napi_value* result) {
  return produce(env, result,
                 [&](v8::Isolate* in) { return v8::Integer::NewFromUnsigned(in, value); });
}

napi_status napi_create_int64(napi_env env, int64_t value, napi_value* result) {
  return napi_create_double(env, static_cast<double>(value), result);
}

napi_status napi_create_bigint_int64(napi_env env, int64_t value, napi_value* result) {
  return produce(env, result, [&](v8::Isolate* in) { return v8::BigInt::New(in, value); });
}

napi_status napi_create_bigint_uint64(napi_env env, uint64_t value, napi_value* result) {
  return produce(env, result,
                 [&](v8::Isolate* in) { return v8::BigInt::NewFromUnsigned(in, value); });
}

napi_status napi_create_bigint_words(napi_env env, int sign_bit, size_t word_count,
                                     const uint64_t* words, napi_value* result) {
  return attempt(env, given(words, result) && word_count <= INT_MAX, [&] {
    return give(result, v8::BigInt::NewFromWords(env->context(), sign_bit,
                                                 static_cast<int>(word_count), words));
  });
}

napi_status napi_create_string_latin1(napi_env env, const char* str, size_t length,
                                      napi_value* result) {
  return create_string(env, latin1(str), length, result);
}

napi_status napi_create_string_utf8(napi_env env, const char* str, size_t length,
                                    napi_value* result) {
  return create_string(env, str, length, result);
}

napi_status napi_create_string_utf16(napi_env env, const char16_t* str, size_t length,
                                     napi_value* result) {
  return create_string(env, str, length, result);
}

napi_status node_api_create_property_key_latin1(napi_env env, const char* str, size_t length,
                                                napi_value* result) {
  return create_string(env, latin1(str), length, result, v8::NewStringType::kInternalized);
}

napi_status node_api_create_property_key_utf8(napi_env env, const char* str, size_t length,
                                              napi_value* result) {
  return create_string(env, str, length, result, v8::NewStringType::kInternalized);
}

napi_status node_api_create_property_key_utf16(napi_env env, const char16_t* str, size_t length,
                                               napi_value* result) {
  return create_string(env, str, length, result, v8::NewStringType::kInternalized);
}

napi_status node_api_create_external_string_latin1(napi_env env, char* str, size_t length,
                                                   napi_finalize finalize_callback,
                                                   void* finalize_hint, napi_value* result,
                                                   bool* copied) {
  return release_copied(env, create_string(env, latin1(str), length, result),
                        {finalize_callback, str, finalize_hint}, copied);
}

napi_status node_api_create_external_string_utf16(napi_env env, char16_t* str, size_t length,
                                                  napi_finalize finalize_callback,
                                                  void* finalize_hint, napi_value* result,
                                                  bool* copied) {
  return release_copied(env, create_string(env, str, length, result),
                        {finalize_callback, str, finalize_hint}, copied);
}

napi_status napi_create_symbol(napi_env env, napi_value description, napi_value* result) {
  return answer(env, given(result), [&] {
    if (given(description) && !local(description)->IsString()) return napi_string_expected;
    return give(result, v8::Symbol::New(env->isolate, local<v8::String>(description)));
  });
}

napi_status node_api_symbol_for(napi_env env, const char* utf8description, size_t length,
                                napi_value* result) {
  return answer(env, given(result), [&] {
    v8::Local<v8::String> key;
    if (!make_key(*env, utf8description, length).ToLocal(&key)) return napi_invalid_arg;
    return give(result, v8::Symbol::For(env->isolate, key));
  });
}

napi_status napi_create_date(napi_env env, double time, napi_value* result) {
  return attempt(env, given(result),
                 [&] { return give(result, v8::Date::New(env->context(), time)); });
}

napi_status napi_get_date_value(napi_env env, napi_value value, double* result) {
  return attempt(env, given(value, result), [&] {
    if (!local(value)->IsDate()) return napi_date_expected;
    return give(result, local<v8::Date>(value)->ValueOf());
  });
}

napi_status napi_get_value_double(napi_env env, napi_value value, double* result) {
  return read_number(env, value, result, std::identity());
}

napi_status napi_get_value_int32(napi_env env, napi_value value, int32_t* result) {
  return read_number(env, value, result, low_bits);
}

napi_status napi_get_value_uint32(napi_env env, napi_value value, uint32_t* result) {
  return read_number(env, value, result, low_bits);
}

napi_status napi_get_value_int64(napi_env env, napi_value value, int64_t* result) {
  return read_number(env, value, result, [](double number) -> int64_t {
    if (std::abs(number) < 0x1p63) return static_cast<int64_t>(number);
    if (!std::isfinite(number)) return 0;
    return number < 0 ? INT64_MIN : INT64_MAX;
  });
}

napi_status napi_get_value_bool(napi_env env, napi_value value, bool* result) {
  return answer(env, given(value, result), [&] {
    return local(value)->IsBoolean() ? give(result, local(value)->IsTrue()) : napi_boolean_expected;
  });
}

napi_status napi_get_value_bigint_int64(napi_env env, napi_value value, int64_t* result,
                                        bool* lossless) {
  return read_bigint(env, value, result, lossless, &v8::BigInt::Int64Value);
}

napi_status napi_get_value_bigint_uint64(napi_env env, napi_value value, uint64_t* result,
                                         bool* lossless) {
  return read_bigint(env, value, result, lossless, &v8::BigInt::Uint64Value);
}

napi_status napi_get_value_bigint_words(napi_env env, napi_value value, int* sign_bit,
                                        size_t* word_count, uint64_t* words) {
  return answer(env, given(value, word_count), [&] {
    if (!local(value)->IsBigInt()) return napi_bigint_expected;
    if (given(sign_bit) != given(words)) return napi_invalid_arg;
    const auto number = local<v8::BigInt>(value);
    if (given(words)) {
      auto room = static_cast<int>(std::min<size_t>(*word_count, INT_MAX));
      number->ToWordsArray(sign_bit, &room, words);
    }
    return give(word_count, number->WordCount());
  });
}

napi_status napi_get_value_string_latin1(napi_env env, napi_value value, char* buf, size_t bufsize,
                                         size_t* result) {
  const auto write = [&](const v8::String& string, size_t room) {
    const size_t count = std::min(room, length_of(string));
    string.WriteOneByteV2(env->isolate, 0, count, reinterpret_cast<uint8_t*>(buf));
    return count;
  };
  return read_string(env, value, buf, bufsize, result, length_of, write);
}

napi_status napi_get_value_string_utf8(napi_env env, napi_value value, char* buf, size_t bufsize,
                                       size_t* result) {
  const auto measure = [&](const v8::String& string) { return string.Utf8LengthV2(env->isolate); };
  const auto write = [&](const v8::String& string, size_t room) {
    return string.WriteUtf8V2(env->isolate, buf, room, v8::String::WriteFlags::kReplaceInvalidUtf8);
  };
  return read_string(env, value, buf, bufsize, result, measure, write);
}

napi_status napi_get_value_string_utf16(napi_env env, napi_value value, char16_t* buf,
                                        size_t bufsize, size_t* result) {
  const auto write = [&](const v8::String& string, size_t room) {
    const size_t count = std::min(room, length_of(string));
    string.WriteV2(env->isolate, 0, count, reinterpret_cast<uint16_t*>(buf));
    return count;
  };
  return read_string(env, value, buf, bufsize, result, length_of, write);
}

napi_status napi_coerce_to_bool(napi_env env, napi_value value, napi_value* result) {
  return attempt(env, given(value, result),
                 [&] { return give(result, local(value)->ToBoolean(env->isolate)); });
}

napi_status napi_coerce_to_number(napi_env env, napi_value value, napi_value* result) {
  return coerce(env, value, result, napi_number_expected, &v8::Value::ToNumber);
}

napi_status napi_coerce_to_object(napi_env env, napi_value value, napi_value* result) {
  return coerce(env, value, result, napi_object_expected, &v8::Value::ToObject);
}

napi_status napi_coerce_to_string(napi_env env, napi_value value, napi_value* result) {
  return coerce(env, value, result, napi_string_expected, &v8::Value::ToString);
}

napi_status napi_typeof(napi_env env, napi_value value, napi_valuetype* result) {
  return answer(env, given(value, result), [&] { return give(result, type_of(local(value))); });
}

napi_status napi_strict_equals(napi_env env, napi_value lhs, napi_value rhs, bool* result) {
  return answer(env, given(lhs, rhs, result),
                [&] { return give(result, local(lhs)->StrictEquals(local(rhs))); });
}

napi_status napi_is_array(napi_env env, napi_value value, bool* result) {
  return test<&v8::Value::IsArray>(env, value, result);
}

napi_status napi_is_error(napi_env env, napi_value value, bool* result) {
  return test<&v8::Value::IsNativeError>(env, value, result);
}

napi_status napi_is_date(napi_env env, napi_value value, bool* result) {
  return test<&v8::Value::IsDate>(env, value, result);
}

napi_status napi_is_promise(napi_env env, napi_value value, bool* result) {
  return test<&v8::Value::IsPromise>(env, value, result);
}

napi_status napi_is_arraybuffer(napi_env env, napi_value value, bool* result) {
  return test<&v8::Value::IsArrayBuffer>(env, value, result);
}

napi_status node_api_is_sharedarraybuffer(napi_env env, napi_value value, bool* result) {
  return test<&v8::Value::IsSharedArrayBuffer>(env, value, result);
}

napi_status napi_is_typedarray(napi_env env, napi_value value, bool* result) {
  return test<&v8::Value::IsTypedArray>(env, value, result);
}

napi_status napi_is_dataview(napi_env env, napi_value value, bool* result) {
  return test<&v8::Value::IsDataView>(env, value, result);
}

napi_status napi_is_buffer(napi_env env, napi_value value, bool* result) {
  return test<&v8::Value::IsArrayBufferView>(env, value, result);
}
