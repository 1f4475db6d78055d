#include "engine/binding_table.h"

#include <algorithm>

#include "base/check.h"
#include "engine/convert.h"

namespace spindle::js {

v8::MaybeLocal<v8::Value> instantiate(Realm& realm, const Module& module) {
  const v8::Local<v8::Context> context = realm.context();
  const v8::Local<v8::Object> exports = v8::Object::New(realm.isolate());
  for (const Member& member : module.members) {
    if (member.kind == Member::Kind::kType || member.kind == Member::Kind::kMethod) continue;
    const v8::Local<v8::String> key = name(realm, member.name);
    v8::Local<v8::Value> value = v8::Number::New(realm.isolate(), member.value);
    if (member.kind == Member::Kind::kFunction) {
      v8::Local<v8::Function> function;
      if (!v8::Function::New(context, member.callback, {}, 0, v8::ConstructorBehavior::kThrow)
               .ToLocal(&function)) {
        return {};
      }
      function->SetName(key);
      value = function;
    }
    if (exports->CreateDataProperty(context, key, value).IsNothing()) return {};
  }
  return exports;
}

TypeRows rows_of(const TypeInfo& wrapped, std::span<const Module* const> modules) {
  for (const Module* module : modules) {
    const auto first = std::ranges::find_if(module->members, [&](const Member& member) {
      return member.kind == Member::Kind::kType && member.type == &wrapped;
    });
    if (first == module->members.end()) continue;
    const auto last = std::find_if(first + 1, module->members.end(), [](const Member& member) {
      return member.kind != Member::Kind::kMethod;
    });
    return {.module = module, .rows = {first, last}};
  }
  abort_on_broken_invariant(std::source_location::current());  // No table has its js::type row.
}

}  // namespace spindle::js
