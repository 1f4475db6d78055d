// Node-API: an addon's functions and classes, and its calls into JavaScript.
#include <v8-external.h>
#include <v8-promise.h>
#include <v8-script.h>
#include <v8-template.h>

#include "modules/napi/host.h"
#include "monitor/agent.h"

using namespace spindle::napi;

struct napi_callback_info__ {
  const v8::FunctionCallbackInfo<v8::Value>& call;
  void* data;
};

namespace {

struct NativeFunction {
  Env& env;
  napi_callback callback;
  void* data;
  spindle::monitor::Agent& agent = spindle::monitor::Agent::of(env.realm);
};

void call_native(const v8::FunctionCallbackInfo<v8::Value>& call) {
  const auto& [env, callback, data, agent] = *static_cast<NativeFunction*>(
      call.Data().As<v8::External>()->Value(v8::kExternalPointerTypeTagDefault));
  napi_callback_info__ info{call, data};
  env.last_status = napi_ok;
  const uint64_t asked = agent.before_foreign_call();
  napi_value result = callback(&env, &info);
  if (env.can_run_scripts()) agent.after_foreign_call(asked);
  if (!env.exception.IsEmpty()) [[unlikely]] {
    const Value error = env.take_exception();
    if (env.can_run_scripts()) env.isolate->ThrowException(error);
  } else if (env.realm.is_stopping()) [[unlikely]] {
    // The termination may have ended in one of the addon's calls into JavaScript.
    env.isolate->TerminateExecution();
  } else if (result != nullptr) {
    call.GetReturnValue().Set(local(result));
  }
}

// The data of a function that calls `callback`.
Value bind(Env& env, napi_callback callback, void* data) {
  auto native = std::make_shared<NativeFunction>(env, callback, data);
  const Value bound =
      v8::External::New(env.isolate, native.get(), v8::kExternalPointerTypeTagDefault);
  env.host.refer(env, bound, 0).baggage = std::move(native);
  return bound;
}

// Undefined for no callback, and empty on failure.
Value make_function(Env& env, napi_callback callback, void* data) {
  if (callback == nullptr) return v8::Undefined(env.isolate);
  return v8::Function::New(env.context(), call_native, bind(env, callback, data))
      .FromMaybe(v8::Local<v8::Function>());
}

// V8 refuses to call it on anything but an instance of `owner`.
Value make_method(Env& env, const napi_property_descriptor& property, v8::Local<v8::Name> name,
                  v8::Local<v8::FunctionTemplate> owner) {
  const auto method =
      v8::FunctionTemplate::New(env.isolate, call_native, bind(env, property.method, property.data),
                                v8::Signature::New(env.isolate, owner));
  if (name->IsString()) method->SetClassName(name.As<v8::String>());
  return method->GetFunction(env.context()).FromMaybe(v8::Local<v8::Function>());
}

// `owner` is the class, if `target` is its prototype.
napi_status define(Env& env, v8::Local<v8::Object> target, const napi_property_descriptor& property,
                   v8::Local<v8::FunctionTemplate> owner = {}) {
  const Value key = given(property.utf8name)
                        ? Value(make_key(env, property.utf8name).FromMaybe(v8::Local<v8::String>()))
                        : local(property.name);
  if (key.IsEmpty() || !key->IsName()) return napi_name_expected;
  const auto apply = [&](v8::PropertyDescriptor&& descriptor) {
    descriptor.set_enumerable((property.attributes & napi_enumerable) != 0);
    descriptor.set_configurable((property.attributes & napi_configurable) != 0);
    const auto done = target->DefineProperty(env.context(), key.As<v8::Name>(), descriptor);
    if (done.IsNothing()) return napi_generic_failure;
    return done.FromJust() ? napi_ok : napi_invalid_arg;
  };
  if (given(property.getter) || given(property.setter)) {
    const Value getter = make_function(env, property.getter, property.data);
    const Value setter = make_function(env, property.setter, property.data);
    if (getter.IsEmpty() || setter.IsEmpty()) return napi_generic_failure;
    return apply(v8::PropertyDescriptor(getter, setter));
  }
  Value value = local(property.value);
  if (given(property.method)) {
    value = owner.IsEmpty() ? make_function(env, property.method, property.data)
                            : make_method(env, property, key.As<v8::Name>(), owner);
    if (value.IsEmpty()) return napi_generic_failure;
  }
  if (value.IsEmpty()) value = v8::Undefined(env.isolate);
  return apply(v8::PropertyDescriptor(value, (property.attributes & napi_writable) != 0));
}

napi_status settle(napi_env env, napi_deferred deferred, napi_value outcome, bool fulfils) {
  return attempt(env, given(deferred, outcome), [&] {
    Reference& reference = *reinterpret_cast<napi_ref>(deferred);
    const auto resolver = reference.value.Get(env->isolate).As<v8::Promise::Resolver>();
    env->host.remove(reference);
    return status_of(fulfils ? resolver->Resolve(env->context(), local(outcome))
                             : resolver->Reject(env->context(), local(outcome)));
  });
}

bool is_call(napi_value function, size_t argc, const napi_value* argv) {
  return given(function) && local(function)->IsFunction() && (argc == 0 || given(argv));
}

}  // namespace

napi_status napi_create_function(napi_env env, const char* utf8name, size_t length,
                                 napi_callback cb, void* data, napi_value* result) {
  return attempt(env, given(cb, result), [&] {
    const Value function = make_function(*env, cb, data);
    v8::Local<v8::String> name;
    if (!function.IsEmpty() && make_key(*env, utf8name, length).ToLocal(&name)) {
      function.As<v8::Function>()->SetName(name);
    }
    return give(result, function);
  });
}

napi_status napi_define_properties(napi_env env, napi_value object, size_t property_count,
                                   const napi_property_descriptor* properties) {
  return attempt(env, given(object) && (property_count == 0 || given(properties)), [&] {
    v8::Local<v8::Object> target;
    if (!local(object)->ToObject(env->context()).ToLocal(&target)) return napi_object_expected;
    for (const napi_property_descriptor& property : std::span(properties, property_count)) {
      if (const napi_status status = define(*env, target, property); status != napi_ok) {
        return status;
      }
    }
    return napi_ok;
  });
}

napi_status napi_define_class(napi_env env, const char* utf8name, size_t length,
                              napi_callback constructor, void* data, size_t property_count,
                              const napi_property_descriptor* properties, napi_value* result) {
  const bool has_properties = property_count == 0 || given(properties);
  return attempt(env, has_properties && given(utf8name, constructor, result), [&] {
    v8::Local<v8::String> name;
    if (!make_key(*env, utf8name, length).ToLocal(&name)) return napi_invalid_arg;
    const auto shape =
        v8::FunctionTemplate::New(env->isolate, call_native, bind(*env, constructor, data));
    shape->SetClassName(name);
    v8::Local<v8::Function> made;
    if (!shape->GetFunction(env->context()).ToLocal(&made)) return napi_generic_failure;
    const Value prototype = spindle::js::property_of(env->realm, made, "prototype");
    if (prototype.IsEmpty()) return napi_generic_failure;
    for (const napi_property_descriptor& property : std::span(properties, property_count)) {
      const napi_status status = (property.attributes & napi_static) != 0
                                     ? define(*env, made, property)
                                     : define(*env, prototype.As<v8::Object>(), property, shape);
      if (status != napi_ok) return status;
    }
    return give(result, made);
  });
}

napi_status napi_get_cb_info(napi_env env, napi_callback_info cbinfo, size_t* argc,
                             napi_value* argv, napi_value* this_arg, void** data) {
  return answer(env, given(cbinfo) && (argv == nullptr || given(argc)), [&] {
    const auto& call = cbinfo->call;
    for (size_t index = 0; given(argv) && index < *argc; ++index) {
      argv[index] = handle(call[static_cast<int>(index)]);
    }
    give(argc, call.Length());
    give(this_arg, handle(call.This()));
    return give(data, cbinfo->data);
  });
}

napi_status napi_get_new_target(napi_env env, napi_callback_info cbinfo, napi_value* result) {
  return answer(env, given(cbinfo, result), [&] {
    const auto& call = cbinfo->call;
    return give(result, handle(call.IsConstructCall() ? call.NewTarget() : Value()));
  });
}

napi_status napi_call_function(napi_env env, napi_value recv, napi_value func, size_t argc,
                               const napi_value* argv, napi_value* result) {
  return attempt(env, given(recv) && is_call(func, argc, argv), [&] {
    return give(result,
                local<v8::Function>(func)->Call(env->isolate, env->context(), local(recv),
                                                static_cast<int>(argc), locals(argv, argc).data()));
  });
}

napi_status napi_new_instance(napi_env env, napi_value constructor, size_t argc,
                              const napi_value* argv, napi_value* result) {
  return attempt(env, given(result) && is_call(constructor, argc, argv), [&] {
    return give(result, local<v8::Function>(constructor)
                            ->NewInstance(env->context(), static_cast<int>(argc),
                                          locals(argv, argc).data()));
  });
}

napi_status napi_run_script(napi_env env, napi_value script, napi_value* result) {
  return attempt(env, given(script, result), [&] {
    if (!local(script)->IsString()) return napi_string_expected;
    v8::Local<v8::Script> compiled;
    if (!v8::Script::Compile(env->context(), local<v8::String>(script)).ToLocal(&compiled)) {
      return napi_generic_failure;
    }
    return give(result, compiled->Run(env->context()));
  });
}

napi_status napi_create_promise(napi_env env, napi_deferred* deferred, napi_value* promise) {
  return attempt(env, given(deferred, promise), [&] {
    v8::Local<v8::Promise::Resolver> resolver;
    if (!v8::Promise::Resolver::New(env->context()).ToLocal(&resolver)) return napi_generic_failure;
    *deferred = reinterpret_cast<napi_deferred>(&env->host.refer(*env, resolver, 1));
    return give(promise, resolver->GetPromise());
  });
}

napi_status napi_resolve_deferred(napi_env env, napi_deferred deferred, napi_value resolution) {
  return settle(env, deferred, resolution, /*fulfils=*/true);
}

napi_status napi_reject_deferred(napi_env env, napi_deferred deferred, napi_value rejection) {
  return settle(env, deferred, rejection, /*fulfils=*/false);
}
