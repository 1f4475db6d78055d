#include "modules/worker_threads/worker_thread.h"

#include "monitor/agent.h"

namespace spindle {
namespace {

constexpr Export kStart{"#worker_threads/start", "start"};

std::atomic<uint64_t> last_id = 0;

}  // namespace

uint64_t WorkerThread::next_id() { return ++last_id; }

WorkerThread::Ending WorkerThread::run(const std::function<void()>& on_online) {
  Ending ending;
  Result<std::unique_ptr<Realm>> made = Realm::create(limits);
  if (!made) {
    ending.failure = Error::plain("ERR_WORKER_INIT_FAILED", "Worker initialization failure: " +
                                                                std::string(made.error().code()));
    return ending;
  }
  std::unique_ptr<Realm> realm = std::move(*made);
  realm->state<OwnWorkerThread>().thread = this;
  realm->state<CommandLine>() = std::move(command_line);
  realm->state<RealmEnvironment>().variables = std::move(environment);
  realm->isolate()->AddNearHeapLimitCallback(on_heap_limit, this);
  monitor::Agent::of(*realm).attach("worker " + std::to_string(id));
  if (admit(realm.get())) {
    on_online();
    ending.exit_code = realm->run(kStart);
  }
  admit(nullptr);
  realm.reset();
  greeting = {};  // If it was never read, its ports are still open.

  ending.uncaught = std::move(uncaught);
  if (out_of_memory_) {
    ending.exit_code = 1;
    ending.failure =
        Error::plain("ERR_WORKER_OUT_OF_MEMORY",
                     "Worker terminated due to reaching memory limit: JS heap out of memory");
  }
  return ending;
}

// Makes `realm` the one that `terminate` stops. Returns false if that has been called already.
bool WorkerThread::admit(Realm* realm) {
  const std::scoped_lock guard(mutex_);
  realm_ = realm;
  if (realm != nullptr) heartbeat_ = realm->loop().heartbeat();
  return !terminated_;
}

void WorkerThread::terminate() {
  const std::scoped_lock guard(mutex_);
  terminated_ = true;
  if (realm_ != nullptr) realm_->stop();
}

std::shared_ptr<const Heartbeat> WorkerThread::heartbeat() const {
  const std::scoped_lock guard(mutex_);
  return heartbeat_;
}

// V8 aborts the process unless the allocation in hand then succeeds, and that may be one array's
// whole new store. So the limit is lifted past the largest there can be; nothing else gets to use
// the room, because JavaScript ends at its next check.
size_t WorkerThread::on_heap_limit(void* self, size_t limit, size_t /*initial_limit*/) {
  constexpr size_t kLargestAllocation = size_t{2} << 30;
  auto& worker = *static_cast<WorkerThread*>(self);
  worker.out_of_memory_ = true;
  worker.terminate();
  return limit + kLargestAllocation;
}

}  // namespace spindle
