#pragma once

#include <atomic>
#include <list>
#include <optional>
#include <unordered_set>
#include <vector>

#include "modules/napi/env.h"

// A counted reference to a value, and what is to run once that value has been collected.
struct napi_ref__ {
  using List = std::list<napi_ref__>;

  spindle::napi::Env* env;
  v8::Global<v8::Value> value;
  uint32_t count = 0;
  bool is_addons = false;  // Otherwise it is deleted when the value has gone.
  spindle::napi::Finalizer finalizer;
  std::shared_ptr<void> baggage;     // Native memory that the value points to.
  napi_ref* back_pointer = nullptr;  // Memory of the value's, cleared if this goes first.
  List* list = nullptr;
  List::iterator position;
};

namespace spindle::napi {

using Reference = napi_ref__;

// Something that other threads work on, which must come to rest before its realm ends. Each step is
// taken for all of them before the next.
class Activity : Pinned {
 public:
  // Turns away further work, and wakes threads that wait for the loop.
  virtual void refuse() = 0;
  // Waits for those threads that may be using the realm's memory.
  virtual void settle() {}
  // Follows the cleanup hooks. It must leave `Host::activities`.
  virtual void finish() = 0;

 protected:
  ~Activity() = default;
};

// A realm's addons, and all that they have to be told about when it ends.
class Host : Pinned {
 public:
  struct CleanupHook {
    napi_cleanup_hook function;
    void* argument;
    bool operator==(const CleanupHook&) const = default;
  };

  explicit Host(Realm& realm);

  Env& add_env(int32_t version, std::string file_url);

  // With a count of zero it is weak. With an empty value it is only a finalizer, for `expire`.
  Reference& refer(Env& env, Value value, uint32_t count, Finalizer finalizer = {});
  void weaken(Reference& reference);
  // Its finalizer runs soon, from the loop. This may be called during a collection.
  void expire(Reference& reference);
  // Its finalizer will not run.
  void remove(Reference& reference);

  // Tells the collector of native memory that objects keep alive, and returns the total.
  int64_t count_external(int64_t change);

  // Ends the addons: no JavaScript runs for them from here on.
  void end();

  std::vector<CleanupHook> cleanup_hooks;
  std::unordered_set<Activity*> activities;
  // Asynchronous hooks that have begun. One may finish on another thread, and too late.
  std::shared_ptr<std::atomic<size_t>> unfinished_cleanups =
      std::make_shared<std::atomic<size_t>>();

 private:
  static void move(Reference& reference, Reference::List& to);
  void run_due_finalizers();
  void run_cleanup_hooks();
  void for_each_activity(void (Activity::*step)());

  Realm& realm_;
  std::list<Env> envs_;
  Reference::List plain_;
  Reference::List watched_;  // Those with a finalizer, oldest first.
  Reference::List due_;
  int64_t external_bytes_ = 0;
  bool is_scheduled_ = false;
};

}  // namespace spindle::napi
