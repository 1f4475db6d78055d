#include "modules/vm/contexts.h"

#include "engine/interceptors.h"
#include "modules/async_hooks/promise_hooks.h"

namespace spindle {
namespace {

using v8::Intercepted;
using Key = v8::Local<v8::Name>;
using js::by_index;
using js::Info;

constexpr int kSandboxSlot = 2;

v8::Local<v8::Private> global_key(Realm& realm) {
  return v8::Private::ForApi(realm.isolate(), js::name(realm, "context global"));
}

// The two objects behind a context's global variables: the sandbox, and beneath it V8's own global
// object, which holds the built-ins and a copy of whatever the code declares.
struct Globals {
  template <class T>
  explicit Globals(Info<T> info) : isolate(info.GetIsolate()) {
    if (!info.HolderV2()->GetCreationContext(isolate).ToLocal(&context) ||
        context->GetNumberOfEmbedderDataFields() <= kSandboxSlot) {
      return;
    }
    const js::Value held = context->GetEmbedderData(kSandboxSlot);
    if (held->IsObject()) sandbox = held.As<v8::Object>();
  }

  // False while V8 is still building the context.
  explicit operator bool() const { return !sandbox.IsEmpty(); }

  static std::optional<v8::PropertyAttribute> attributes_in(v8::Local<v8::Object> object,
                                                            v8::Local<v8::Context> context,
                                                            Key key) {
    v8::PropertyAttribute attributes{};
    if (!object->GetRealNamedPropertyAttributes(context, key).To(&attributes)) return std::nullopt;
    return attributes;
  }
  auto in_sandbox(Key key) const { return attributes_in(sandbox, context, key); }
  auto in_global(Key key) const { return attributes_in(context->Global(), context, key); }

  v8::Isolate* isolate;
  v8::Local<v8::Context> context;
  v8::Local<v8::Object> sandbox;
};

bool is_read_only(std::optional<v8::PropertyAttribute> attributes) {
  return attributes && (*attributes & v8::ReadOnly) != 0;
}

// Empty if there is none, or if a getter threw.
js::Value value_of(const Globals& globals, Key key) {
  js::Value value;
  if (globals.sandbox->GetRealNamedProperty(globals.context, key).ToLocal(&value) ||
      globals.isolate->HasPendingException()) {
    return value;
  }
  return globals.context->Global()->GetRealNamedProperty(globals.context, key).FromMaybe(value);
}

Intercepted get(Key key, Info<v8::Value> info) {
  const Globals globals(info);
  if (!globals) return Intercepted::kNo;
  const js::Value value = value_of(globals, key);
  if (value.IsEmpty())
    return globals.isolate->HasPendingException() ? Intercepted::kYes : Intercepted::kNo;
  info.GetReturnValue().Set(value == globals.sandbox ? js::Value(globals.context->Global())
                                                     : value);
  return Intercepted::kYes;
}

Intercepted query(Key key, Info<v8::Integer> info) {
  const Globals globals(info);
  if (!globals) return Intercepted::kNo;
  // The calls for "real" properties do not see through a proxy.
  if (globals.sandbox->IsProxy() &&
      globals.sandbox->HasOwnProperty(globals.context, key).FromMaybe(false)) {
    info.GetReturnValue().Set(
        globals.sandbox->GetPropertyAttributes(globals.context, key).FromMaybe(v8::None));
    return Intercepted::kYes;
  }
  if (globals.isolate->HasPendingException()) return Intercepted::kYes;
  for (const v8::Local<v8::Object> object : {globals.sandbox, globals.context->Global()}) {
    if (!object->HasRealNamedProperty(globals.context, key).FromMaybe(false)) continue;
    info.GetReturnValue().Set(
        Globals::attributes_in(object, globals.context, key).value_or(v8::None));
    return Intercepted::kYes;
  }
  return globals.isolate->HasPendingException() ? Intercepted::kYes : Intercepted::kNo;
}

bool has_accessor(const Globals& globals, Key key) {
  js::Value descriptor;
  return globals.sandbox->GetOwnPropertyDescriptor(globals.context, key).ToLocal(&descriptor) &&
         descriptor->IsObject() &&
         descriptor.As<v8::Object>()
             ->HasOwnProperty(globals.context, js::name(Realm::of(globals.isolate), "get"))
             .FromMaybe(false);
}

Intercepted set(Key key, js::Value value, Info<void> info) {
  const Globals globals(info);
  if (!globals) return Intercepted::kNo;
  const auto in_sandbox = globals.in_sandbox(key);
  if (is_read_only(in_sandbox) || is_read_only(globals.in_global(key))) return Intercepted::kNo;
  if (globals.sandbox->Set(globals.context, key, value).IsNothing()) return Intercepted::kYes;
  const bool is_done = in_sandbox && has_accessor(globals, key);
  return is_done || globals.isolate->HasPendingException() ? Intercepted::kYes : Intercepted::kNo;
}

Intercepted describe(Key key, Info<v8::Value> info) {
  const Globals globals(info);
  if (!globals) return Intercepted::kNo;
  js::Value descriptor;
  if (!globals.sandbox->GetOwnPropertyDescriptor(globals.context, key).ToLocal(&descriptor)) {
    return Intercepted::kYes;
  }
  if (descriptor->IsUndefined()) return Intercepted::kNo;
  info.GetReturnValue().Set(descriptor);
  return Intercepted::kYes;
}

Intercepted define(Key key, const v8::PropertyDescriptor& given, Info<void> info) {
  const Globals globals(info);
  if (!globals) return Intercepted::kNo;
  const auto in_global = globals.in_global(key);
  if (is_read_only(in_global) && (*in_global & v8::DontDelete) != 0) return Intercepted::kNo;

  const js::Value none = v8::Undefined(globals.isolate);
  const js::Value value = given.has_value() ? given.value() : none;
  std::optional<v8::PropertyDescriptor> copy;
  if (given.has_get() || given.has_set()) {
    copy.emplace(given.has_get() ? given.get() : none, given.has_set() ? given.set() : none);
  } else if (given.has_writable()) {
    // V8's descriptor cannot say `writable` without a value, so it repeats the present one.
    const js::Value kept = given.has_value() ? value : value_of(globals, key);
    if (globals.isolate->HasPendingException()) return Intercepted::kYes;
    copy.emplace(kept.IsEmpty() ? none : kept, given.writable());
  } else if (given.has_value()) {
    copy.emplace(value);
  } else {
    copy.emplace();
  }
  if (given.has_enumerable()) copy->set_enumerable(given.enumerable());
  if (given.has_configurable()) copy->set_configurable(given.configurable());
  // If the sandbox refuses, V8's own attempt gives the error.
  const bool is_settled =
      globals.sandbox->DefineProperty(globals.context, key, *copy).FromMaybe(true);
  return is_settled ? Intercepted::kYes : Intercepted::kNo;
}

Intercepted erase(Key key, Info<v8::Boolean> info) {
  const Globals globals(info);
  if (!globals || globals.sandbox->Delete(globals.context, key).FromMaybe(false))
    return Intercepted::kNo;
  info.GetReturnValue().Set(false);
  return Intercepted::kYes;
}

template <v8::IndexFilter Indices>
void enumerate(Info<v8::Array> info) {
  const Globals globals(info);
  v8::Local<v8::Array> keys;
  if (!globals || !globals.sandbox
                       ->GetPropertyNames(globals.context, v8::KeyCollectionMode::kOwnOnly,
                                          v8::ALL_PROPERTIES, Indices)
                       .ToLocal(&keys)) {
    return;
  }
  if constexpr (Indices == v8::IndexFilter::kIncludeIndices) {
    std::vector<js::Value> indices;
    for (uint32_t at = 0; at < keys->Length(); ++at) {
      const js::Value key = js::element_of(Realm::of(globals.isolate), keys, at);
      if (!key.IsEmpty() && key->IsUint32()) indices.push_back(key);
    }
    keys = v8::Array::New(globals.isolate, indices.data(), indices.size());
  }
  info.GetReturnValue().Set(keys);
}

v8::Local<v8::ObjectTemplate> global_template(v8::Isolate* isolate) {
  const v8::Local<v8::ObjectTemplate> shape = v8::ObjectTemplate::New(isolate);
  shape->SetHandler(v8::NamedPropertyHandlerConfiguration(
      get, set, query, erase, enumerate<v8::IndexFilter::kSkipIndices>, define, describe, {},
      v8::PropertyHandlerFlags::kHasDontDeleteProperty));
  shape->SetHandler(v8::IndexedPropertyHandlerConfiguration(
      by_index<get>, by_index<set>, by_index<query>, by_index<erase>,
      enumerate<v8::IndexFilter::kIncludeIndices>, by_index<define>, by_index<describe>));
  return shape;
}

// Call it before the sandbox is attached, or that would get the tag.
bool name_global_after(Realm& realm, v8::Local<v8::Context> context,
                       v8::Local<v8::Object> sandbox) {
  const v8::Local<v8::String> name = sandbox->GetConstructorName();
  const auto tag = v8::Symbol::GetToStringTag(realm.isolate());
  return name->StringEquals(js::name(realm, "Object")) ||
         context->Global()->DefineOwnProperty(context, tag, name, v8::DontEnum).IsJust();
}

// A queue must outlive its context and all that context's functions, so the realm keeps it.
struct OwnQueues {
  std::vector<std::unique_ptr<v8::MicrotaskQueue>> queues;
};

constexpr int kForbidsWasmSlot = 3;
constexpr int kReferrerSlot = 4;

bool allows_wasm(v8::Local<v8::Context> context, v8::Local<v8::String> /*source*/) {
  return context->GetNumberOfEmbedderDataFields() <= kForbidsWasmSlot ||
         !context->GetEmbedderData(kForbidsWasmSlot)->IsTrue();
}

}  // namespace

js::Value create_context(Realm& realm, js::Value sandbox, const ContextOptions& options) {
  v8::Isolate* isolate = realm.isolate();
  v8::MicrotaskQueue* queue = nullptr;
  if (options.has_own_microtasks) {
    auto made = v8::MicrotaskQueue::New(isolate, v8::MicrotasksPolicy::kExplicit);
    queue = realm.state<OwnQueues>().queues.emplace_back(std::move(made)).get();
  }
  v8::Local<v8::ObjectTemplate> shape;
  if (sandbox->IsObject()) shape = global_template(isolate);
  const v8::Local<v8::Context> context = v8::Context::New(isolate, nullptr, shape, {}, {}, queue);
  if (context.IsEmpty()) return {};

  context->SetSecurityToken(realm.context()->GetSecurityToken());
  share_promise_hooks(realm, context);
  context->AllowCodeGenerationFromStrings(options.allows_eval);
  context->SetEmbedderData(kForbidsWasmSlot, v8::Boolean::New(isolate, !options.allows_wasm));
  if (sandbox->IsObject() && !name_global_after(realm, context, sandbox.As<v8::Object>()))
    return {};
  context->SetEmbedderData(kSandboxSlot, sandbox);
  isolate->SetAllowWasmCodeGenerationCallback(allows_wasm);
  const auto holder = sandbox->IsObject() ? sandbox.As<v8::Object>() : context->Global();
  if (holder->SetPrivate(realm.context(), global_key(realm), context->Global()).IsNothing())
    return {};
  return holder;
}

js::Value referrer_of(v8::Local<v8::Context> context) {
  if (context->GetNumberOfEmbedderDataFields() <= kReferrerSlot) return {};
  return context->GetEmbedderData(kReferrerSlot);
}

void set_referrer(Realm& realm, js::Value sandbox, js::Value referrer) {
  context_of_sandbox(realm, sandbox)->SetEmbedderData(kReferrerSlot, referrer);
}

bool is_sandbox(Realm& realm, js::Value value) {
  return value->IsObject() &&
         value.As<v8::Object>()->HasPrivate(realm.context(), global_key(realm)).FromMaybe(false);
}

v8::Local<v8::Context> context_of_sandbox(Realm& realm, js::Value value) {
  js::Value global;
  if (!value->IsObject() ||
      !value.As<v8::Object>()->GetPrivate(realm.context(), global_key(realm)).ToLocal(&global) ||
      !global->IsObject()) {
    return realm.context();
  }
  return global.As<v8::Object>()->GetCreationContext(realm.isolate()).FromMaybe(realm.context());
}

}  // namespace spindle
