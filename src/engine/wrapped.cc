#include "engine/wrapped.h"

#include <v8-cppgc.h>
#include <v8-template.h>

#include <unordered_map>

#include "engine/binding_table.h"
#include "engine/engine.h"

namespace spindle::js {
namespace {

constexpr auto kTag = v8::CppHeapPointerTag::kDefaultTag;

struct Templates {
  std::unordered_map<const TypeInfo*, v8::Global<v8::ObjectTemplate>> by_type;
};

v8::Local<v8::ObjectTemplate> build_template(Realm& realm, const TypeInfo& type) {
  v8::Isolate* isolate = realm.isolate();
  const std::span<const Member> rows = rows_of(type, Engine::get().bindings()).rows;
  // A script can reach the constructor, and must not get an object with nothing behind it.
  const auto refuse = [](const v8::FunctionCallbackInfo<v8::Value>& info) {
    throw_error(Realm::of(info.GetIsolate()),
                Error::type("ERR_ILLEGAL_CONSTRUCTOR", "Illegal constructor"));
  };
  const v8::Local<v8::FunctionTemplate> constructor = v8::FunctionTemplate::New(isolate, refuse);
  constructor->SetClassName(name(realm, rows[0].name));
  const v8::Local<v8::Signature> signature = v8::Signature::New(isolate, constructor);
  for (const Member& method : rows.subspan(1)) {
    constructor->PrototypeTemplate()->Set(
        name(realm, method.name), v8::FunctionTemplate::New(isolate, method.callback, {}, signature,
                                                            0, v8::ConstructorBehavior::kThrow));
  }
  return constructor->InstanceTemplate();
}

}  // namespace

cppgc::AllocationHandle& allocation_handle(Realm& realm) {
  return realm.isolate()->GetCppHeap()->GetAllocationHandle();
}

Value wrap(Realm& realm, Wrapped& native) {
  auto& known = realm.state<Templates>().by_type[native.wrapped_type];
  if (known.IsEmpty()) known.Reset(realm.isolate(), build_template(realm, *native.wrapped_type));
  v8::Local<v8::Object> wrapper;
  if (!known.Get(realm.isolate())->NewInstance(realm.context()).ToLocal(&wrapper)) return {};
  v8::Object::Wrap<kTag>(realm.isolate(), wrapper, &native);
  return wrapper;
}

Wrapped* unwrap(Realm& realm, Value value, const TypeInfo& type) {
  if (!value->IsObject() || !value.As<v8::Object>()->IsApiWrapper()) return nullptr;
  auto* native = v8::Object::Unwrap<kTag, Wrapped>(realm.isolate(), value.As<v8::Object>());
  return native != nullptr && native->wrapped_type == &type ? native : nullptr;
}

}  // namespace spindle::js
