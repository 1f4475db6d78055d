#include "modules/vm/run_limit.h"

#include <chrono>
#include <semaphore>

#include "base/thread.h"
#include "modules/module/compile.h"

namespace spindle {

Result<js::Value> run_within(Realm& realm, std::optional<uint32_t> limit_ms, bool shows_excerpt,
                             const std::function<v8::MaybeLocal<v8::Value>()>& body) {
  std::binary_semaphore finished{0};
  bool timed_out = false;
  Result<Thread> guard;
  if (limit_ms) {
    guard = Thread::start("spindle-vm", [&] {
      timed_out = !finished.try_acquire_for(std::chrono::milliseconds(*limit_ms));
      if (timed_out) realm.isolate()->TerminateExecution();
    });
    if (!guard) return fail(std::move(guard.error()));
  }
  v8::TryCatch catcher(realm.isolate());
  const v8::MaybeLocal<v8::Value> result = body();
  finished.release();
  guard->join();

  if (timed_out) {
    realm.isolate()->CancelTerminateExecution();
    // The worker's own termination may have been cancelled along with ours.
    if (realm.is_stopping()) realm.isolate()->TerminateExecution();
    catcher.Reset();
    return fail(Error::plain("ERR_SCRIPT_EXECUTION_TIMEOUT", "Script execution timed out after " +
                                                                 std::to_string(*limit_ms) + "ms"));
  }
  if (js::Value value; result.ToLocal(&value)) return value;
  if (shows_excerpt) return rethrow_with_excerpt(realm, catcher);
  if (!catcher.HasTerminated()) catcher.ReThrow();
  return fail(Error::thrown());
}

}  // namespace spindle
