#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "engine/message.h"
#include "engine/realm.h"
#include "modules/process/command_line.h"
#include "modules/process/environment.h"

namespace spindle {

// What a worker's thread and its parent share.
class WorkerThread : Pinned {
 public:
  using Errand = std::move_only_function<void(Realm&)>;

  struct Ending {
    int exit_code = 1;
    std::optional<Message> uncaught;  // The error, as worker_threads/errors.ts describes it.
    std::optional<Error> failure;     // Why the runtime ended it, or could not start it.
  };

  // The thread's whole life, in a realm made on it. `on_online` is called before the script runs.
  Ending run(Result<std::unique_ptr<Realm>> made, const std::function<void()>& on_online);
  // Any thread may call these, at any time.
  void terminate();
  // Runs `errand` on the worker's thread, even while its script is busy, so it must not run
  // JavaScript. It is dropped if the worker ends first.
  void interrupt(Errand errand);
  std::shared_ptr<const Heartbeat> heartbeat() const;
  static uint64_t next_id();
  // A worker counts as starting until its first turn, or its end.
  static bool is_starting(uint64_t id);
  explicit WorkerThread(uint64_t given_id);
  ~WorkerThread() { mark_started(); }

  // Set before the thread starts, and then its own.
  const uint64_t id;
  Realm::Options limits{.is_main = false};
  CommandLine command_line;
  std::shared_ptr<Environment> environment;
  Message greeting;
  std::optional<Message> uncaught;

  // Whether the parent reads the worker's stdout and stderr, by descriptor less one.
  std::array<std::atomic<bool>, 2> captured{};

 private:
  bool admit(Realm* realm);
  void mark_started() const;
  void request_errands();
  static void run_errands(v8::Isolate* isolate, void* self);
  static size_t on_heap_limit(void* self, size_t limit, size_t initial_limit);

  mutable std::mutex mutex_;
  Realm* realm_ = nullptr;
  std::shared_ptr<const Heartbeat> heartbeat_;
  std::vector<Errand> errands_;
  bool terminated_ = false;
  bool out_of_memory_ = false;
};

// A realm's state: null in the main thread.
struct OwnWorkerThread {
  WorkerThread* thread = nullptr;
};

}  // namespace spindle
