#pragma once

#include "modules/sqlite/connection.h"

// How values pass between JavaScript and SQLite's five types.
namespace spindle::sqlite {

// These are empty if they threw. An integer that no number holds exactly throws, unless
// `as_bigint`.
js::Value read_integer(Realm& realm, int64_t integer, bool as_bigint);
js::Value read_value(Realm& realm, sqlite3_value* value, bool as_bigint);
js::Value read_text(Realm& realm, const char* text_or_null);
// A Uint8Array with a copy of the bytes.
js::Value read_bytes(Realm& realm, const void* data, size_t size);

Result<void> bind_value(Realm& realm, sqlite3_stmt* statement, int index, js::Value value);
// A value that SQLite cannot hold fails the query.
void return_value(Realm& realm, sqlite3_context* call, js::Value value);

}  // namespace spindle::sqlite
