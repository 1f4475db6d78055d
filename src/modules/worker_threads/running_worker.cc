#include "modules/worker_threads/running_worker.h"

#include "modules/worker_threads/port.h"
#include "modules/worker_threads/spare_realm.h"

namespace spindle {
namespace {

// A way to reach a worker's owner from the worker's thread.
class Parent {
 public:
  Parent(Realm& realm, Lease<RunningWorker> owner)
      : mailbox_(realm.loop().mailbox()), realm_(&realm), owner_(owner) {}

  template <class Visit>
  void tell(Visit visit) const {
    mailbox_->post([realm = realm_, owner = owner_, visit = std::move(visit)]() mutable {
      if (RunningWorker* worker = realm->resources().find(owner)) visit(*worker);
    });
  }

 private:
  std::shared_ptr<Mailbox> mailbox_;
  Realm* realm_;
  Lease<RunningWorker> owner_;
};

}  // namespace

RunningWorker::RunningWorker(Realm& realm, std::shared_ptr<WorkerThread> shared,
                             js::Callback<> on_online, OnExit on_exit)
    : realm_(realm),
      shared_(std::move(shared)),
      on_online_(std::move(on_online)),
      on_exit_(std::move(on_exit)),
      hold_(realm.loop(), true),
      hold_for_answers_(realm.loop()) {}

Result<void> RunningWorker::start(Lease<RunningWorker> self) {
  self_ = self;
  auto body = [shared = shared_,
               parent = Parent(realm_, self)](Result<std::unique_ptr<Realm>> made) {
    WorkerThread::Ending ending = shared->run(
        std::move(made), [&] { parent.tell([](RunningWorker& owner) { owner.on_online_(); }); });
    parent.tell([ending = std::move(ending)](RunningWorker& owner) mutable {
      owner.report(std::move(ending));
    });
  };
  return start_with_realm(realm_, shared_->limits, std::move(body)).transform([&](Thread thread) {
    thread_ = std::move(thread);
  });
}

Error RunningWorker::not_running() {
  return Error::plain("ERR_WORKER_NOT_RUNNING", "Worker instance not running");
}

void RunningWorker::send(WorkerThread::Errand question, Task on_settled) {
  unanswered_.emplace(++last_question_, std::move(on_settled));
  hold_for_answers_.set(true);
  shared_->interrupt([question = std::move(question), id = last_question_,
                      parent = Parent(realm_, self_)](Realm& realm) mutable {
    question(realm);
    parent.tell([id](RunningWorker& owner) { owner.settle(id); });
  });
}

void RunningWorker::settle(uint64_t question) {
  const auto entry = unanswered_.extract(question);
  hold_for_answers_.set(!unanswered_.empty());
  if (entry) entry.mapped()();
}

void RunningWorker::on_close() {
  shared_->terminate();
  thread_.join();
  hold_.set(false);
  hold_for_answers_.set(false);
}

void RunningWorker::report(WorkerThread::Ending ending) {
  realm_.resources().close(self_);
  if (realm_.is_stopping()) return;
  note_worker_ended(realm_);
  for (auto& [id, on_settled] : std::exchange(unanswered_, {})) on_settled();
  const v8::HandleScope handles(realm_.isolate());
  const std::optional<Unpacked> error =
      ending.uncaught ? unpack(realm_, *ending.uncaught) : std::nullopt;
  on_exit_(ending.exit_code, error ? error->value : v8::Undefined(realm_.isolate()).As<v8::Value>(),
           std::move(ending.failure));
}

}  // namespace spindle
