#pragma once

#include <v8-platform.h>

#include <map>
#include <memory>
#include <mutex>

namespace spindle {

// Gives V8 our thread pool for its background work, and each isolate's loop for the rest.
class Platform final : public v8::Platform {
 public:
  static Platform& instance();

  // Between these two calls, which bracket its life, the isolate's tasks go to `runner`.
  void attach(v8::Isolate* isolate, std::shared_ptr<v8::TaskRunner> runner);
  void detach(v8::Isolate* isolate);

  int NumberOfWorkerThreads() override;
  std::shared_ptr<v8::TaskRunner> GetForegroundTaskRunner(v8::Isolate* isolate,
                                                          v8::TaskPriority priority) override;
  double MonotonicallyIncreasingTime() override;
  double CurrentClockTimeMillis() override;
  v8::TracingController* GetTracingController() override { return &tracing_; }

 private:
  std::unique_ptr<v8::JobHandle> CreateJobImpl(v8::TaskPriority priority,
                                               std::unique_ptr<v8::JobTask> task,
                                               const v8::SourceLocation& location) override;
  void PostTaskOnWorkerThreadImpl(v8::TaskPriority priority, std::unique_ptr<v8::Task> task,
                                  const v8::SourceLocation& location) override;
  void PostDelayedTaskOnWorkerThreadImpl(v8::TaskPriority priority, std::unique_ptr<v8::Task> task,
                                         double delay_seconds,
                                         const v8::SourceLocation& location) override;

  v8::TracingController tracing_;
  std::mutex mutex_;
  std::map<v8::Isolate*, std::shared_ptr<v8::TaskRunner>> runners_;
};

}  // namespace spindle
