#pragma once

#include <v8-function-callback.h>
#include <v8-local-handle.h>

#include <span>
#include <string>
#include <string_view>

#include "engine/type_info.h"

namespace spindle {
class Realm;
}

namespace spindle::js {

// One row of a binding table. engine/binding.h has the functions that make them.
struct Member {
  enum class Kind : uint8_t { kFunction, kConstant, kType, kMethod };

  Kind kind;
  const char* name;
  const TypeInfo* type = nullptr;
  v8::FunctionCallback callback = nullptr;
  double value = 0;
};

// What TypeScript imports as '#binding/NAME'. The file `NAME_binding.cc` defines it, in namespace
// spindle, as `extern constexpr js::Module kNameBinding{"name", kMembers};`.
struct Module {
  std::string_view name;
  std::span<const Member> members;
};

// An object with the module's functions and constants.
v8::MaybeLocal<v8::Value> instantiate(Realm& realm, const Module& module);

// The `js::type` row of a wrapped type, followed by its methods.
struct TypeRows {
  const Module* module;
  std::span<const Member> rows;
};
TypeRows rows_of(const TypeInfo& wrapped, std::span<const Module* const> modules);

// The text of the module's .d.ts file.
std::string declarations(const Module& module, std::span<const Module* const> modules);

}  // namespace spindle::js
