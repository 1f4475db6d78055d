#include "modules/napi/host.h"

#include <v8-message.h>

namespace spindle::napi {
namespace {

// An addon that never finishes its cleanup must not keep a thread or the process from ending.
constexpr Nanos kCleanupPatience = 5000 * kMillisecond;

void let_go(Reference& reference) {
  reference.value.Reset();
  if (reference.back_pointer != nullptr) *std::exchange(reference.back_pointer, nullptr) = nullptr;
}

}  // namespace

Host::Host(Realm& realm) : realm_(realm) {
  realm.before_teardown([this] {
    realm_.isolate()->CancelTerminateExecution();
    end();
  });
}

Env& Host::add_env(int32_t version, std::string file_url) {
  return envs_.emplace_back(realm_, realm_.isolate(), *this, version, std::move(file_url));
}

Reference& Host::refer(Env& env, Value value, uint32_t count, Finalizer finalizer) {
  Reference::List& list = finalizer.function != nullptr ? watched_ : plain_;
  Reference& reference = list.emplace_back(&env);
  reference.list = &list;
  reference.position = std::prev(list.end());
  reference.value.Reset(env.isolate, value);
  reference.count = count;
  reference.finalizer = finalizer;
  if (count == 0 && !value.IsEmpty()) weaken(reference);
  return reference;
}

void Host::weaken(Reference& reference) {
  const Value value = reference.value.Get(realm_.isolate());
  if (!value->IsObject() && !value->IsSymbol() && !value->IsExternal()) return let_go(reference);
  const auto collected = [](const v8::WeakCallbackInfo<Reference>& info) {
    Reference& gone = *info.GetParameter();
    gone.back_pointer = nullptr;
    gone.env->host.expire(gone);
  };
  reference.value.SetWeak(&reference, +collected, v8::WeakCallbackType::kParameter);
}

void Host::expire(Reference& reference) {
  let_go(reference);
  if (reference.finalizer.function == nullptr) {
    if (!reference.is_addons) remove(reference);
    return;
  }
  move(reference, due_);
  if (std::exchange(is_scheduled_, true)) return;
  realm_.loop().defer([this] {
    run_due_finalizers();
    is_scheduled_ = false;
  });
}

void Host::remove(Reference& reference) {
  let_go(reference);
  reference.list->erase(reference.position);
}

void Host::move(Reference& reference, Reference::List& to) {
  to.splice(to.end(), *std::exchange(reference.list, &to), reference.position);
}

// A finalizer may delete any reference, its own too.
void Host::run_due_finalizers() {
  while (!due_.empty()) {
    Reference& reference = due_.front();
    Env& env = *reference.env;
    const Finalizer finalizer = std::exchange(reference.finalizer, {});
    // When the realm ends the value is still there, and may be looked at by a later finalizer.
    if (reference.is_addons || env.is_ending) {
      move(reference, plain_);
    } else {
      remove(reference);
    }
    env.finalize(finalizer);
  }
}

int64_t Host::count_external(int64_t change) {
  change = std::max(change, -external_bytes_);  // V8 aborts on a total below zero.
  external_bytes_ += change;
  // Its successor's header is not shipped.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  return realm_.isolate()->AdjustAmountOfExternalAllocatedMemory(change);
#pragma GCC diagnostic pop
}

void Host::run_cleanup_hooks() {
  while (!cleanup_hooks.empty()) {
    const CleanupHook hook = cleanup_hooks.back();
    cleanup_hooks.pop_back();
    const v8::HandleScope handles(realm_.isolate());
    hook.function(hook.argument);
  }
  const Nanos deadline = monotonic_now() + kCleanupPatience;
  while (*unfinished_cleanups > 0 && monotonic_now() < deadline) {
    // A hook may finish from another thread, or from work that it has queued.
    for_each_activity(&Activity::settle);
    const timespec pause{.tv_sec = 0, .tv_nsec = kMillisecond};
    nanosleep(&pause, nullptr);
  }
}

void Host::for_each_activity(void (Activity::*step)()) {
  for (Activity* activity : std::vector(activities.begin(), activities.end())) {
    if (activities.contains(activity)) (activity->*step)();
  }
}

void Host::end() {
  for (Env& env : envs_) env.is_ending = true;
  for_each_activity(&Activity::refuse);
  for_each_activity(&Activity::settle);
  do {
    run_cleanup_hooks();
    while (!activities.empty()) for_each_activity(&Activity::finish);
    run_due_finalizers();
    while (!watched_.empty()) {
      let_go(watched_.back());
      move(watched_.back(), due_);
      run_due_finalizers();
    }
  } while (!cleanup_hooks.empty() || !activities.empty());
  for (Env& env : envs_) env.finalize(std::exchange(env.instance_data, {}));
  // The collector must not call back once the lists have gone.
  for (Reference::List* list : {&plain_, &watched_, &due_}) std::ranges::for_each(*list, let_go);
}

void FrameScope::switch_to(const js::AsyncContext& context) {
  v8::Isolate* isolate = realm_.isolate();
  const v8::HandleScope handles(isolate);
  const Value frame = context.frame(realm_);
  isolate->SetContinuationPreservedEmbedderDataV2(frame.IsEmpty() ? Value(v8::Undefined(isolate))
                                                                  : frame);
}

napi_status keep_caught(Env& env, const v8::TryCatch& catcher, napi_status status) {
  if (catcher.HasTerminated() || !env.can_run_scripts()) {
    return env.version >= 10 ? napi_cannot_run_js : napi_pending_exception;
  }
  if (!catcher.HasCaught()) return status;
  env.exception.Reset(env.isolate, catcher.Exception());
  return status == napi_generic_failure ? napi_pending_exception : status;
}

}  // namespace spindle::napi

void napi_env__::finalize(spindle::napi::Finalizer finalizer) {
  if (finalizer.function == nullptr) return;
  enter({}, [&] { finalizer.function(this, finalizer.data, finalizer.hint); });
}

spindle::js::Value napi_env__::take_exception() {
  const spindle::js::Value taken = exception.Get(isolate);
  exception.Reset();
  return taken;
}

void napi_env__::report_uncaught(spindle::js::Value error) {
  if (can_run_scripts()) realm.report_uncaught(error, v8::Exception::CreateMessage(isolate, error));
}
