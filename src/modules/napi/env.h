#pragma once

// Every function of Node-API is defined here, the experimental ones too.
#define NAPI_EXPERIMENTAL
#define NODE_API_EXPERIMENTAL_NO_WARNING
#define NODE_API_EXPERIMENTAL_BASIC_ENV_OPT_OUT
#include <node_api.h>

#include <bit>
#include <list>
#include <memory>
#include <string>

#include "engine/callback.h"

namespace spindle::napi {

// The newest stable version, as `process.versions.napi` gives it.
constexpr int32_t kVersion = 10;

using js::Value;
using Env = napi_env__;
class Host;

// A `napi_value` is a local handle.
template <class T = v8::Value>
v8::Local<T> local(napi_value value) {
  return std::bit_cast<v8::Local<T>>(value);
}

inline napi_value handle(Value value) { return std::bit_cast<napi_value>(value); }

inline std::span<Value> locals(const napi_value* values, size_t count) {
  return {reinterpret_cast<Value*>(const_cast<napi_value*>(values)), count};
}

struct Finalizer {
  napi_finalize function = nullptr;
  void* data = nullptr;
  void* hint = nullptr;
};

}  // namespace spindle::napi

// One addon, as one realm has loaded it. It lasts until that realm is destroyed.
struct napi_env__ {
  v8::Local<v8::Context> context() const { return realm.context(); }
  bool can_run_scripts() const { return !is_ending && !realm.is_stopping(); }

  // Runs the addon's code from the loop, in the given async context. An exception that it leaves
  // behind is uncaught.
  template <class Body>
  void enter(const spindle::js::AsyncContext& async_context, Body body);
  void finalize(spindle::napi::Finalizer finalizer);
  // Empty if none is pending.
  spindle::js::Value take_exception();
  void report_uncaught(spindle::js::Value error);

  spindle::Realm& realm;
  v8::Isolate* isolate;
  spindle::napi::Host& host;
  int32_t version;
  std::string file_url;
  napi_status last_status = napi_ok;
  napi_extended_error_info last_error{};
  v8::Global<v8::Value> exception;  // Thrown when the addon returns to JavaScript.
  spindle::napi::Finalizer instance_data;
  size_t open_handle_scopes = 0;
  size_t open_callback_scopes = 0;
  bool is_ending = false;
};

namespace spindle::napi {

// Makes an async context the current one while it exists. It holds no local handle, since an addon
// may close handle scopes meanwhile.
class FrameScope : Pinned {
 public:
  FrameScope(Realm& realm, const js::AsyncContext& inner) : realm_(realm), outer_(realm) {
    switch_to(inner);
  }
  ~FrameScope() { switch_to(outer_); }

 private:
  void switch_to(const js::AsyncContext& context);

  Realm& realm_;
  js::AsyncContext outer_;
};

// Whether an addon passed all of these.
inline bool given(const auto... pointers) { return (... && (pointers != nullptr)); }

// The frame of a function that runs no JavaScript: `body` returns its status.
template <class Body>
napi_status answer(napi_env env, bool has_arguments, Body body) {
  if (env == nullptr) [[unlikely]] {
    return napi_invalid_arg;
  }
  return env->last_status = has_arguments ? body() : napi_invalid_arg;
}

// Why JavaScript cannot be run now, or `napi_ok`.
inline napi_status obstacle(const Env& env) {
  if (!env.exception.IsEmpty()) return napi_pending_exception;
  if (env.can_run_scripts()) return napi_ok;
  return env.version >= 10 ? napi_cannot_run_js : napi_pending_exception;
}

napi_status keep_caught(Env& env, const v8::TryCatch& catcher, napi_status status);

// The frame of a function that may run JavaScript or throw. What is thrown becomes pending.
template <class Body>
napi_status attempt(napi_env env, bool has_arguments, Body body) {
  return answer(env, true, [&] {
    if (const napi_status status = obstacle(*env); status != napi_ok) return status;
    if (!has_arguments) return napi_invalid_arg;
    const v8::TryCatch catcher(env->isolate);
    const napi_status status = body();
    return status == napi_ok ? status : keep_caught(*env, catcher, status);
  });
}

// These store an outcome where the addon asked for it, if it did.
template <class T, std::convertible_to<T> From>
napi_status give(T* result, From value) {
  if (result != nullptr) *result = value;
  return napi_ok;
}

inline napi_status give(napi_value* result, Value value) {
  return value.IsEmpty() ? napi_generic_failure : give(result, handle(value));
}

template <class T>
napi_status give(napi_value* result, v8::MaybeLocal<T> value) {
  return give(result, Value(value.FromMaybe(v8::Local<T>())));
}

inline napi_status give(bool* result, v8::Maybe<bool> value) {
  return value.IsNothing() ? napi_generic_failure : give(result, value.FromJust());
}

inline napi_status status_of(v8::Maybe<bool> done) {
  return done.FromMaybe(false) ? napi_ok : napi_generic_failure;
}

// Empty if the text is missing or too long. `length` may be NAPI_AUTO_LENGTH.
v8::MaybeLocal<v8::String> make_key(const Env& env, const char* text,
                                    size_t length = NAPI_AUTO_LENGTH);

}  // namespace spindle::napi

template <class Body>
void napi_env__::enter(const spindle::js::AsyncContext& async_context, Body body) {
  const v8::HandleScope handles(isolate);
  std::optional<spindle::Realm::Entry> entry;
  if (can_run_scripts()) entry.emplace(realm);
  const spindle::napi::FrameScope frame(realm, async_context);
  last_status = napi_ok;
  body();
  if (!exception.IsEmpty()) report_uncaught(take_exception());
}
