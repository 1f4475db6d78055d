#include "modules/sqlite/statement.h"

#include "modules/sqlite/values.h"

namespace spindle::sqlite {
namespace {

using Manner = StatementHandle::Manner;

// One run of a statement. Unless it is kept for an iterator, its end releases the locks.
class Cursor : Pinned {
 public:
  Cursor(Connection& connection, Statement& statement, uint8_t manner)
      : connection_(connection), realm_(connection.realm), statement_(statement), manner_(manner) {}
  ~Cursor() {
    if (!is_kept) sqlite3_reset(compiled());
  }

  Result<void> bind(StatementHandle::Values values) {
    ++statement_.runs;
    sqlite3_reset(compiled());
    sqlite3_clear_bindings(compiled());
    int index = 0;
    for (uint32_t position = 0; position < values->Length(); ++position) {
      const js::Value value = js::element_of(realm_, values, position);
      if (value.IsEmpty()) return fail(Error::thrown());
      const bool has_names = position == 0 && (manner_ & Manner::kNoNames) == 0 &&
                             value->IsObject() && !js::bytes_of(value);
      Result<void> bound = has_names
                               ? bind_named(value.As<v8::Object>())
                               : bind_value(realm_, compiled(), index = next_unnamed(index), value);
      if (!bound) return bound;
    }
    return {};
  }

  // Whether there is a row.
  Result<bool> step() {
    const int code = sqlite3_step(compiled());
    return connection_.check(code).transform([code] { return code == SQLITE_ROW; });
  }

  // Undefined at the end.
  Result<js::Value> next_row() {
    return step().and_then([this](bool has_row) {
      return has_row ? row() : js::Value(v8::Undefined(realm_.isolate()));
    });
  }

  // A write that returns rows is committed only now, and that can fail.
  Result<void> finish() { return connection_.check(sqlite3_reset(compiled())); }

  bool is_kept = false;

 private:
  sqlite3_stmt* compiled() const { return statement_.compiled.get(); }

  int next_unnamed(int index) const {
    const auto is_named = [](const char* name) { return name != nullptr && name[0] != '?'; };
    do ++index;
    while (is_named(sqlite3_bind_parameter_name(compiled(), index)));
    return index;
  }

  // Zero if there is none.
  Result<int> index_of(const std::string& name) const {
    int found = sqlite3_bind_parameter_index(compiled(), name.c_str());
    if (found != 0 || (manner_ & Manner::kBareNames) == 0) return found;
    for (const char prefix : {':', '$', '@'}) {
      const int index = sqlite3_bind_parameter_index(compiled(), (prefix + name).c_str());
      if (index == 0) continue;
      if (found != 0) {
        const auto [earlier, later] = std::minmax(found, index);
        return invalid_state("Cannot create bare named parameter '" + name +
                             "' because of conflicting names '" +
                             sqlite3_bind_parameter_name(compiled(), earlier) + "' and '" +
                             sqlite3_bind_parameter_name(compiled(), later) + "'.");
      }
      found = index;
    }
    return found;
  }

  Result<void> bind_named(v8::Local<v8::Object> named) {
    v8::Local<v8::Array> keys;
    if (!named
             ->GetOwnPropertyNames(
                 realm_.context(),
                 static_cast<v8::PropertyFilter>(v8::ONLY_ENUMERABLE | v8::SKIP_SYMBOLS),
                 v8::KeyConversionMode::kConvertToString)
             .ToLocal(&keys)) {
      return fail(Error::thrown());
    }
    for (uint32_t position = 0; position < keys->Length(); ++position) {
      const js::Value key = js::element_of(realm_, keys, position);
      js::Value value;
      if (key.IsEmpty() || !named->Get(realm_.context(), key).ToLocal(&value))
        return fail(Error::thrown());
      const std::string name = js::to_utf8(realm_, key.As<v8::String>());
      Result<void> bound = index_of(name).and_then([&](int index) -> Result<void> {
        if (index != 0) return bind_value(realm_, compiled(), index, value);
        if ((manner_ & Manner::kUnknownNames) != 0) return {};
        return invalid_state("Unknown named parameter '" + name + "'");
      });
      if (!bound) return bound;
    }
    return {};
  }

  // It must follow the first step, which compiles the statement anew if the schema has changed.
  Result<void> update_shape(int count) {
    RowShape& shape = statement_.shape;
    if (std::cmp_not_equal(shape.names.size(), count)) shape.blank.Reset();
    shape.names.resize(count);
    for (int column = 0; column < count; ++column) {
      const char* name = sqlite3_column_name(compiled(), column);
      if (name == nullptr) return failure(nullptr, SQLITE_NOMEM);
      if (shape.names[column] == name) continue;
      shape.names[column] = name;
      shape.blank.Reset();
    }
    if (!shape.blank.IsEmpty()) return {};
    v8::Isolate* isolate = realm_.isolate();
    const auto blank = v8::Object::New(isolate);
    if (blank->SetPrototypeV2(realm_.context(), v8::Null(isolate)).IsNothing())
      return fail(Error::thrown());
    shape.keys.clear();
    for (const std::string& name : shape.names) {
      const auto key = js::name(realm_, name);
      shape.keys.emplace_back(isolate, key);
      if (blank->CreateDataProperty(realm_.context(), key, v8::Null(isolate)).IsNothing())
        return fail(Error::thrown());
    }
    shape.blank.Reset(isolate, blank);
    return {};
  }

  Result<js::Value> row() {
    v8::Isolate* isolate = realm_.isolate();
    const int count = sqlite3_column_count(compiled());
    const bool is_array = (manner_ & Manner::kArrays) != 0;
    if (!is_array && !std::exchange(has_shape_, true)) {
      if (const Result<void> updated = update_shape(count); !updated) return fail(updated.error());
    }
    const RowShape& shape = statement_.shape;
    const auto object =
        is_array ? v8::Local<v8::Object>() : shape.blank.Get(isolate)->Clone(isolate);
    cells_.clear();
    for (int column = 0; column < count; ++column) {
      const js::Value cell = read_value(realm_, sqlite3_column_value(compiled(), column),
                                        (manner_ & Manner::kBigInts) != 0);
      if (cell.IsEmpty()) return fail(Error::thrown());
      if (is_array) {
        cells_.push_back(cell);
      } else if (object->CreateDataProperty(realm_.context(), shape.keys[column].Get(isolate), cell)
                     .IsNothing()) {
        return fail(Error::thrown());
      }
    }
    return is_array ? js::make_array(realm_, cells_) : js::Value(object);
  }

  Connection& connection_;
  Realm& realm_;
  Statement& statement_;
  const uint8_t manner_;
  bool has_shape_ = false;
  std::vector<js::Value> cells_;
};

}  // namespace

// A getter among the parameters, or a function in the query, may try to use the statement again.
template <class Work>
auto StatementHandle::with_statement(Realm& realm, Work work) {
  using Outcome = std::invoke_result_t<Work, Connection&, Statement&>;
  if (!is_open(realm)) return Outcome(invalid_state("statement has been finalized"));
  return Connection::use(realm, owner_, [&](Connection& connection) -> Outcome {
    Statement& statement = **connection.statements.find(id_);
    if (std::exchange(statement.is_running, true))
      return invalid_state("statement is already being executed");
    Outcome outcome = work(connection, statement);
    statement.is_running = false;
    return outcome;
  });
}

Result<StatementHandle*> StatementHandle::prepare(Realm& realm, Lease<Connection> owner,
                                                  std::string_view sql) {
  return Connection::use(realm, owner, [&](Connection& connection) -> Result<StatementHandle*> {
    sqlite3_stmt* compiled = nullptr;
    const int code =
        sqlite3_prepare_v2(connection.database(), std::string(sql).c_str(), -1, &compiled, nullptr);
    auto statement = std::make_unique<Statement>();
    statement->compiled.reset(compiled);
    if (const Result<void> checked = connection.check(code); !checked) return fail(checked.error());
    if (compiled == nullptr)
      return fail(Error::type("ERR_INVALID_ARG_VALUE", "The SQL query contains no statements."));
    return js::make<StatementHandle>(realm, owner, connection,
                                     connection.statements.add(std::move(statement)));
  });
}

Result<js::Value> StatementHandle::all(Realm& realm, uint8_t manner, Values values) {
  return with_statement(realm, [&](Connection& connection, Statement& statement) {
    Cursor cursor(connection, statement, manner);
    return cursor.bind(values).and_then([&]() -> Result<js::Value> {
      std::vector<js::Value> rows;
      for (;;) {
        Result<js::Value> row = cursor.next_row();
        if (!row) return row;
        if ((*row)->IsUndefined()) return js::make_array(realm, rows);
        rows.push_back(*row);
      }
    });
  });
}

Result<js::Value> StatementHandle::first(Realm& realm, uint8_t manner, Values values) {
  return with_statement(realm, [&](Connection& connection, Statement& statement) {
    Cursor cursor(connection, statement, manner);
    return cursor.bind(values)
        .and_then([&] { return cursor.next_row(); })
        .and_then([&](js::Value row) { return cursor.finish().transform([row] { return row; }); });
  });
}

Result<std::pair<js::Value, js::Value>> StatementHandle::run(Realm& realm, uint8_t manner,
                                                             Values values) {
  return with_statement(realm, [&](Connection& connection, Statement& statement) {
    Cursor cursor(connection, statement, manner);
    const bool as_bigint = (manner & kBigInts) != 0;
    return cursor.bind(values)
        .and_then([&] { return cursor.step(); })
        .and_then([&](bool /*has_row*/) { return cursor.finish(); })
        .transform([&] {
          // The write has been made, so an id that is too large is rounded and not refused.
          const auto number = [&](int64_t integer) {
            return as_bigint ? read_integer(realm, integer, true) : js::to_js(realm, integer);
          };
          return std::pair(number(sqlite3_changes64(connection.database())),
                           number(sqlite3_last_insert_rowid(connection.database())));
        });
  });
}

Result<uint32_t> StatementHandle::begin(Realm& realm, uint8_t manner, Values values) {
  return with_statement(realm, [&](Connection& connection, Statement& statement) {
    return Cursor(connection, statement, manner).bind(values).transform([&] {
      return statement.runs;
    });
  });
}

Result<js::Value> StatementHandle::next(Realm& realm, uint8_t manner, uint32_t run, bool stops) {
  return with_statement(
      realm, [&](Connection& connection, Statement& statement) -> Result<js::Value> {
        const js::Value none = v8::Undefined(realm.isolate());
        if (statement.runs != run)
          return stops ? Result<js::Value>(none) : invalid_state("iterator was invalidated");
        Cursor cursor(connection, statement, manner);
        if (stops) return cursor.finish().transform([none] { return none; });
        Result<js::Value> row = cursor.next_row();
        cursor.is_kept = row && !(*row)->IsUndefined();
        if (!row) ++statement.runs;  // Another step would begin again at the first row.
        return row;
      });
}

Result<std::vector<js::Value>> StatementHandle::columns(Realm& realm) {
  return with_statement(realm, [&](Connection& /*connection*/, Statement& statement) {
    std::vector<js::Value> facts;
    for (int column = 0; column < sqlite3_column_count(statement.compiled.get()); ++column) {
      for (const auto fact :
           {sqlite3_column_origin_name, sqlite3_column_database_name, sqlite3_column_name,
            sqlite3_column_table_name, sqlite3_column_decltype}) {
        facts.push_back(read_text(realm, fact(statement.compiled.get(), column)));
      }
    }
    return Result<std::vector<js::Value>>(std::move(facts));
  });
}

Result<std::string> StatementHandle::sql(Realm& realm, bool is_expanded) {
  return with_statement(
      realm, [&](Connection& /*connection*/, Statement& statement) -> Result<std::string> {
        if (!is_expanded) return sqlite3_sql(statement.compiled.get());
        const Owned<char, sqlite3_free> text(sqlite3_expanded_sql(statement.compiled.get()));
        if (!text) return failure(nullptr, SQLITE_TOOBIG);
        return text.get();
      });
}

Result<int> StatementHandle::counter(Realm& realm, int which, bool resets) {
  return with_statement(
      realm, [&](Connection& /*connection*/, Statement& statement) -> Result<int> {
        // SQLite uses the number as an index, unchecked.
        if ((which < SQLITE_STMTSTATUS_FULLSCAN_STEP || which > SQLITE_STMTSTATUS_FILTER_HIT) &&
            which != SQLITE_STMTSTATUS_MEMUSED)
          return failure(nullptr, SQLITE_RANGE);
        return sqlite3_stmt_status(statement.compiled.get(), which, int{resets});
      });
}

bool StatementHandle::is_open(Realm& realm) const {
  Connection* connection = realm.resources().find(owner_);
  return connection != nullptr && connection->statements.find(id_) != nullptr;
}

Result<void> StatementHandle::close(Realm& realm) {
  // The reset may call the script, and finalising then has nothing left to do but free it.
  return with_statement(realm,
                        [](Connection& connection, Statement& statement) {
                          sqlite3_reset(statement.compiled.get());
                          return Result<Connection*>(&connection);
                        })
      .transform([this](Connection* connection) { connection->statements.take(id_); });
}

}  // namespace spindle::sqlite
