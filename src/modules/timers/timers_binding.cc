// One native timer serves all of a realm's timer lists.
#include "engine/binding.h"

namespace spindle {
namespace {

constexpr Export kRunTimers{"#timers/lists", "runTimers"};

// Times are whole milliseconds since this was made, which keeps them small integers.
class ListClock {
 public:
  explicit ListClock(Realm& realm)
      : realm_(realm), timer_(realm.loop().timers(), [this] { fire(); }), hold_(realm.loop()) {
    realm.resources().adopt(std::make_unique<Listing>(hold_));
  }

  // The clock is most of a timer's cost. The cycle counter is cheaper to read, and can tell that
  // the millisecond is still the same, since it counts at least once a nanosecond.
  int64_t now() {
    const uint64_t cycles = __builtin_ia32_rdtsc();
    if (cycles - read_at_cycles_ < safe_cycles_) return reading_;
    const Nanos age = monotonic_now() - origin_;
    read_at_cycles_ = cycles;
    safe_cycles_ = kMillisecond - age % kMillisecond;
    return reading_ = age / kMillisecond;
  }
  void wake_at(double time) { timer_.start_at(origin_ + static_cast<Nanos>(time) * kMillisecond); }
  void hold(bool held) { hold_.set(held); }

 private:
  // Shows the timers among what keeps the loop alive.
  struct Listing final : Resource {
    explicit Listing(const Hold& held) : hold(held) {}
    void on_close() override {}
    std::string_view active_name() const override { return hold.is_set() ? "Timers" : ""; }
    const Hold& hold;
  };

  // A timer that throws ends the call, and the rest run in the next one before anything is drained.
  void fire() {
    const v8::HandleScope handles(realm_.isolate());
    const Realm::Entry entry(realm_);
    js::Value now = js::to_js(realm_, (realm_.loop().now() - origin_) / kMillisecond);
    while (realm_.enter(kRunTimers, {&now, 1}).IsEmpty() && !realm_.is_stopping()) {
    }
  }

  Realm& realm_;
  const Nanos origin_ = monotonic_now() - kMillisecond;
  int64_t reading_ = 0;
  uint64_t read_at_cycles_ = 0;
  uint64_t safe_cycles_ = 0;
  Timer timer_;
  Hold hold_;
};

int64_t now(Realm& realm) { return realm.state<ListClock>().now(); }
void wake_at(Realm& realm, double time) { realm.state<ListClock>().wake_at(time); }
void hold(Realm& realm, bool held) { realm.state<ListClock>().hold(held); }

constexpr js::Member kMembers[] = {
    js::function<&now>("now"),
    js::function<&wake_at>("wakeAt"),
    js::function<&hold>("hold"),
};

}  // namespace

extern constexpr js::Module kTimersBinding{"timers", kMembers};

}  // namespace spindle
