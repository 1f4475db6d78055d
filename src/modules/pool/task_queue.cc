#include "modules/pool/task_queue.h"

#include <mutex>

namespace spindle {

void TaskQueue::submit(Task task) {
  const std::scoped_lock guard(lock_);
  const Id id = task.id;
  tasks_.emplace_back(id, std::move(task));
  ++waiting_;
  summon_idle();
}

TaskQueue::Id TaskQueue::cancel(Id task) {
  std::optional<Task> dropped;  // Freed outside the lock.
  const std::scoped_lock guard(lock_);
  const auto found =
      std::ranges::lower_bound(tasks_, task, {}, [](const auto& entry) { return entry.first; });
  if (found != tasks_.end() && found->first == task && found->second) {
    dropped.swap(found->second);
    if (--waiting_ == 0) tasks_.clear();
    return 0;
  }
  const auto runner =
      std::ranges::find(runners_, task, [](const auto& entry) { return entry.second.task; });
  if (runner == runners_.end()) return 0;
  const Id id = runner->first;
  remove(runner);
  return id;
}

std::vector<TaskQueue::Id> TaskQueue::drop_waiting(size_t most) {
  std::vector<Id> ids;
  const std::scoped_lock guard(lock_);
  while (ids.size() < most) {
    const std::optional<Task> task = pop();
    if (!task) break;
    ids.push_back(task->id);
  }
  return ids;
}

size_t TaskQueue::waiting() const {
  const std::scoped_lock guard(lock_);
  return waiting_ - std::min(waiting_, summoned_);
}

size_t TaskQueue::runners() const {
  const std::scoped_lock guard(lock_);
  return runners_.size();
}

void TaskQueue::enlist(Id runner, std::shared_ptr<Mailbox> mailbox, std::function<void()> wake) {
  const std::scoped_lock guard(lock_);
  release(runner, runners_[runner] = {.mailbox = std::move(mailbox), .wake = std::move(wake)});
}

std::optional<TaskQueue::Task> TaskQueue::take(Id runner) {
  const std::scoped_lock guard(lock_);
  const auto found = runners_.find(runner);
  if (found == runners_.end() || !std::exchange(found->second.summoned, false)) return std::nullopt;
  --summoned_;
  std::optional<Task> task = pop();
  if (task) {
    found->second.task = task->id;
  } else {
    release(runner, found->second);
  }
  return task;
}

TaskQueue::Id TaskQueue::finish(Id runner) {
  const std::scoped_lock guard(lock_);
  const auto found = runners_.find(runner);
  const Id task = found != runners_.end() ? std::exchange(found->second.task, 0) : 0;
  if (task != 0) release(runner, found->second);
  return task;
}

std::optional<TaskQueue::Id> TaskQueue::retire(Id runner) {
  const std::scoped_lock guard(lock_);
  const auto found = runners_.find(runner);
  return found != runners_.end() ? std::optional(remove(found)) : std::nullopt;
}

std::vector<TaskQueue::Id> TaskQueue::retire_idle(Nanos idle_for, size_t most) {
  std::vector<Id> retired;
  const Nanos latest = monotonic_now() - idle_for;
  const std::scoped_lock guard(lock_);
  while (retired.size() < most && !idle_.empty() && runners_[idle_.front()].idle_since <= latest) {
    remove(runners_.find(retired.emplace_back(idle_.front())));
  }
  return retired;
}

void TaskQueue::release(Id id, Runner& runner) {
  runner.idle_since = monotonic_now();
  idle_.push_back(id);
  summon_idle();
}

void TaskQueue::summon_idle() {
  for (; summoned_ < waiting_ && !idle_.empty(); ++summoned_) {
    Runner& runner = runners_[idle_.back()];
    idle_.pop_back();
    runner.summoned = true;
    lock_.post(runner.mailbox, runner.wake);
  }
}

std::optional<TaskQueue::Task> TaskQueue::pop() {
  std::optional<Task> task;
  for (; !task && !tasks_.empty(); tasks_.pop_front()) task = std::move(tasks_.front().second);
  if (task) --waiting_;
  return task;
}

TaskQueue::Id TaskQueue::remove(std::map<Id, Runner>::iterator runner) {
  const Id task = runner->second.task;
  if (runner->second.summoned) --summoned_;
  std::erase(idle_, runner->first);
  runners_.erase(runner);
  summon_idle();
  return task;
}

}  // namespace spindle
