// Node-API: handle scopes, references, finalizers, and native data that belongs to an object.
#include <v8-external.h>
#include <v8-template.h>

#include "engine/wrapped.h"
#include "modules/napi/host.h"

using namespace spindle::napi;
namespace js = spindle::js;

struct napi_handle_scope__ {
  v8::HandleScope scope;
};

struct napi_escapable_handle_scope__ {
  v8::EscapableHandleScope scope;
  bool has_escaped = false;
};

namespace {

constexpr auto kWrapperTag = v8::CppHeapPointerTag::kDefaultTag;

// What addons have attached to one object.
struct Attachment final : js::Wrapped {
  std::optional<void*> native;
  napi_ref reference = nullptr;  // Holds the finalizer of `native`.
  std::optional<napi_type_tag> tag;
};

struct External {
  void* data;
  std::optional<napi_type_tag> tag;
};

External& external_of(napi_value value) {
  return *static_cast<External*>(
      local<v8::External>(value)->Value(v8::kExternalPointerTypeTagDefault));
}

// An instance of an addon's class carries its attachment itself, which is quick to reach. Any other
// object keeps such a carrier under a private key.
class Attachments {
 public:
  explicit Attachments(spindle::Realm& realm)
      : realm_(realm),
        key_(realm.isolate(), v8::Private::New(realm.isolate())),
        carrier_(realm.isolate(), v8::FunctionTemplate::New(realm.isolate())->InstanceTemplate()) {}

  Attachment* find(v8::Local<v8::Object> object) {
    Attachment* found = nullptr;
    Value carrier;
    if (!js::from_js(realm_, object, found) &&
        object->GetPrivate(realm_.context(), key_.Get(realm_.isolate())).ToLocal(&carrier)) {
      js::from_js(realm_, carrier, found);
    }
    return found;
  }

  // Null on failure.
  Attachment* find_or_add(v8::Local<v8::Object> object) {
    v8::Isolate* isolate = realm_.isolate();
    v8::Local<v8::Object> carrier = object;
    if (!object->IsApiWrapper() ||
        v8::Object::Unwrap<kWrapperTag, js::Wrapped>(isolate, object) != nullptr) {
      if (Attachment* found = find(object)) return found;
      if (!carrier_.Get(isolate)->NewInstance(realm_.context()).ToLocal(&carrier) ||
          !object->SetPrivate(realm_.context(), key_.Get(isolate), carrier).FromMaybe(false)) {
        return nullptr;
      }
    }
    auto* made = js::make<Attachment>(realm_);
    v8::Object::Wrap<kWrapperTag>(isolate, carrier, made);
    return made;
  }

 private:
  spindle::Realm& realm_;
  v8::Global<v8::Private> key_;
  v8::Global<v8::ObjectTemplate> carrier_;
};

Attachments& attachments(napi_env env) { return env->realm.state<Attachments>(); }

bool is_object(napi_value value) { return given(value) && local(value)->IsObject(); }

// Null unless the object wraps something.
Attachment* wrapping(napi_env env, napi_value object) {
  Attachment* found = attachments(env).find(local<v8::Object>(object));
  return found != nullptr && found->native ? found : nullptr;
}

// Runs `body(the object's tag)`.
template <class Body>
napi_status with_tag(napi_env env, napi_value value, bool has_arguments, Body body) {
  return attempt(env, has_arguments && given(value), [&] {
    if (local(value)->IsExternal()) return body(external_of(value).tag);
    v8::Local<v8::Object> object;
    if (!local(value)->ToObject(env->context()).ToLocal(&object)) return napi_object_expected;
    Attachment* attachment = attachments(env).find_or_add(object);
    return attachment != nullptr ? body(attachment->tag) : napi_generic_failure;
  });
}

// The reference is the addon's to delete if it asks for it.
Reference& watch(napi_env env, Value value, Finalizer finalizer, napi_ref* result) {
  Reference& reference = env->host.refer(*env, value, 0, finalizer);
  reference.is_addons = given(result);
  give(result, &reference);
  return reference;
}

template <class Scope>
napi_status open_scope(napi_env env, Scope** result) {
  return answer(env, given(result), [&] {
    ++env->open_handle_scopes;
    return give(result, new Scope{decltype(Scope::scope)(env->isolate)});
  });
}

template <class Scope>
napi_status close_scope(napi_env env, Scope* scope) {
  return answer(env, given(scope), [&] {
    if (env->open_handle_scopes == 0) return napi_handle_scope_mismatch;
    --env->open_handle_scopes;
    delete scope;
    return napi_ok;
  });
}

}  // namespace

napi_status napi_open_handle_scope(napi_env env, napi_handle_scope* result) {
  return open_scope(env, result);
}

napi_status napi_close_handle_scope(napi_env env, napi_handle_scope scope) {
  return close_scope(env, scope);
}

napi_status napi_open_escapable_handle_scope(napi_env env, napi_escapable_handle_scope* result) {
  return open_scope(env, result);
}

napi_status napi_close_escapable_handle_scope(napi_env env, napi_escapable_handle_scope scope) {
  return close_scope(env, scope);
}

napi_status napi_escape_handle(napi_env env, napi_escapable_handle_scope scope, napi_value escapee,
                               napi_value* result) {
  return answer(env, given(scope, escapee, result), [&] {
    if (std::exchange(scope->has_escaped, true)) return napi_escape_called_twice;
    return give(result, scope->scope.Escape(local(escapee)));
  });
}

napi_status napi_create_reference(napi_env env, napi_value value, uint32_t initial_refcount,
                                  napi_ref* result) {
  return answer(env, given(value, result), [&] {
    if (env->version < 10 && !is_object(value) && !local(value)->IsSymbol())
      return napi_invalid_arg;
    Reference& reference = env->host.refer(*env, local(value), initial_refcount);
    reference.is_addons = true;
    return give(result, &reference);
  });
}

napi_status napi_delete_reference(napi_env env, napi_ref ref) {
  return answer(env, given(ref), [&] {
    ref->env->host.remove(*ref);
    return napi_ok;
  });
}

napi_status napi_reference_ref(napi_env env, napi_ref ref, uint32_t* result) {
  return answer(env, given(ref), [&] {
    if (ref->value.IsEmpty()) return give(result, 0U);
    if (ref->count++ == 0) ref->value.ClearWeak();
    return give(result, ref->count);
  });
}

napi_status napi_reference_unref(napi_env env, napi_ref ref, uint32_t* result) {
  return answer(env, given(ref), [&] {
    if (ref->count == 0) return napi_generic_failure;
    if (--ref->count == 0 && !ref->value.IsEmpty()) {
      const v8::HandleScope handles(env->isolate);
      env->host.weaken(*ref);
    }
    return give(result, ref->count);
  });
}

napi_status napi_get_reference_value(napi_env env, napi_ref ref, napi_value* result) {
  return answer(env, given(ref, result),
                [&] { return give(result, handle(ref->value.Get(env->isolate))); });
}

napi_status napi_add_finalizer(napi_env env, napi_value js_object, void* finalize_data,
                               napi_finalize finalize_cb, void* finalize_hint, napi_ref* result) {
  return answer(env, is_object(js_object) && given(finalize_cb), [&] {
    watch(env, local(js_object), {finalize_cb, finalize_data, finalize_hint}, result);
    return napi_ok;
  });
}

napi_status node_api_post_finalizer(napi_env env, napi_finalize finalize_cb, void* finalize_data,
                                    void* finalize_hint) {
  return answer(env, given(finalize_cb), [&] {
    env->host.expire(watch(env, {}, {finalize_cb, finalize_data, finalize_hint}, nullptr));
    return napi_ok;
  });
}

napi_status napi_wrap(napi_env env, napi_value js_object, void* native_object,
                      napi_finalize finalize_cb, void* finalize_hint, napi_ref* result) {
  return attempt(env, is_object(js_object) && (result == nullptr || given(finalize_cb)), [&] {
    Attachment* attachment = attachments(env).find_or_add(local<v8::Object>(js_object));
    if (attachment == nullptr) return napi_generic_failure;
    if (attachment->native) return napi_invalid_arg;
    attachment->native = native_object;
    if (given(finalize_cb)) {
      attachment->reference =
          &watch(env, local(js_object), {finalize_cb, native_object, finalize_hint}, result);
      attachment->reference->back_pointer = &attachment->reference;
    }
    return napi_ok;
  });
}

napi_status napi_unwrap(napi_env env, napi_value js_object, void** result) {
  return answer(env, is_object(js_object) && given(result), [&] {
    if (const napi_status status = obstacle(*env); status != napi_ok) return status;
    const Attachment* attachment = wrapping(env, js_object);
    return attachment != nullptr ? give(result, *attachment->native) : napi_invalid_arg;
  });
}

napi_status napi_remove_wrap(napi_env env, napi_value js_object, void** result) {
  return answer(env, is_object(js_object), [&] {
    Attachment* attachment = wrapping(env, js_object);
    if (attachment == nullptr) return napi_invalid_arg;
    if (napi_ref reference = std::exchange(attachment->reference, nullptr)) {
      reference->back_pointer = nullptr;
      reference->finalizer = {};
      if (!reference->is_addons) env->host.remove(*reference);
    }
    return give(result, *std::exchange(attachment->native, std::nullopt));
  });
}

napi_status napi_create_external(napi_env env, void* data, napi_finalize finalize_cb,
                                 void* finalize_hint, napi_value* result) {
  return attempt(env, given(result), [&] {
    auto external = std::make_shared<External>(data);
    const Value value =
        v8::External::New(env->isolate, external.get(), v8::kExternalPointerTypeTagDefault);
    watch(env, value, {finalize_cb, data, finalize_hint}, nullptr).baggage = std::move(external);
    return give(result, value);
  });
}

napi_status napi_get_value_external(napi_env env, napi_value value, void** result) {
  return answer(env, given(value, result) && local(value)->IsExternal(),
                [&] { return give(result, external_of(value).data); });
}

napi_status napi_type_tag_object(napi_env env, napi_value value, const napi_type_tag* type_tag) {
  return with_tag(env, value, given(type_tag), [&](std::optional<napi_type_tag>& tag) {
    return tag ? napi_invalid_arg : give(&tag, *type_tag);
  });
}

napi_status napi_check_object_type_tag(napi_env env, napi_value value,
                                       const napi_type_tag* type_tag, bool* result) {
  return with_tag(env, value, given(type_tag, result), [&](std::optional<napi_type_tag>& tag) {
    return give(result, tag && tag->lower == type_tag->lower && tag->upper == type_tag->upper);
  });
}
