#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "engine/message.h"
#include "loop/posting_lock.h"

namespace spindle {

// The tasks of one `spindle:pool`. Its owner's thread submits them and each runner takes the next
// by itself, so a busy main loop leaves no thread idle. Every method is thread-safe.
class TaskQueue : Pinned {
 public:
  using Id = uint64_t;  // Of a task or a runner. Zero is none.

  struct Task {
    Id id = 0;  // Greater than that of every earlier task.
    Message value;
    std::string handler;
    bool is_timed = false;
    Nanos queued_at = 0;
  };

  void submit(Task task);
  // Removes a waiting task. If it is running, retires its runner instead and returns that.
  Id cancel(Id task);
  // Removes every waiting task, or the oldest.
  std::vector<Id> drop_waiting(size_t most);
  // How many tasks have no free runner on the way.
  size_t waiting() const;
  size_t runners() const;

  // `wake` is posted to `mailbox` whenever the runner should call `take`.
  void enlist(Id runner, std::shared_ptr<Mailbox> mailbox, std::function<void()> wake);
  std::optional<Task> take(Id runner);
  // Returns the task that the runner had, if it has not been retired meanwhile.
  Id finish(Id runner);

  // A retired runner gets no more tasks. Returns its task, or nothing if it was not enlisted.
  std::optional<Id> retire(Id runner);
  std::vector<Id> retire_idle(Nanos idle_for, size_t most);

 private:
  struct Runner {
    std::shared_ptr<Mailbox> mailbox;
    std::function<void()> wake;
    Id task = 0;
    bool summoned = false;
    Nanos idle_since = 0;
  };

  void release(Id id, Runner& runner);
  void summon_idle();
  std::optional<Task> pop();
  Id remove(std::map<Id, Runner>::iterator runner);

  mutable PostingLock lock_;
  // A cancelled task leaves a gap here, so that cancelling takes no more than a search.
  std::deque<std::pair<Id, std::optional<Task>>> tasks_;
  size_t waiting_ = 0;
  size_t summoned_ = 0;
  std::map<Id, Runner> runners_;
  std::vector<Id> idle_;  // The longest idle first. The last is still warm, and goes first.
};

}  // namespace spindle
