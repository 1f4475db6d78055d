#include "modules/worker_threads/spare_realm.h"

#include <chrono>
#include <condition_variable>
#include <mutex>

#include "base/quota.h"
#include "engine/convert.h"
#include "engine/units.h"

namespace spindle {
namespace {

constexpr Nanos kPatience = kSecond;
// What C++ and V8's own frames may use beyond JavaScript's limit.
constexpr size_t kStackReserve = size_t{512} << 10;

Result<Thread> start_thread(const Realm::Options& options, Task body) {
  return Thread::start("spindle-worker", std::move(body), options.stack_bytes + kStackReserve);
}

// Where a spare thread waits for its work.
class Seat {
 public:
  // Takes `body`, unless the thread has given up. With an empty one, it gives up now.
  bool give(RealmBody& body) {
    const std::scoped_lock guard(mutex_);
    if (std::exchange(is_settled_, true)) return false;
    body_ = std::move(body);
    settled_.notify_one();
    return true;
  }

  RealmBody wait() {
    std::unique_lock lock(mutex_);
    settled_.wait_for(lock, std::chrono::nanoseconds(kPatience), [this] { return is_settled_; });
    is_settled_ = true;
    return std::move(body_);
  }

 private:
  std::mutex mutex_;
  std::condition_variable settled_;
  RealmBody body_;
  bool is_settled_ = false;
};

void prepare_and_wait(const Realm::Options& options, Seat& seat) {
  Result<std::unique_ptr<Realm>> made = Realm::create(options);
  if (made) {
    Realm& realm = **made;
    const v8::HandleScope handles(realm.isolate());
    for (const char* unit : {"#worker_threads/start", "#worker_threads/port"})
      std::ignore = require_unit(realm, js::name(realm, unit));
  }
  // What was lacking may have come free by then.
  if (RealmBody body = seat.wait()) body(made ? std::move(made) : Realm::create(options));
}

// A state of the parent's realm.
struct Spare {
  ~Spare() { dismiss(); }

  void dismiss() {
    if (RealmBody none; seat) std::exchange(seat, nullptr)->give(none);
    thread.join();
  }

  std::shared_ptr<Seat> seat;
  Thread thread;
  size_t stack_bytes = 0;
  std::optional<Nanos> worker_ended_at;
};

}  // namespace

Result<Thread> start_with_realm(Realm& parent, const Realm::Options& options, RealmBody body) {
  auto& spare = parent.state<Spare>();
  // A limited heap could fill up before anybody is there to catch that.
  const bool is_plain =
      options.max_old_bytes == 0 && options.max_young_bytes == 0 && options.code_range_bytes == 0;
  const bool uses_spare =
      is_plain && spare.seat && spare.stack_bytes == options.stack_bytes && spare.seat->give(body);
  if (uses_spare) spare.seat.reset();
  Result<Thread> thread = uses_spare
                              ? std::move(spare.thread)
                              : start_thread(options, [options, body = std::move(body)]() mutable {
                                  body(Realm::create(options));
                                });

  const std::optional<Nanos> ended_at = std::exchange(spare.worker_ended_at, std::nullopt);
  if (!is_plain || cpu_quota() < 2 || !ended_at || monotonic_now() - *ended_at > kPatience)
    return thread;
  spare.dismiss();
  const auto seat = std::make_shared<Seat>();
  if (auto next = start_thread(options, [options, seat] { prepare_and_wait(options, *seat); })) {
    spare.seat = seat;
    spare.thread = std::move(*next);
    spare.stack_bytes = options.stack_bytes;
  }
  return thread;
}

void note_worker_ended(Realm& parent) { parent.state<Spare>().worker_ended_at = monotonic_now(); }

}  // namespace spindle
