#include "modules/sqlite/values.h"

#include <v8-typed-array.h>

namespace spindle::sqlite {
namespace {

struct Unfit {
  bool is_bigint = false;
};
using Storable = std::variant<std::monostate, double, int64_t, std::string, ByteView, Unfit>;

template <class... Cases>
struct Overloads : Cases... {
  using Cases::operator()...;
};

// Bytes are borrowed until JavaScript next runs.
Storable storable(Realm& realm, js::Value value) {
  if (value->IsNumber()) return value.As<v8::Number>()->Value();
  if (value->IsString()) return js::to_utf8(realm, value.As<v8::String>());
  if (value->IsNullOrUndefined()) return {};
  if (value->IsBoolean()) return int64_t{value->IsTrue()};
  if (value->IsBigInt()) {
    bool is_exact = false;
    const int64_t integer = value.As<v8::BigInt>()->Int64Value(&is_exact);
    return is_exact ? Storable(integer) : Unfit{.is_bigint = true};
  }
  const std::optional<ByteSpan> bytes = js::bytes_of(value);
  return bytes ? Storable(ByteView(*bytes)) : Unfit{};
}

// SQLite takes a null pointer for NULL, and not for an empty blob.
const void* start_of(ByteView bytes) {
  return bytes.empty() ? static_cast<const void*>("") : bytes.data();
}

}  // namespace

js::Value read_integer(Realm& realm, int64_t integer, bool as_bigint) {
  constexpr int64_t kLargestExact = (int64_t{1} << 53) - 1;
  if (as_bigint) return v8::BigInt::New(realm.isolate(), integer);
  if (integer >= -kLargestExact && integer <= kLargestExact) return js::to_js(realm, integer);
  js::throw_error(realm,
                  Error::range("ERR_OUT_OF_RANGE",
                               "Value is too large to be represented as a JavaScript number: " +
                                   std::to_string(integer)));
  return {};
}

js::Value read_text(Realm& realm, const char* text_or_null) {
  return text_or_null != nullptr ? js::to_js(realm, text_or_null)
                                 : js::Value(v8::Null(realm.isolate()));
}

js::Value read_bytes(Realm& realm, const void* data, size_t size) {
  const auto memory = v8::ArrayBuffer::New(realm.isolate(), size,
                                           v8::BackingStoreInitializationMode::kUninitialized);
  std::copy_n(static_cast<const uint8_t*>(data), size, static_cast<uint8_t*>(memory->Data()));
  return v8::Uint8Array::New(memory, 0, size);
}

js::Value read_value(Realm& realm, sqlite3_value* value, bool as_bigint) {
  switch (sqlite3_value_type(value)) {
    case SQLITE_INTEGER:
      return read_integer(realm, sqlite3_value_int64(value), as_bigint);
    case SQLITE_FLOAT:
      return js::to_js(realm, sqlite3_value_double(value));
    case SQLITE_TEXT: {
      // The size comes second, since fetching may convert the text.
      const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(value));
      return js::to_js(realm, std::string_view(text, sqlite3_value_bytes(value)));
    }
    case SQLITE_BLOB: {
      const void* data = sqlite3_value_blob(value);
      return read_bytes(realm, data, sqlite3_value_bytes(value));
    }
    default:
      return v8::Null(realm.isolate());
  }
}

Result<void> bind_value(Realm& realm, sqlite3_stmt* statement, int index, js::Value value) {
  const auto checked = [statement](int code) {
    return code == SQLITE_OK ? Result<void>() : failure(sqlite3_db_handle(statement));
  };
  const Overloads bind{
      [&](std::monostate) { return checked(sqlite3_bind_null(statement, index)); },
      [&](double number) { return checked(sqlite3_bind_double(statement, index, number)); },
      [&](int64_t integer) { return checked(sqlite3_bind_int64(statement, index, integer)); },
      [&](const std::string& text) {
        return checked(sqlite3_bind_text64(statement, index, text.data(), text.size(),
                                           SQLITE_TRANSIENT, SQLITE_UTF8));
      },
      [&](ByteView bytes) {
        return checked(
            sqlite3_bind_blob64(statement, index, start_of(bytes), bytes.size(), SQLITE_TRANSIENT));
      },
      [&](Unfit unfit) -> Result<void> {
        if (unfit.is_bigint)
          return fail(Error::type("ERR_INVALID_ARG_VALUE", "BigInt value is too large to bind."));
        return fail(Error::type(
            "ERR_INVALID_ARG_TYPE",
            "Provided value cannot be bound to SQLite parameter " + std::to_string(index) + "."));
      }};
  return std::visit(bind, storable(realm, value));
}

void return_value(Realm& realm, sqlite3_context* call, js::Value value) {
  const Overloads give{
      [&](std::monostate) { sqlite3_result_null(call); },
      [&](double number) { sqlite3_result_double(call, number); },
      [&](int64_t integer) { sqlite3_result_int64(call, integer); },
      [&](const std::string& text) {
        sqlite3_result_text64(call, text.data(), text.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
      },
      [&](ByteView bytes) {
        sqlite3_result_blob64(call, start_of(bytes), bytes.size(), SQLITE_TRANSIENT);
      },
      [&](Unfit unfit) {
        sqlite3_result_error(
            call,
            unfit.is_bigint ? "BigInt value is too large for SQLite"
            : value->IsPromise()
                ? "Asynchronous user-defined functions are not supported"
                : "Returned JavaScript value cannot be converted to a SQLite value",
            -1);
      }};
  std::visit(give, storable(realm, value));
}

}  // namespace spindle::sqlite
