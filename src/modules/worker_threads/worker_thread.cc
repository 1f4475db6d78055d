#include "modules/worker_threads/worker_thread.h"

#include <set>

#include "monitor/agent.h"

namespace spindle {
namespace {

constexpr Export kStart{"#worker_threads/start", "start"};

struct Roll {
  std::mutex mutex;
  std::set<uint64_t> starting;
};

Roll& roll() {
  static Roll& instance = *new Roll;
  return instance;
}

}  // namespace

uint64_t WorkerThread::next_id() {
  static std::atomic<uint64_t> last = 0;
  return ++last;
}

WorkerThread::WorkerThread(uint64_t given_id) : id(given_id) {
  const std::scoped_lock guard(roll().mutex);
  roll().starting.insert(id);
}

bool WorkerThread::is_starting(uint64_t id) {
  const std::scoped_lock guard(roll().mutex);
  return roll().starting.contains(id);
}

void WorkerThread::mark_started() const {
  const std::scoped_lock guard(roll().mutex);
  roll().starting.erase(id);
}

WorkerThread::Ending WorkerThread::run(Result<std::unique_ptr<Realm>> made,
                                       const std::function<void()>& on_online) {
  Ending ending;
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
    realm->loop().before_poll([this] { mark_started(); });
    ending.exit_code = realm->run(kStart);
  } else {
    ending.exit_code = 0;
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
  request_errands();
  return !terminated_;
}

void WorkerThread::terminate() {
  const std::scoped_lock guard(mutex_);
  terminated_ = true;
  if (realm_ != nullptr) realm_->stop();
}

void WorkerThread::interrupt(Errand errand) {
  const std::scoped_lock guard(mutex_);
  errands_.push_back(std::move(errand));
  request_errands();
}

// Call it with the lock held. Whichever of the script and the loop comes first runs them.
void WorkerThread::request_errands() {
  if (realm_ == nullptr || errands_.empty()) return;
  realm_->isolate()->RequestInterrupt(run_errands, this);
  realm_->loop().mailbox()->post(
      [this, isolate = realm_->isolate()] { run_errands(isolate, this); });
}

void WorkerThread::run_errands(v8::Isolate* isolate, void* self) {
  auto& worker = *static_cast<WorkerThread*>(self);
  Realm& realm = Realm::of(isolate);
  if (realm.is_stopping()) return;
  std::unique_lock lock(worker.mutex_);
  std::vector<Errand> errands = std::exchange(worker.errands_, {});
  lock.unlock();
  const v8::HandleScope handles(isolate);
  for (Errand& errand : errands) errand(realm);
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
