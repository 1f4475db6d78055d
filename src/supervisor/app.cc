#include "supervisor/app.h"

#include <algorithm>
#include <cmath>

#include "base/plain_text.h"
#include "base/process_memory.h"
#include "monitor/control_client.h"

namespace spindle::supervisor {
namespace {

using State = Instance::State;

constexpr Nanos kInspectionInterval = 250 * kMillisecond;
constexpr Nanos kLongestBackoff = 15 * kSecond;
constexpr double kBackoffGrowth = 1.5;

}  // namespace

App::App(Loop& loop, std::shared_ptr<const Release> release, LoadConfig load,
         std::function<void()> on_change)
    : loop_(loop),
      release_(std::move(release)),
      load_(std::move(load)),
      on_change_(std::move(on_change)),
      slots_(config().instances, {.start_at = 0}),
      next_start_(loop.timers(), [this] { fill_due_slots(); }),
      next_inspection_(loop.timers(), [this] { inspect(); }) {
  next_start_.start_after(0);
  next_inspection_.start_after(kInspectionInterval);
}

Result<Instance*> App::launch(Instance::Plan plan) {
  return Instance::start(loop_, *this, std::move(plan))
      .transform([this](std::unique_ptr<Instance> started) {
        return instances_.emplace_back(std::move(started)).get();
      });
}

void App::fill_due_slots() {
  std::optional<Nanos> next;
  for (size_t index = 0; index < slots_.size(); ++index) {
    Slot& slot = slots_[index];
    if (slot.start_at && *slot.start_at <= monotonic_now()) {
      slot.start_at.reset();
      const Result<Instance*> started = launch({.release = release_, .slot = index});
      slot.instance = started.value_or(nullptr);
      if (!started)
        plan_restart(slot, config().name + " cannot start: " + started.error().message(), true);
    }
    if (slot.start_at) next = std::min(*slot.start_at, next.value_or(*slot.start_at));
  }
  if (next) next_start_.start_at(*next);
  on_change_();
}

void App::plan_restart(Slot& slot, const std::string& cause, bool was_quick) {
  slot.quick_exits = was_quick ? slot.quick_exits + 1 : 0;
  slot.has_given_up = slot.quick_exits > config().max_restarts;
  if (slot.has_given_up) {
    return say(cause + "; giving up, as it has failed at start " +
               std::to_string(slot.quick_exits) + " times in a row");
  }
  const double backoff =
      static_cast<double>(config().first_backoff) * std::pow(kBackoffGrowth, slot.quick_exits - 1);
  const Nanos delay =
      std::max(config().restart_delay,
               was_quick ? static_cast<Nanos>(std::min<double>(backoff, kLongestBackoff)) : 0);
  say(cause + "; restarting" +
      (delay > 0 ? " in " + std::to_string(delay / kMillisecond) + " ms" : ""));
  ++slot.restarts;
  slot.start_at = monotonic_now() + delay;
  next_start_.start_after(0);
}

void App::on_message(Instance& instance, monitor::Link::Verb verb, const std::string& text,
                     Fd attached) {
  switchboard_.on_message(instance, verb, text, std::move(attached));
}

void App::on_change(Instance& /*instance*/) {
  const auto is_waiting = [](const Instance* newcomer) {
    return newcomer->state() != State::kReady;
  };
  if (rollout_ && std::ranges::none_of(rollout_->newcomers, is_waiting)) commit_rollout();
  switchboard_.refresh();
  on_change_();
}

void App::on_exit(Instance& instance, State former) {
  const auto place = std::ranges::find(instances_, &instance, &std::unique_ptr<Instance>::get);
  loop_.after_close([ended = std::move(*place)] {});
  instances_.erase(place);
  switchboard_.forget(instance);

  const auto slot = std::ranges::find(slots_, &instance, &Slot::instance);
  if (slot != slots_.end()) slot->instance = nullptr;
  if (rollout_ && std::erase(rollout_->newcomers, &instance) > 0) {
    abandon_rollout(instance.describe_end() + "\n" + instance.last_errors());
  } else if (former == State::kDraining || slot == slots_.end()) {
    if (instance.is_condemned && former == State::kDraining) say(instance.describe_end());
  } else {
    const auto [code, signal] = instance.exit_status();
    const bool is_final = signal == 0 && std::ranges::contains(config().final_exit_codes, code);
    if (config().restarts && !is_final) {
      plan_restart(*slot, instance.describe_end(), instance.age() < config().min_uptime);
    } else {
      say(instance.describe_end());
      slot->has_given_up = !is_final && (code != 0 || signal != 0);
    }
  }
  on_change(instance);
}

void App::inspect() {
  for (const auto& instance : instances_) {
    if (instance->is_condemned || instance->state() >= State::kDraining) continue;
    const AppConfig& limits = instance->config();
    if (instance->blocked_for() > limits.hang_timeout) replace_hung(*instance);
    if (limits.max_memory > 0 && instance->state() == State::kServing &&
        !instance->is_being_replaced && instance->age() > limits.min_uptime &&
        process_memory(instance->pid()).resident > limits.max_memory) {
      replace_oversized(*instance);
    }
  }
  // A socket stays open across a restart, so that its clients wait instead of being refused.
  const bool is_settled = std::ranges::none_of(slots_, [](const Slot& slot) {
    return slot.start_at || (slot.instance != nullptr && slot.instance->sockets.empty() &&
                             slot.instance->age() < slot.instance->config().listen_timeout);
  });
  if (is_settled) switchboard_.close_unused();
  switchboard_.refresh();
  switchboard_.balance();
  next_inspection_.start_after(kInspectionInterval);
}

void App::replace_hung(Instance& instance) {
  instance.is_condemned = true;
  const std::string reason = "was killed after being blocked for " +
                             std::to_string(instance.blocked_for() / kMillisecond) + " ms";
  loop_.offload(
      Work::kFile,
      [pid = instance.pid()] { return monitor::ask_process(pid, "stack text", kSecond); },
      [this, pid = instance.pid(), reason](const Result<std::string>& stack) {
        const auto hung = std::ranges::find(instances_, pid, &Instance::pid);
        if (hung == instances_.end()) return;
        say((*hung)->name() + " is blocked:\n" +
            (stack ? stack->substr(0, stack->size() - 1) : "    (it does not answer)"));
        (*hung)->kill(reason);
      });
}

void App::stop(bool at_once) {
  is_stopping_ = true;
  if (rollout_) abandon_rollout("the service is stopping");
  for (Slot& slot : slots_) slot.start_at.reset();
  for (const auto& instance : instances_) {
    instance->set_has_sibling(false);
    instance->drain();
    if (at_once) instance->kill();
  }
  switchboard_.refresh();
  switchboard_.close_all();
  on_change_();
}

bool App::is_ready() const {
  return !is_stopping_ && std::ranges::all_of(slots_, [](const Slot& slot) {
    return slot.instance != nullptr && slot.instance->is_open();
  });
}

bool App::has_ended() const {
  return instances_.empty() && operations_.empty() &&
         std::ranges::none_of(slots_, [](const Slot& slot) { return slot.start_at.has_value(); });
}

bool App::has_failed() const { return std::ranges::any_of(slots_, &Slot::has_given_up); }

void App::flush_output() const {
  for (const Writers* writers : {&release_->out, &release_->errors}) {
    for (const auto& writer : *writers) writer->flush(10 * kSecond);
  }
}

std::string App::to_json() const {
  constexpr std::array kStateNames{"starting", "starting", "serving", "draining", "ended"};
  std::vector<std::string> rows;
  const auto row = [&](size_t slot, const char* state) {
    return JsonObject()
        .number("id", static_cast<double>(slot))
        .text("state", state)
        .number("restarts", static_cast<double>(restarts_of(slot)));
  };
  for (const auto& instance : instances_) {
    const bool is_blocked = instance->state() == State::kServing && !instance->is_healthy();
    rows.push_back(row(instance->plan.slot,
                       is_blocked ? "blocked" : kStateNames[static_cast<size_t>(instance->state())])
                       .number("pid", instance->pid())
                       .number("uptimeMs", std::round(to_milliseconds(instance->age())))
                       .done());
  }
  for (size_t index = 0; index < slots_.size(); ++index) {
    const Slot& slot = slots_[index];
    if (slot.instance != nullptr) continue;
    rows.push_back(row(index, slot.start_at       ? "restarting"
                              : slot.has_given_up ? "failed"
                                                  : "stopped")
                       .done());
  }
  return JsonObject()
      .text("name", config().name)
      .number("pid", getpid())
      .text("script", config().script)
      .raw("instances", json_array(rows, std::identity()))
      .done();
}

}  // namespace spindle::supervisor
