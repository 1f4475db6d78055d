#include "monitor/monitor.h"

#include <semaphore>

#include "base/thread.h"
#include "io/background_writer.h"
#include "monitor/admin.h"
#include "monitor/agent.h"
#include "monitor/control.h"
#include "monitor/control_client.h"
#include "monitor/metrics.h"
#include "monitor/recorder.h"

namespace spindle::monitor {
namespace {

Monitor* started_monitor = nullptr;  // Written once, before any other thread can read it.

// Waking the watchdog costs a loop a system call, so it stays up this long after the last activity.
constexpr Nanos kLinger = 250 * kMillisecond;
constexpr Nanos kRecordingLapse = 60 * kSecond;
constexpr Nanos kWaitForHeap = 3 * kMillisecond;

struct Wait final : Resource {
  Wait(Loop& loop, Task on_due) : timer(loop.timers(), std::move(on_due)) {}
  void on_close() override { timer.stop(); }
  Timer timer;
};

void apply_recording(Probe& probe, bool recording) {
  if (probe.is_recorded.get() == recording) return;
  probe.is_recorded.set(recording);
  probe.visit([recording](Realm& realm) {
    recording ? Recorder::of(realm).start() : Recorder::of(realm).stop();
  });
}

}  // namespace

Monitor::Monitor(const Settings& settings, std::unique_ptr<Loop> loop)
    : settings_(settings),
      loop_(std::move(loop)),
      log_(settings.log),
      next_look_(loop_->timers(), [this] { look(); }),
      recording_lapse_(loop_->timers(), [this] { set_recording(false); }),
      next_note_(loop_->timers(), [this] { note_long_callbacks(); }),
      wants_details_(settings.admin.has_value()),
      hold_(*loop_, true),
      waits_(*loop_) {}

Result<void> Monitor::start(const Settings& settings) {
  Result<std::unique_ptr<Loop>> loop = Loop::create();
  if (!loop) return fail(std::move(loop.error()));
  started_monitor = new Monitor(settings, std::move(*loop));
  if (Result<void> opened = get().open_sockets(); !opened) return opened;
  Result<Thread> thread = Thread::start("spindle-monitor", [] { get().loop_->run(); });
  if (!thread) return fail(std::move(thread.error()));
  thread->detach();
  std::at_quick_exit([] { get().finish(); });
  return {};
}

Monitor& Monitor::get() { return *started_monitor; }

Result<void> Monitor::open_sockets() {
  // A service must start even where somebody has taken the name, or Unix sockets are forbidden.
  control_ = ExchangeServer::open(*loop_, control_address(getpid()), ExchangeServer::Access::kOwner,
                                  serve_control)
                 .value_or(nullptr);
  if (!settings_.admin) return {};
  const AdminSubject subject{
      .unready = [this] { return unready(); },
      .dead = [this] { return blocked_past(settings_.live_limit); },
      .metrics = [this](ExchangeServer::Reply reply) { metrics(std::move(reply)); }};
  return open_admin_port(*loop_, *settings_.admin, subject).transform([&](auto server) {
    admin_ = std::move(server);
  });
}

// At exit: a stall that ends with the process still gets its length, and a connection that is on
// its way to a sibling still gets there.
void Monitor::finish() {
  constexpr Nanos kPatience = 200 * kMillisecond;
  if (!has_served_) return;
  auto done = std::make_shared<std::binary_semaphore>(0);
  loop_->mailbox()->post([this, done] {
    for (LoopWatch& watch : watches_) watch.finish();
    when_settled([done] { done->release(); });
  });
  std::ignore = done->try_acquire_for(std::chrono::nanoseconds(kPatience));
  io::BackgroundWriter::standard(STDERR_FILENO)->flush(kPatience);
}

void Monitor::when_settled(const std::function<void()>& task) {
  if (!is_settled || is_settled()) return task();
  after(kMillisecond, [this, task] { when_settled(task); });
}

void Monitor::add(std::shared_ptr<Probe> probe) {
  if (wants_details()) probe->heartbeat->count_phase_times();
  loop_->mailbox()->post([this, probe = std::move(probe)] {
    watches_.emplace_back(probe, log_, settings_.stall_threshold);
    apply_recording(*probe, recording_lapse_.is_active());
    if (probe->is_main) look();
  });
}

void Monitor::remove(std::shared_ptr<Probe> probe) {
  loop_->mailbox()->post([this, probe = std::move(probe)] {
    const auto watch = std::ranges::find(watches_, probe, &LoopWatch::probe);
    watch->finish();
    watches_.erase(watch);
  });
}

void Monitor::report_sync_call(Sample call) {
  loop_->mailbox()->post([this, call = std::move(call)] { log_.report_sync_call(call); });
}

void Monitor::wake() {
  get().has_served_ = true;
  get().loop_->mailbox()->post([] { get().look(); });
}

void Monitor::look() {
  const Nanos now = monotonic_now();
  const bool may_sleep = now - last_activity_ > kLinger;
  std::optional<Nanos> soonest;
  for (LoopWatch& watch : watches_) {
    if (may_sleep && watch.probe()->is_watched()) watch.probe()->heartbeat->ring_on_waking(wake);
    if (const std::optional<Nanos> delay = watch.look())
      soonest = std::min(*delay, soonest.value_or(*delay));
  }
  if (after_look) after_look();
  if (soonest) last_activity_ = now;
  if (soonest || !may_sleep)
    next_look_.start_at(now + soonest.value_or(settings_.stall_threshold / 2));
}

std::vector<std::shared_ptr<Probe>> Monitor::probes() const {
  std::vector<std::shared_ptr<Probe>> all;
  for (const LoopWatch& watch : watches_) all.push_back(watch.probe());
  return all;
}

std::optional<std::string> Monitor::blocked_past(Nanos limit) const {
  for (const LoopWatch& watch : watches_) {
    const Probe& probe = *watch.probe();
    if ((probe.is_main || probe.has_listened.get()) && probe.heartbeat->held_for() > limit) {
      return "the event loop is blocked";
    }
  }
  return std::nullopt;
}

std::optional<std::string> Monitor::unready() const {
  const auto any = [this](auto test) {
    return std::ranges::any_of(watches_,
                               [&](const LoopWatch& watch) { return test(*watch.probe()); });
  };
  const bool is_draining = any([](const Probe& probe) { return probe.has_listened.get(); }) &&
                           !any([](const Probe& probe) { return probe.servers.get() > 0; });
  return is_draining ? "draining" : blocked_past(settings_.ready_limit);
}

void Monitor::metrics(ExchangeServer::Reply reply) {
  wants_details_ = true;
  std::vector<std::shared_ptr<Probe>> main = probes();
  for (const std::shared_ptr<Probe>& probe : main) probe->heartbeat->count_phase_times();
  // Only the loop's thread can read its heap. One that is stuck has its last figures reported.
  std::erase_if(main,
                [](const auto& probe) { return !probe->is_main || probe->blocked_for.get() > 0; });
  const auto refresh = [](Realm& realm) {
    Agent::of(realm).publish_heap();
    return std::string();
  };
  ask_loops(main, refresh, kWaitForHeap,
            [this, reply = std::move(reply)](const Answers& /*answers*/) {
              reply(gather_metrics(probes()).text());
            });
}

void Monitor::set_recording(bool recording) {
  recording ? recording_lapse_.start_after(kRecordingLapse) : recording_lapse_.stop();
  for (const LoopWatch& watch : watches_) apply_recording(*watch.probe(), recording);
  look();
  note_long_callbacks();
}

void Monitor::note_long_callbacks() {
  if (!recording_lapse_.is_active()) return;
  for (LoopWatch& watch : watches_) watch.note_long_callback();
  next_note_.start_after(kLongCallbackInterval);
}

void Monitor::after(Nanos delay, std::function<void()> task) {
  const auto lease = std::make_shared<Lease<Wait>>();
  *lease = waits_.adopt(std::make_unique<Wait>(*loop_, [this, lease, task = std::move(task)] {
    waits_.close(*lease);
    task();
  }));
  waits_.find(*lease)->timer.start_after(delay);
}

void Monitor::ask_loops(std::span<const std::shared_ptr<Probe>> probes,
                        const std::function<std::string(Realm&)>& question, Nanos limit,
                        std::function<void(Answers)> done) {
  struct Inquiry {
    void conclude() {
      if (done) std::exchange(done, nullptr)(std::move(answers));
    }
    Answers answers;
    size_t missing;
    std::function<void(Answers)> done;
  };
  const auto inquiry =
      std::make_shared<Inquiry>(Answers(probes.size()), probes.size(), std::move(done));
  after(probes.empty() ? 0 : limit, [inquiry] { inquiry->conclude(); });
  for (size_t index = 0; index < probes.size(); ++index) {
    probes[index]->visit([this, asked = std::weak_ptr(inquiry), question, index](Realm& realm) {
      if (asked.expired()) return;  // What it would take away is kept for the next question.
      loop_->mailbox()->post([asked, index, answer = question(realm)]() mutable {
        const std::shared_ptr<Inquiry> open = asked.lock();
        // One that has run out of time lives on until the end of the next turn.
        if (!open || !open->done) return;
        open->answers[index] = std::move(answer);
        if (--open->missing == 0) open->conclude();
      });
    });
  }
}

}  // namespace spindle::monitor
