#include "engine/foreground_tasks.h"

#include <algorithm>
#include <map>

#include "engine/realm.h"

namespace spindle {
namespace {

// A task may settle promises, so it counts as an entry into JavaScript.
void run_task(Realm& realm, v8::Task& task) {
  if (realm.is_stopping()) return;
  const v8::HandleScope handles(realm.isolate());
  const Realm::Entry entry(realm);
  task.Run();
}

class DelayedTasks {
 public:
  explicit DelayedTasks(Realm& realm)
      : realm_(realm), timer_(realm.loop().timers(), [this] { run_first(); }) {}

  void add(Nanos deadline, std::unique_ptr<v8::Task> task) {
    tasks_.emplace(deadline, std::move(task));
    timer_.start_at(tasks_.begin()->first);
  }

 private:
  void run_first() {
    const auto first = tasks_.extract(tasks_.begin());
    if (!tasks_.empty()) timer_.start_at(tasks_.begin()->first);
    run_task(realm_, *first.mapped());
  }

  Realm& realm_;
  std::multimap<Nanos, std::unique_ptr<v8::Task>> tasks_;
  Timer timer_;
};

// Called from any thread. The realm is touched only by mail, which runs only while it exists.
class ForegroundRunner final : public v8::TaskRunner {
 public:
  explicit ForegroundRunner(Realm& realm) : realm_(&realm), mailbox_(realm.loop().mailbox()) {}

  bool IdleTasksEnabled() override { return false; }
  bool NonNestableTasksEnabled() const override { return true; }
  bool NonNestableDelayedTasksEnabled() const override { return true; }

 private:
  using TaskPtr = std::unique_ptr<v8::Task>;

  void PostTaskImpl(TaskPtr task, const v8::SourceLocation& /*location*/) override {
    mailbox_->post([realm = realm_, task = std::move(task)] { run_task(*realm, *task); });
  }

  void PostDelayedTaskImpl(TaskPtr task, double seconds,
                           const v8::SourceLocation& /*location*/) override {
    constexpr double kLongestSeconds = 1e9;
    const Nanos deadline =
        monotonic_now() + static_cast<Nanos>(std::min(seconds, kLongestSeconds) * kSecond);
    mailbox_->post([realm = realm_, deadline, task = std::move(task)]() mutable {
      realm->state<DelayedTasks>().add(deadline, std::move(task));
    });
  }

  void PostNonNestableTaskImpl(TaskPtr task, const v8::SourceLocation& location) override {
    PostTaskImpl(std::move(task), location);
  }

  void PostNonNestableDelayedTaskImpl(TaskPtr task, double seconds,
                                      const v8::SourceLocation& location) override {
    PostDelayedTaskImpl(std::move(task), seconds, location);
  }

  Realm* realm_;
  std::shared_ptr<Mailbox> mailbox_;
};

}  // namespace

std::shared_ptr<v8::TaskRunner> make_foreground_runner(Realm& realm) {
  return std::make_shared<ForegroundRunner>(realm);
}

}  // namespace spindle
