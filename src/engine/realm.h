#pragma once

#include <v8-context.h>
#include <v8-exception.h>
#include <v8-function.h>
#include <v8-isolate.h>
#include <v8-local-handle.h>
#include <v8-persistent-handle.h>

#include <atomic>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include "loop/loop.h"
#include "loop/resources.h"

namespace spindle {

// Names a function that a built-in unit exports. Declare it `constexpr` at namespace scope: a realm
// remembers the function by this object's address.
struct Export {
  const char* unit;
  const char* name;
};

// One JavaScript world: an isolate, its context, its loop and all that is open on it. It is made,
// used and destroyed on one thread, where the isolate and the context stay entered.
class Realm final : private Immediates, Pinned {
 public:
  struct Options {
    bool is_main = true;
    // Zero leaves a limit to V8.
    size_t max_old_bytes = 0;
    size_t max_young_bytes = 0;
    size_t code_range_bytes = 0;
    size_t stack_bytes = 0;
  };

  // While one exists JavaScript may run. When the outermost ends, ticks, microtasks and rejections
  // are drained. `enter` makes one; make your own only to run JavaScript by another V8 call.
  class Entry : Pinned {
   public:
    explicit Entry(Realm& realm) : realm_(realm) {
      if (realm_.depth_++ == 0) realm_.loop_->beat();
    }
    ~Entry() {
      if (realm_.depth_ == 1 && drains_) realm_.drain();
      --realm_.depth_;
    }

   private:
    friend class Realm;
    Realm& realm_;
    bool drains_ = true;
  };

  static Result<std::unique_ptr<Realm>> create(const Options& options);
  // Runs the units that every program needs in a new realm, and serialises it.
  static Result<std::string> build_snapshot();
  ~Realm();

  static Realm& of(v8::Isolate* isolate) { return *static_cast<Realm*>(isolate->GetData(0)); }

  // Calls `start`, then turns the loop, with `beforeExit` and `exit`. Returns the exit code.
  int run(const Export& start);
  // In the main realm this ends the process, running `std::at_quick_exit` handlers. In another it
  // stops the realm, and returns.
  void exit(int code);
  // Ends JavaScript and the loop. Any thread may call it, while the realm exists.
  void stop();
  bool is_stopping() const { return stopping_.load(std::memory_order_relaxed); }
  bool is_main() const { return is_main_; }

  // The one way from the loop into JavaScript; needs a HandleScope. It runs `function` in the async
  // context `frame`, routes a throw to `uncaughtException`, and drains as `Entry` says. The result
  // is empty if it threw, or if the realm is stopping.
  v8::MaybeLocal<v8::Value> enter(v8::Local<v8::Function> function, v8::Local<v8::Value> receiver,
                                  std::span<v8::Local<v8::Value>> arguments = {},
                                  v8::Local<v8::Value> frame = {});
  v8::MaybeLocal<v8::Value> enter(const Export& function,
                                  std::span<v8::Local<v8::Value>> arguments = {});
  // An ordinary call, for use inside a binding: a throw goes to its caller and nothing is drained.
  // Once the realm is stopping it is empty with no exception, which V8 allows none of its hooks.
  v8::MaybeLocal<v8::Value> call(const Export& function,
                                 std::span<v8::Local<v8::Value>> arguments = {});
  v8::MaybeLocal<v8::Function> exported(const Export& function);

  // Emits `uncaughtException`, or reports the error and exits.
  void report_uncaught(v8::Local<v8::Value> error, v8::Local<v8::Message> message,
                       bool from_promise = false);

  // The realm's one T, made on first use from `T(Realm&)` or `T()`. States are destroyed in reverse
  // order, after resources are closed and before the isolate is. No snapshot may use one.
  template <class T>
  T& state();

  // Runs first when the realm is destroyed, while resources are still open.
  void before_teardown(Task task) { teardown_.push_back(std::move(task)); }

  v8::Isolate* isolate() const { return isolate_; }
  v8::Local<v8::Context> context() const { return context_.Get(isolate_); }
  Loop& loop() { return *loop_; }
  Resources& resources() { return resources_; }

 private:
  // Written by internal/schedule_state.ts, which lists the same fields.
  struct Schedule {
    int32_t has_ticks;
    int32_t immediates;
    int32_t held_immediates;
    int32_t batch_unfinished;
  };
  struct Exports;
  using State = std::unique_ptr<void, void (*)(void*)>;

  Realm(std::unique_ptr<Loop> loop, bool is_main);
  void adopt_context(v8::Local<v8::Context> context);
  void release_handles();
  void connect_schedule();
  void drain();
  bool wait_for_engine_work();
  bool is_holding_loop() const override { return schedule_->held_immediates > 0; }
  void run() override;
  static size_t next_state_index();
  void* add_state(size_t index, State state);

  std::unique_ptr<Loop> loop_;
  Resources resources_;
  v8::Isolate* isolate_;
  v8::Global<v8::Context> context_;
  v8::Global<v8::Function> run_ticks_;
  v8::Global<v8::Function> run_immediates_;
  const Schedule* schedule_ = nullptr;
  std::vector<void*> states_by_index_;
  std::vector<State> states_;
  std::vector<Task> teardown_;
  int depth_ = 0;
  int exit_code_ = 1;  // Unless the program ends by itself.
  bool is_main_;
  bool left_undrained_ = false;
  std::atomic<bool> stopping_ = false;
};

template <class T>
T& Realm::state() {
  static const size_t kIndex = next_state_index();
  if (kIndex < states_by_index_.size() && states_by_index_[kIndex] != nullptr) [[likely]] {
    return *static_cast<T*>(states_by_index_[kIndex]);
  }
  T* made = nullptr;
  if constexpr (std::is_constructible_v<T, Realm&>) {
    made = new T(*this);
  } else {
    made = new T();
  }
  const auto destroy = +[](void* state) { delete static_cast<T*>(state); };
  return *static_cast<T*>(add_state(kIndex, State(made, destroy)));
}

}  // namespace spindle
