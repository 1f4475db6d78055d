#include "modules/vm/run_limit.h"

#include <semaphore.h>

#include <csignal>

#include "base/fd.h"
#include "base/thread.h"
#include "modules/module/compile.h"

namespace spindle {
namespace {

// A handler has no argument to find the innermost interruptible run by.
std::atomic<sem_t*> interruptible = nullptr;

void on_sigint(int number) {
  if (sem_t* alarm = interruptible.load()) {
    sem_post(alarm);
  } else {  // A listener added during the run has been removed, and has put this handler back.
    std::signal(number, SIG_DFL);
    std::raise(number);
  }
}

// Turns SIGINT into a post of `alarm` while it exists.
class SigintRoute : Pinned {
 public:
  explicit SigintRoute(sem_t& alarm) : outer_(interruptible.exchange(&alarm)) {
    struct sigaction action{};
    action.sa_handler = on_sigint;
    action.sa_flags = SA_RESTART;
    sigaction(SIGINT, &action, &previous_);
  }
  ~SigintRoute() {
    struct sigaction current{};
    sigaction(SIGINT, nullptr, &current);
    if (current.sa_handler == on_sigint) sigaction(SIGINT, &previous_, nullptr);
    interruptible = outer_;
  }

 private:
  sem_t* outer_;
  struct sigaction previous_{};
};

// A thread that terminates JavaScript when the limit is reached.
class Guard : Pinned {
 public:
  Guard(Realm& realm, RunLimit limit) : limit_(limit) {
    sem_init(&alarm_, 0, 0);
    if (limit.breaks_on_sigint && realm.is_main()) route_.emplace(alarm_);
    thread_ = Thread::start("spindle-vm", [this, isolate = realm.isolate()] {
      breach_ = await_breach();
      if (breach_) isolate->TerminateExecution();
    });
  }

  std::optional<Error> start_failure() const {
    return thread_ ? std::nullopt : std::optional(thread_.error());
  }

  // Returns why it terminated JavaScript, if it did.
  std::optional<Error> dismiss() {
    route_.reset();
    is_dismissed_ = true;
    sem_post(&alarm_);
    thread_->join();
    return std::move(breach_);
  }

 private:
  std::optional<Error> await_breach() {
    constexpr Nanos kSecond = 1000 * kMillisecond;
    const Nanos end = monotonic_now() + limit_.milliseconds.value_or(0) * kMillisecond;
    const timespec deadline{.tv_sec = end / kSecond, .tv_nsec = end % kSecond};
    const int outcome = retry_interrupted([&] {
      return limit_.milliseconds ? sem_clockwait(&alarm_, CLOCK_MONOTONIC, &deadline)
                                 : sem_wait(&alarm_);
    });
    if (is_dismissed_) return std::nullopt;
    if (outcome == 0) {
      return Error::plain("ERR_SCRIPT_EXECUTION_INTERRUPTED",
                          "Script execution was interrupted by `SIGINT`");
    }
    return Error::plain("ERR_SCRIPT_EXECUTION_TIMEOUT",
                        "Script execution timed out after " +
                            std::to_string(limit_.milliseconds.value_or(0)) + "ms");
  }

  RunLimit limit_;
  sem_t alarm_{};
  std::atomic<bool> is_dismissed_ = false;
  std::optional<Error> breach_;
  std::optional<SigintRoute> route_;
  Result<Thread> thread_;
};

}  // namespace

Result<js::Value> run_within(Realm& realm, const std::optional<RunLimit>& limit, bool shows_excerpt,
                             const std::function<v8::MaybeLocal<v8::Value>()>& body) {
  std::optional<Guard> guard;
  if (limit) {
    if (auto failure = guard.emplace(realm, *limit).start_failure()) return fail(*failure);
  }
  v8::TryCatch catcher(realm.isolate());
  const v8::MaybeLocal<v8::Value> result = body();
  if (std::optional<Error> breach = guard ? guard->dismiss() : std::nullopt) {
    realm.isolate()->CancelTerminateExecution();
    // The worker's own termination may have been cancelled along with ours.
    if (realm.is_stopping()) realm.isolate()->TerminateExecution();
    catcher.Reset();
    return fail(std::move(*breach));
  }
  if (js::Value value; result.ToLocal(&value)) return value;
  if (shows_excerpt) return rethrow_with_excerpt(realm, catcher);
  if (!catcher.HasTerminated()) catcher.ReThrow();
  return fail(Error::thrown());
}

}  // namespace spindle
