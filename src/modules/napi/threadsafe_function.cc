// Node-API: functions that any thread may ask the loop to call.
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "modules/napi/host.h"

using namespace spindle::napi;

namespace {

constexpr spindle::Export kWarnOfException{"#napi/load", "warnOfException"};
// How many calls are made before the rest of the loop gets a turn.
constexpr size_t kBatch = 1000;

}  // namespace

// Its memory lasts until it has been finalized and every thread has let go of it, so a thread that
// outlives the realm is told `napi_closing`.
struct napi_threadsafe_function__ final : Activity,
                                          std::enable_shared_from_this<napi_threadsafe_function__> {
 public:
  // What only the loop's thread touches, until finalization.
  struct LoopSide {
    Env& env;
    v8::Global<v8::Value> function;
    spindle::js::AsyncContext async_context;
    spindle::Hold hold;
    Finalizer finalizer;
  };

  napi_threadsafe_function__(std::unique_ptr<LoopSide> side, napi_threadsafe_function_call_js call,
                             size_t capacity, size_t threads)
      : context(side->finalizer.hint),
        side_(std::move(side)),
        call_(call),
        mailbox_(side_->env.realm.loop().mailbox()),
        capacity_(capacity),
        threads_(threads) {}

  void open() {
    self_ = shared_from_this();
    side_->env.host.activities.insert(this);
  }

  napi_status push(void* data, bool waits) {
    std::unique_lock lock(mutex_);
    const auto can_go_on = [&] {
      return is_closing_ || capacity_ == 0 || queue_.size() < capacity_;
    };
    if (!can_go_on()) {
      if (!waits) return napi_queue_full;
      if (std::this_thread::get_id() == loop_thread_) return napi_would_deadlock;
      const auto kept = shared_from_this();
      has_room_.wait(lock, can_go_on);
      if (is_closing_ && threads_ == 0) {
        lock.unlock();
        return napi_closing;
      }
    }
    if (is_closing_) {
      if (threads_ == 0) return napi_invalid_arg;
      leave(lock);
      return napi_closing;
    }
    queue_.push_back(data);
    wake_loop();
    return napi_ok;
  }

  napi_status acquire() {
    const std::scoped_lock guard(mutex_);
    if (is_closing_) return napi_closing;
    ++threads_;
    return napi_ok;
  }

  napi_status release(bool aborts) {
    std::unique_lock lock(mutex_);
    if (threads_ == 0) return napi_invalid_arg;
    if (aborts) close();
    if (aborts || threads_ == 1) wake_loop();
    leave(lock);
    return napi_ok;
  }

  void hold_loop(bool holds) {
    if (side_) side_->hold.set(holds);
  }

  void* const context;

 private:
  // These three need the lock.
  void wake_loop() {
    if (!is_finalized_ && !std::exchange(is_scheduled_, true)) {
      mailbox_->post([self = shared_from_this()] { self->dispatch(); });
    }
  }

  void close() {
    is_closing_ = true;
    has_room_.notify_all();
  }

  // It may destroy this object.
  void leave(std::unique_lock<std::mutex>& lock) {
    const auto last = --threads_ == 0 && is_finalized_ ? std::move(self_) : nullptr;
    lock.unlock();
  }

  void dispatch() {
    std::unique_lock lock(mutex_);
    for (size_t calls = 0; calls < kBatch && !is_closing_ && !queue_.empty(); ++calls) {
      if (!side_->env.can_run_scripts()) return;
      void* data = queue_.front();
      queue_.pop_front();
      if (capacity_ > 0) has_room_.notify_one();
      lock.unlock();
      deliver(data);
      lock.lock();
    }
    is_scheduled_ = false;
    if (is_closing_ || (threads_ == 0 && queue_.empty())) {
      close();
      lock.unlock();
      finish();
    } else if (!queue_.empty()) {
      wake_loop();
    }
  }

  void deliver(void* data) {
    Env& env = side_->env;
    env.enter(side_->async_context, [&] {
      napi_value function = handle(side_->function.Get(env.isolate));
      if (call_ != nullptr) {
        call_(&env, function, context, data);
      } else {
        napi_call_function(&env, handle(v8::Undefined(env.isolate)), function, 0, nullptr, nullptr);
      }
      // Before version 10 an exception here is only warned about, unless a flag says otherwise.
      if (env.version < 10 && !env.exception.IsEmpty()) {
        Value error = env.take_exception();
        env.realm.enter(kWarnOfException, {&error, 1});
      }
    });
  }

  // Without an environment, the addon only frees what it had queued.
  void refuse() override {
    std::unique_lock lock(mutex_);
    close();
    const std::deque<void*> dropped = std::exchange(queue_, {});
    lock.unlock();
    if (call_ == nullptr) return;
    for (void* data : dropped) call_(nullptr, nullptr, context, data);
  }

  void finish() override {
    if (!side_) return;
    const auto kept = shared_from_this();
    refuse();
    const std::unique_ptr<LoopSide> side = std::move(side_);
    Env& env = side->env;
    env.host.activities.erase(this);
    if (const auto [finalize, data, hint] = side->finalizer; finalize != nullptr) {
      env.enter(side->async_context, [&] { finalize(&env, data, hint); });
    }
    const std::scoped_lock guard(mutex_);
    is_finalized_ = true;
    if (threads_ == 0) self_.reset();
  }

  std::unique_ptr<LoopSide> side_;
  const napi_threadsafe_function_call_js call_;
  const std::shared_ptr<spindle::Mailbox> mailbox_;
  const std::thread::id loop_thread_ = std::this_thread::get_id();
  const size_t capacity_;  // Zero for no limit.

  std::mutex mutex_;
  std::condition_variable has_room_;
  std::deque<void*> queue_;
  size_t threads_;
  bool is_scheduled_ = false;
  bool is_closing_ = false;
  bool is_finalized_ = false;
  std::shared_ptr<napi_threadsafe_function__> self_;
};

napi_status napi_create_threadsafe_function(napi_env env, napi_value func,
                                            napi_value /*async_resource*/,
                                            napi_value async_resource_name, size_t max_queue_size,
                                            size_t initial_thread_count, void* thread_finalize_data,
                                            napi_finalize thread_finalize_cb, void* context,
                                            napi_threadsafe_function_call_js call_js_cb,
                                            napi_threadsafe_function* result) {
  const bool has_target = given(func) ? local(func)->IsFunction() : given(call_js_cb);
  return answer(env, has_target && initial_thread_count > 0 && given(async_resource_name, result),
                [&] {
                  using LoopSide = napi_threadsafe_function__::LoopSide;
                  std::unique_ptr<LoopSide> side(new LoopSide{
                      *env, v8::Global<v8::Value>(env->isolate, local(func)),
                      spindle::js::AsyncContext(env->realm), spindle::Hold(env->realm.loop(), true),
                      Finalizer{thread_finalize_cb, thread_finalize_data, context}});
                  const auto made = std::make_shared<napi_threadsafe_function__>(
                      std::move(side), call_js_cb, max_queue_size, initial_thread_count);
                  made->open();
                  return give(result, made.get());
                });
}

napi_status napi_get_threadsafe_function_context(napi_threadsafe_function func, void** result) {
  return given(func, result) ? give(result, func->context) : napi_invalid_arg;
}

napi_status napi_call_threadsafe_function(napi_threadsafe_function func, void* data,
                                          napi_threadsafe_function_call_mode is_blocking) {
  return given(func) ? func->push(data, is_blocking == napi_tsfn_blocking) : napi_invalid_arg;
}

napi_status napi_acquire_threadsafe_function(napi_threadsafe_function func) {
  return given(func) ? func->acquire() : napi_invalid_arg;
}

napi_status napi_release_threadsafe_function(napi_threadsafe_function func,
                                             napi_threadsafe_function_release_mode mode) {
  return given(func) ? func->release(mode == napi_tsfn_abort) : napi_invalid_arg;
}

napi_status napi_unref_threadsafe_function(napi_env /*env*/, napi_threadsafe_function func) {
  if (!given(func)) return napi_invalid_arg;
  func->hold_loop(false);
  return napi_ok;
}

napi_status napi_ref_threadsafe_function(napi_env /*env*/, napi_threadsafe_function func) {
  if (!given(func)) return napi_invalid_arg;
  func->hold_loop(true);
  return napi_ok;
}
