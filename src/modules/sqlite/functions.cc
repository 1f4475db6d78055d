#include "modules/sqlite/functions.h"

#include "modules/sqlite/values.h"

namespace spindle::sqlite {
namespace {

// One call from SQLite. Once anything has thrown, the query fails and the script is left alone.
class Call {
 public:
  explicit Call(sqlite3_context* context)
      : function(*static_cast<UserFunction*>(sqlite3_user_data(context))),
        context_(context),
        realm_(function.connection.realm),
        handles_(realm_.isolate()) {}

  js::Value run(const v8::Global<v8::Function>& which, std::vector<js::Value> arguments = {},
                std::span<sqlite3_value*> more = {}) {
    for (sqlite3_value* value : more) {
      if (function.connection.can_call_script())
        arguments.push_back(read_value(realm_, value, function.takes_bigints));
    }
    const js::Value outcome =
        call_script(function.connection, which.Get(realm_.isolate()), arguments);
    if (outcome.IsEmpty()) sqlite3_result_error(context_, "", 0);
    return outcome;
  }

  void give(js::Value value) {
    if (!value.IsEmpty()) return_value(realm_, context_, value);
  }

  void fold(const v8::Global<v8::Function>& which, std::span<sqlite3_value*> row) {
    const js::Value next = run(which, {so_far()}, row);
    if (!next.IsEmpty()) (*accumulator())->Reset(realm_.isolate(), next);
  }

  void give_result() {
    const js::Value value = so_far();
    give(function.result.IsEmpty() ? value : run(function.result, {value}));
  }

  void end_group() {
    if (Accumulator** kept = accumulator()) delete std::exchange(*kept, nullptr);
  }

  UserFunction& function;

 private:
  using Accumulator = v8::Global<v8::Value>;

  // SQLite keeps this pointer for each group, zeroed at first. Null if memory has run out.
  Accumulator** accumulator() const {
    return static_cast<Accumulator**>(sqlite3_aggregate_context(context_, sizeof(void*)));
  }

  js::Value so_far() {
    Accumulator** kept = accumulator();
    if (kept == nullptr) return {};
    if (*kept == nullptr) *kept = new Accumulator(realm_.isolate(), run(function.start));
    return (*kept)->Get(realm_.isolate());
  }

  sqlite3_context* context_;
  Realm& realm_;
  v8::HandleScope handles_;
};

void on_scalar(sqlite3_context* context, int count, sqlite3_value** values) {
  Call call(context);
  call.give(call.run(call.function.step, {}, std::span(values, count)));
}

template <auto Which>
void on_row(sqlite3_context* context, int count, sqlite3_value** values) {
  Call call(context);
  call.fold(call.function.*Which, std::span(values, count));
}

void on_window_value(sqlite3_context* context) { Call(context).give_result(); }

void on_final(sqlite3_context* context) {
  Call call(context);
  call.give_result();
  call.end_group();
}

int on_authorize(void* data, int action, const char* first, const char* second,
                 const char* database, const char* trigger) {
  auto& connection = *static_cast<Connection*>(data);
  if (!connection.can_call_script()) return SQLITE_DENY;
  Realm& realm = connection.realm;
  const v8::HandleScope handles(realm.isolate());
  std::array arguments{js::to_js(realm, action), read_text(realm, first), read_text(realm, second),
                       read_text(realm, database), read_text(realm, trigger)};
  connection.is_authorizing = true;
  const js::Value verdict =
      call_script(connection, connection.authorizer.Get(realm.isolate()), arguments);
  connection.is_authorizing = false;
  return !verdict.IsEmpty() && verdict->IsInt32() ? verdict.As<v8::Int32>()->Value() : SQLITE_DENY;
}

}  // namespace

js::Value call_script(Connection& connection, Function function, std::span<js::Value> arguments) {
  if (!connection.can_call_script() || std::ranges::any_of(arguments, &js::Value::IsEmpty))
    return {};
  Realm& realm = connection.realm;
  return function
      ->Call(realm.context(), v8::Undefined(realm.isolate()), static_cast<int>(arguments.size()),
             arguments.data())
      .FromMaybe(js::Value());
}

Result<void> define_function(Connection& connection, const FunctionPlan& plan) {
  const auto keep = [&](std::optional<Function> function) {
    return v8::Global<v8::Function>(connection.realm.isolate(), function.value_or(Function()));
  };
  auto function =
      std::make_unique<UserFunction>(connection, plan.takes_bigints, keep(plan.step),
                                     keep(plan.start), keep(plan.result), keep(plan.inverse));
  const int flags = SQLITE_UTF8 | (plan.is_deterministic ? SQLITE_DETERMINISTIC : 0) |
                    (plan.is_direct_only ? SQLITE_DIRECTONLY : 0);
  const int code =
      plan.start
          ? sqlite3_create_window_function(
                connection.database(), plan.name.c_str(), plan.arity, flags, function.get(),
                on_row<&UserFunction::step>, on_final, plan.inverse ? on_window_value : nullptr,
                plan.inverse ? on_row<&UserFunction::inverse> : nullptr, nullptr)
          : sqlite3_create_function(connection.database(), plan.name.c_str(), plan.arity, flags,
                                    function.get(), on_scalar, nullptr, nullptr);
  // SQLite replaces no function while a statement is running, so the old one is not in use.
  if (code == SQLITE_OK) connection.functions[{plan.name, plan.arity}] = std::move(function);
  return connection.check(code);
}

Result<void> set_authorizer(Connection& connection, std::optional<Function> authorizer) {
  connection.authorizer.Reset(connection.realm.isolate(), authorizer.value_or(Function()));
  return connection.check(sqlite3_set_authorizer(connection.database(),
                                                 authorizer ? on_authorize : nullptr, &connection));
}

}  // namespace spindle::sqlite
