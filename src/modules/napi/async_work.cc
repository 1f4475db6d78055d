// Node-API: work on the thread pool, and callbacks in a saved async context.
#include <atomic>

#include "modules/napi/host.h"

using namespace spindle::napi;
using spindle::js::AsyncContext;

struct napi_async_context__ {
  AsyncContext saved;
};

struct napi_callback_scope__ {
  FrameScope frame;
};

// It is one of the host's activities from when it is queued until it is completed.
struct napi_async_work__ final : Activity {
 public:
  napi_async_work__(Env& env, napi_async_execute_callback execute,
                    napi_async_complete_callback complete, void* data)
      : env_(env), execute_(execute), complete_(complete), data_(data), context_(env.realm) {}

  ~napi_async_work__() {
    if (run_ == nullptr) return;
    cancel();
    run_->owner = nullptr;
    env_.host.activities.erase(this);
  }

  bool queue() {
    if (run_ != nullptr) return false;
    run_ = std::make_shared<Run>(this);
    env_.host.activities.insert(this);
    const auto work = [run = run_, execute = execute_, env = &env_, data = data_] {
      if (run->leave_queue_for(Stage::kRunning)) {
        execute(env, data);
        run->stage = Stage::kDone;
        run->stage.notify_all();
      }
      return true;
    };
    env_.realm.loop().offload(spindle::Work::kAddon, work, [run = run_](bool /*ended*/) {
      if (run->owner != nullptr) run->owner->complete();
    });
    return true;
  }

  bool cancel() {
    if (run_ == nullptr || !run_->leave_queue_for(Stage::kCancelled)) return false;
    // The addon is told now, not when the pool gets to the job.
    env_.realm.loop().defer([run = run_] {
      if (run->owner != nullptr) run->owner->complete();
    });
    return true;
  }

 private:
  enum class Stage : int { kQueued, kRunning, kDone, kCancelled };

  // One trip through the pool, which may outlast the work.
  struct Run {
    bool leave_queue_for(Stage next) {
      Stage expected = Stage::kQueued;
      return stage.compare_exchange_strong(expected, next);
    }

    napi_async_work owner;  // Only for the loop's thread.
    std::atomic<Stage> stage = Stage::kQueued;
  };

  // The addon may delete or queue the work in its callback.
  void complete() {
    const std::shared_ptr<Run> run = std::move(run_);
    run->owner = nullptr;
    env_.host.activities.erase(this);
    if (complete_ == nullptr) return;
    const napi_status status = run->stage == Stage::kDone ? napi_ok : napi_cancelled;
    env_.enter(context_, [&] { complete_(&env_, status, data_); });
  }

  void refuse() override { run_->leave_queue_for(Stage::kCancelled); }

  // Running work cannot be abandoned: it may be using the memory of the realm's Buffers.
  void settle() override {
    if (run_->stage == Stage::kQueued) return;
    run_->stage.wait(Stage::kRunning);
    complete();
  }

  void finish() override {
    refuse();
    settle();
  }

  Env& env_;
  napi_async_execute_callback execute_;
  napi_async_complete_callback complete_;
  void* data_;
  AsyncContext context_;
  std::shared_ptr<Run> run_;
};

napi_status napi_create_async_work(napi_env env, napi_value /*async_resource*/,
                                   napi_value async_resource_name,
                                   napi_async_execute_callback execute,
                                   napi_async_complete_callback complete, void* data,
                                   napi_async_work* result) {
  return answer(env, given(async_resource_name, execute, result),
                [&] { return give(result, new napi_async_work__(*env, execute, complete, data)); });
}

napi_status napi_delete_async_work(napi_env env, napi_async_work work) {
  return answer(env, given(work), [&] {
    delete work;
    return napi_ok;
  });
}

napi_status napi_queue_async_work(napi_env env, napi_async_work work) {
  return answer(env, given(work), [&] { return work->queue() ? napi_ok : napi_generic_failure; });
}

napi_status napi_cancel_async_work(napi_env env, napi_async_work work) {
  return answer(env, given(work), [&] { return work->cancel() ? napi_ok : napi_generic_failure; });
}

napi_status napi_async_init(napi_env env, napi_value /*async_resource*/,
                            napi_value async_resource_name, napi_async_context* result) {
  return answer(env, given(async_resource_name, result),
                [&] { return give(result, new napi_async_context__{AsyncContext(env->realm)}); });
}

napi_status napi_async_destroy(napi_env env, napi_async_context async_context) {
  return answer(env, given(async_context), [&] {
    delete async_context;
    return napi_ok;
  });
}

// An addon's code only ever runs inside an entry into the realm, whose end drains ticks and
// microtasks. So these have only the async context to set.
napi_status napi_make_callback(napi_env env, napi_async_context async_context, napi_value recv,
                               napi_value func, size_t argc, const napi_value* argv,
                               napi_value* result) {
  std::optional<FrameScope> frame;
  if (given(env, async_context)) frame.emplace(env->realm, async_context->saved);
  return napi_call_function(env, recv, func, argc, argv, result);
}

napi_status napi_open_callback_scope(napi_env env, napi_value /*resource_object*/,
                                     napi_async_context context, napi_callback_scope* result) {
  return answer(env, given(result), [&] {
    ++env->open_callback_scopes;
    const AsyncContext none;
    return give(result, new napi_callback_scope__{{env->realm, context ? context->saved : none}});
  });
}

napi_status napi_close_callback_scope(napi_env env, napi_callback_scope scope) {
  return answer(env, given(scope), [&] {
    if (env->open_callback_scopes == 0) return napi_callback_scope_mismatch;
    --env->open_callback_scopes;
    delete scope;
    return napi_ok;
  });
}
