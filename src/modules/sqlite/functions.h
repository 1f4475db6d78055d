#pragma once

#include "modules/sqlite/connection.h"

// The script's code that SQLite calls during a query: functions, aggregates and the authoriser.
namespace spindle::sqlite {

using Function = v8::Local<v8::Function>;

struct FunctionPlan {
  std::string name;
  int arity = 0;  // -1 for any.
  bool is_deterministic = false;
  bool is_direct_only = false;
  bool takes_bigints = false;
  Function step;  // Without `start`, the whole function.
  std::optional<Function> start;
  std::optional<Function> result;
  std::optional<Function> inverse;  // With it an aggregate can serve a window.
};

struct UserFunction {
  Connection& connection;
  bool takes_bigints;
  v8::Global<v8::Function> step, start, result, inverse;
};

Result<void> define_function(Connection& connection, const FunctionPlan& plan);
Result<void> set_authorizer(Connection& connection, std::optional<Function> authorizer);

// Empty if it threw, if an argument is empty, or if the script cannot be called now.
js::Value call_script(Connection& connection, Function function, std::span<js::Value> arguments);

}  // namespace spindle::sqlite
