// Reloading and scaling an app: both start new instances, and change nothing until all are ready.
#include <algorithm>
#include <ranges>

#include "supervisor/app.h"

namespace spindle::supervisor {
namespace {

std::vector<size_t> slot_range(size_t first, size_t end) {
  return std::views::iota(std::min(first, end), end) | std::ranges::to<std::vector>();
}

}  // namespace

void App::enqueue(std::function<void(Done)> operation, Done done) {
  operations_.emplace_back(std::move(operation), std::move(done));
  if (operations_.size() == 1) loop_.defer([this] { run_next_operation(); });
}

void App::run_next_operation() {
  const Done finish = [this](Result<void> outcome) {
    const Done done = std::move(operations_.front().second);
    operations_.pop_front();
    if (!operations_.empty()) loop_.defer([this] { run_next_operation(); });
    done(std::move(outcome));
    on_change_();
  };
  const auto operation = std::move(operations_.front().first);
  operation(finish);
}

void App::reload(Done done) {
  const auto begin = [this](const Done& finish) {
    const auto load = [load = load_] { return load().and_then(Release::open); };
    loop_.offload(
        Work::kFile, load, [this, finish](const Result<std::shared_ptr<const Release>>& release) {
          if (!release) return finish(fail(release.error()));
          // A count set by `spindle scale` stands, unless the configuration's own has changed.
          const size_t configured = (*release)->config.instances;
          const size_t count = configured != config().instances ? configured : slots_.size();
          roll_out(*release, count, slot_range(0, count), finish);
        });
  };
  enqueue(begin, std::move(done));
}

void App::scale(size_t count, Done done) {
  enqueue(
      [this, count](const Done& finish) {
        roll_out(release_, count, slot_range(slots_.size(), count), finish);
      },
      std::move(done));
}

void App::replace_oversized(Instance& instance) {
  instance.is_being_replaced = true;
  say(instance.name() + " is over its memory limit; replacing it");
  const auto begin = [this, pid = instance.pid(), index = instance.plan.slot](const Done& finish) {
    const bool is_still_there = index < slots_.size() && slots_[index].instance != nullptr &&
                                slots_[index].instance->pid() == pid;
    if (!is_still_there) return finish({});
    ++slots_[index].restarts;
    roll_out(release_, slots_.size(), {index}, finish);
  };
  enqueue(begin, [this, pid = instance.pid()](const Result<void>& outcome) {
    const auto old = std::ranges::find(instances_, pid, &Instance::pid);
    if (outcome || old == instances_.end()) return;
    say(outcome.error().message());
    (*old)->is_being_replaced = false;
  });
}

void App::roll_out(std::shared_ptr<const Release> release, size_t slot_count,
                   const std::vector<size_t>& slots, Done done) {
  rollout_ = Rollout{.release = release, .slot_count = slot_count, .done = std::move(done)};
  if (is_stopping_) return abandon_rollout("the service is stopping");
  for (const size_t index : slots) {
    // A new slot is expected to be like the last one.
    const Instance* former = slots_[std::min(index, slots_.size() - 1)].instance;
    const Result<Instance*> started =
        launch({release, index, former != nullptr ? former->sockets.size() : 0});
    if (!started) return abandon_rollout(started.error().message());
    rollout_->newcomers.push_back(*started);
  }
  if (slots.empty()) commit_rollout();
}

void App::commit_rollout() {
  const Rollout rollout = *std::exchange(rollout_, std::nullopt);
  release_ = rollout.release;
  std::vector<Instance*> leaving;
  for (; slots_.size() > rollout.slot_count; slots_.pop_back())
    leaving.push_back(slots_.back().instance);
  slots_.resize(rollout.slot_count);
  for (Instance* newcomer : rollout.newcomers) {
    Slot& slot = slots_[newcomer->plan.slot];
    leaving.push_back(slot.instance);
    slot = {.instance = newcomer, .restarts = slot.restarts};
    newcomer->serve();
  }
  // The old ones must know that they have siblings before they are told to drain.
  switchboard_.refresh();
  for (Instance* old : leaving) {
    if (old != nullptr) old->drain();
  }
  rollout.done({});
}

void App::abandon_rollout(const std::string& cause) {
  const Rollout rollout = *std::exchange(rollout_, std::nullopt);
  for (Instance* newcomer : rollout.newcomers) newcomer->kill();
  rollout.done(fail(cause));
}

}  // namespace spindle::supervisor
