#include <mutex>

#include "engine/binding.h"
#include "modules/pool/task_queue.h"
#include "modules/worker_threads/port.h"
#include "monitor/metrics.h"
#include "monitor/recorder.h"

namespace spindle {
namespace {

using Id = TaskQueue::Id;

class Owner;

// What a pool's threads share. `realm` and `owner` are for use in mail to `mailbox` only.
struct Shared {
  TaskQueue queue;
  DurationHistogram waits;  // The owner's thread records these two.
  DurationHistogram runs;
  std::shared_ptr<Mailbox> mailbox;
  Realm* realm = nullptr;
  Lease<Owner> owner;

  template <class Call>
  void tell_owner(Call call) const {
    mailbox->post([realm = realm, lease = owner, call = std::move(call)] {
      if (const Owner* open = realm->resources().find(lease)) call(*open);
    });
  }
};

// By these numbers a runner finds its pool.
struct Directory {
  std::mutex mutex;
  std::map<uint64_t, std::shared_ptr<Shared>> pools;
  uint64_t last_number = 0;
};

// A pool is labelled by its place among the open ones, so that labels stay few however many come
// and go.
void add_pool_metrics(Directory& all, monitor::Exposition& out) {
  constexpr size_t kMostPools = 32;
  const std::scoped_lock guard(all.mutex);
  size_t place = 0;
  for (const auto& [number, pool] : all.pools) {
    if (place == kMostPools) break;
    const std::string labels = monitor::label("pool", std::to_string(place++));
    out.add({"spindle_pool_threads", "gauge", "Threads serving a spindle:pool."}, labels,
            static_cast<double>(pool->queue.runners()));
    out.add({"spindle_pool_queue_length", "gauge", "Tasks waiting for a thread."}, labels,
            static_cast<double>(pool->queue.waiting()));
    add_histogram(out,
                  {"spindle_pool_wait_seconds", "histogram", "How long tasks waited for a thread."},
                  labels, pool->waits);
    add_histogram(out, {"spindle_pool_run_seconds", "histogram", "How long tasks ran."}, labels,
                  pool->runs);
  }
}

Directory& directory() {
  static Directory& instance = []() -> Directory& {
    auto* made = new Directory;
    monitor::add_metrics_source([made](monitor::Exposition& out) { add_pool_metrics(*made, out); });
    return *made;
  }();
  return instance;
}

enum class Outcome : uint8_t { kReturned, kThrew, kUnreadable };

class Owner final : public Resource {
 public:
  // The task, how it ended, its value, and its wait and run times in microseconds.
  using OnEnd = js::Callback<Id, Outcome, js::Value, double, double>;

  Owner(Realm& realm, OnEnd on_end, js::Callback<Id> on_start)
      : on_start(std::move(on_start)),
        hold(realm.loop()),
        realm_(realm),
        on_end_(std::move(on_end)) {
    shared->mailbox = realm.loop().mailbox();
    shared->realm = &realm;
    const std::scoped_lock guard(directory().mutex);
    number = ++directory().last_number;
    directory().pools[number] = shared;
  }

  void report(Id task, Outcome outcome, const Message& message, Nanos wait, Nanos run) const {
    if (realm_.is_stopping()) return;
    shared->waits.record(wait);
    shared->runs.record(run);
    const v8::HandleScope handles(realm_.isolate());
    const std::optional<Unpacked> result = unpack(realm_, message);
    if (!result) return;
    on_end_(task, result->failed ? Outcome::kUnreadable : outcome, result->value,
            static_cast<double>(wait) / kMicrosecond, static_cast<double>(run) / kMicrosecond);
  }

  void on_close() override {
    hold.set(false);
    const std::scoped_lock guard(directory().mutex);
    directory().pools.erase(number);
  }

  const std::shared_ptr<Shared> shared = std::make_shared<Shared>();
  const js::Callback<Id> on_start;
  Hold hold;
  uint64_t number = 0;

 private:
  Realm& realm_;
  OnEnd on_end_;
};

class PoolHandle final : public js::Wrapped {
 public:
  static std::pair<PoolHandle*, uint64_t> create(Realm& realm, Owner::OnEnd on_end,
                                                 js::Callback<Id> on_start) {
    auto owner = std::make_unique<Owner>(realm, std::move(on_end), std::move(on_start));
    const uint64_t number = owner->number;
    auto* handle = js::make<PoolHandle>(realm);
    handle->shared_ = owner->shared;
    handle->shared_->owner = realm.resources().adopt(std::move(owner));
    return {handle, number};
  }

  Result<void> submit(Realm& realm, Id id, js::Value value,
                      const std::optional<Transfers>& transfers, std::string handler,
                      bool is_timed) {
    monitor::Recorder::of(realm).note_caller("spindle:pool");
    return pack(realm, value, transfers).transform([&](Message message) {
      shared_->queue.submit(
          {id, std::move(message), std::move(handler), is_timed, monotonic_now()});
    });
  }

  Id cancel(Id task) { return shared_->queue.cancel(task); }
  std::vector<Id> drop_waiting(double most) {
    return shared_->queue.drop_waiting(static_cast<size_t>(std::clamp(most, 0.0, 1e15)));
  }
  size_t waiting() const { return shared_->queue.waiting(); }
  std::optional<Id> retire(Id runner) { return shared_->queue.retire(runner); }
  std::vector<Id> retire_idle(uint32_t idle_ms, size_t most) {
    return shared_->queue.retire_idle(idle_ms * kMillisecond, most);
  }

  void set_held(Realm& realm, bool held) {
    if (Owner* owner = realm.resources().find(shared_->owner)) owner->hold.set(held);
  }
  void close(Realm& realm) { realm.resources().close(shared_->owner); }

 private:
  std::shared_ptr<Shared> shared_;
};

// A pool thread's state.
struct Runner {
  // The task's value, or the error in reading it; its handler; and whether it could not be read.
  using OnTask = js::Callback<js::Value, std::string_view, bool>;

  explicit Runner(Realm& realm) : realm(realm), hold(realm.loop(), true) {}

  void run_next() {
    if (realm.is_stopping()) return;
    const std::optional<TaskQueue::Task> task = shared->queue.take(id);
    if (!task) return;
    started_at = monotonic_now();
    waited = started_at - task->queued_at;
    if (task->is_timed)
      shared->tell_owner([task = task->id](const Owner& owner) { owner.on_start(task); });
    const v8::HandleScope handles(realm.isolate());
    if (const std::optional<Unpacked> input = unpack(realm, task->value)) {
      on_task(input->value, task->handler, input->failed);
    }
  }

  Realm& realm;
  Hold hold;
  std::shared_ptr<Shared> shared;
  Id id = 0;
  OnTask on_task;
  Nanos started_at = 0;
  Nanos waited = 0;
};

void serve(Realm& realm, uint64_t number, Id id, Runner::OnTask on_task) {
  const std::scoped_lock guard(directory().mutex);
  const auto pool = directory().pools.find(number);
  if (pool == directory().pools.end()) return;
  auto& runner = realm.state<Runner>();
  runner.shared = pool->second;
  runner.id = id;
  runner.on_task = std::move(on_task);
  runner.shared->queue.enlist(id, realm.loop().mailbox(), [&runner] { runner.run_next(); });
}

Result<void> finish(Realm& realm, Outcome outcome, js::Value value,
                    const std::optional<Transfers>& transfers) {
  return pack(realm, value, transfers).transform([&](Message message) {
    const auto& runner = realm.state<Runner>();
    const Nanos ran = monotonic_now() - runner.started_at;
    const Id task = runner.shared->queue.finish(runner.id);
    if (task == 0) return;
    runner.shared->tell_owner(
        [task, outcome, message = std::move(message), waited = runner.waited,
         ran](const Owner& owner) { owner.report(task, outcome, message, waited, ran); });
  });
}

constexpr js::Member kMembers[] = {
    js::function<&serve>("serve"),
    js::function<&finish>("finish"),
    js::constant("RETURNED", Outcome::kReturned),
    js::constant("THREW", Outcome::kThrew),
    js::function<&PoolHandle::create>("createPool"),
    js::type<PoolHandle>("PoolHandle"),
    js::method<&PoolHandle::submit>("submit"),
    js::method<&PoolHandle::cancel>("cancel"),
    js::method<&PoolHandle::drop_waiting>("dropWaiting"),
    js::method<&PoolHandle::waiting>("waiting"),
    js::method<&PoolHandle::retire>("retire"),
    js::method<&PoolHandle::retire_idle>("retireIdle"),
    js::method<&PoolHandle::set_held>("setHeld"),
    js::method<&PoolHandle::close>("close"),
};

}  // namespace

extern constexpr js::Module kPoolBinding{"pool", kMembers};

}  // namespace spindle
