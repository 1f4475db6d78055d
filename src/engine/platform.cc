#include "engine/platform.h"

#include <libplatform/libplatform.h>

#include <algorithm>

#include "base/clock.h"
#include "base/quota.h"
#include "loop/thread_pool.h"

namespace spindle {
namespace {

class EngineJob final : public Job {
 public:
  explicit EngineJob(std::unique_ptr<v8::Task> task) : task_(std::move(task)) {}
  void work() override { task_->Run(); }

 private:
  std::unique_ptr<v8::Task> task_;
};

}  // namespace

Platform& Platform::instance() {
  static Platform& platform = *new Platform;  // Never destroyed: V8's threads may outlive main.
  return platform;
}

void Platform::attach(v8::Isolate* isolate, std::shared_ptr<v8::TaskRunner> runner) {
  const std::scoped_lock guard(mutex_);
  runners_[isolate] = std::move(runner);
}

void Platform::detach(v8::Isolate* isolate) {
  const std::scoped_lock guard(mutex_);
  runners_.erase(isolate);
}

int Platform::NumberOfWorkerThreads() {
  constexpr int kMostHelpers = 4;
  return std::clamp(static_cast<int>(cpu_quota()) - 1, 1, kMostHelpers);
}

std::shared_ptr<v8::TaskRunner> Platform::GetForegroundTaskRunner(v8::Isolate* isolate,
                                                                  v8::TaskPriority /*priority*/) {
  const std::scoped_lock guard(mutex_);
  return runners_.at(isolate);
}

double Platform::MonotonicallyIncreasingTime() { return to_seconds(monotonic_now()); }

double Platform::CurrentClockTimeMillis() { return SystemClockTimeMillis(); }

std::unique_ptr<v8::JobHandle> Platform::CreateJobImpl(v8::TaskPriority priority,
                                                       std::unique_ptr<v8::JobTask> task,
                                                       const v8::SourceLocation& /*location*/) {
  return v8::platform::NewDefaultJobHandle(this, priority, std::move(task),
                                           NumberOfWorkerThreads());
}

void Platform::PostTaskOnWorkerThreadImpl(v8::TaskPriority /*priority*/,
                                          std::unique_ptr<v8::Task> task,
                                          const v8::SourceLocation& /*location*/) {
  thread_pool::submit(Work::kEngine, std::make_unique<EngineJob>(std::move(task)));
}

void Platform::PostDelayedTaskOnWorkerThreadImpl(v8::TaskPriority /*priority*/,
                                                 std::unique_ptr<v8::Task> task,
                                                 double delay_seconds,
                                                 const v8::SourceLocation& /*location*/) {
  thread_pool::submit_after(static_cast<Nanos>(delay_seconds * kSecond), Work::kEngine,
                            std::make_unique<EngineJob>(std::move(task)));
}

}  // namespace spindle
