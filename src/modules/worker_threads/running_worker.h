#pragma once

#include <map>

#include "base/thread.h"
#include "engine/callback.h"
#include "modules/worker_threads/worker_thread.h"

namespace spindle {

// A worker, as its parent owns it. Closing it terminates the worker, and waits for its thread.
class RunningWorker final : public Resource {
 public:
  // The exit code, the description of an uncaught error, and the runtime's own error.
  using OnExit = js::Callback<int, js::Value, std::optional<Error>>;

  RunningWorker(Realm& realm, std::shared_ptr<WorkerThread> shared, js::Callback<> on_online,
                OnExit on_exit);

  Result<void> start(Lease<RunningWorker> self);

  // `question(realm)` runs as an interrupt of the worker. `done` gets its answer, or an error if
  // the worker ends first.
  template <class T, class Question>
  void ask(Question question, js::Done<T> done) {
    auto answer = std::make_shared<Result<T>>(fail(not_running()));
    send([answer, question](Realm& realm) { *answer = question(realm); },
         [answer, done = std::move(done)] { done(std::move(*answer)); });
  }

  static Error not_running();

  Hold& hold() { return hold_; }
  void on_close() override;
  std::string_view active_name() const override { return hold_.is_set() ? "MessagePort" : ""; }

 private:
  void send(WorkerThread::Errand question, Task on_settled);
  void settle(uint64_t question);
  void report(WorkerThread::Ending ending);

  Realm& realm_;
  Lease<RunningWorker> self_;
  std::shared_ptr<WorkerThread> shared_;
  js::Callback<> on_online_;
  OnExit on_exit_;
  std::map<uint64_t, Task> unanswered_;
  uint64_t last_question_ = 0;
  Hold hold_;
  Hold hold_for_answers_;
  Thread thread_;
};

}  // namespace spindle
