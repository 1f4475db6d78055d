#pragma once

#include <deque>

#include "supervisor/switchboard.h"

namespace spindle::supervisor {

// Keeps an app's instances running: one in each slot, replaced when it ends, hangs or grows too
// big.
class App final : private Instance::Owner, Pinned {
 public:
  using Done = std::function<void(Result<void>)>;
  // Runs on the thread pool.
  using LoadConfig = std::function<Result<AppConfig>()>;

  // `on_change` is called when `is_ready` or `has_ended` may have changed.
  App(Loop& loop, std::shared_ptr<const Release> release, LoadConfig load,
      std::function<void()> on_change);

  // Requests are taken in turn. A reload starts a new instance for every slot, and is done when
  // those are serving; if any fails, the old ones go on untouched.
  void reload(Done done);
  void scale(size_t count, Done done);
  // Drains every instance. `at_once` kills them.
  void stop(bool at_once = false);

  const AppConfig& config() const { return release_->config; }
  const Instances& instances() const { return instances_; }
  size_t restarts_of(size_t slot) const { return slot < slots_.size() ? slots_[slot].restarts : 0; }
  bool is_ready() const;
  bool is_stopping() const { return is_stopping_; }
  bool has_ended() const;
  bool has_failed() const;
  std::string to_json() const;
  void flush_output() const;

 private:
  struct Slot {
    Instance* instance = nullptr;
    std::optional<Nanos> start_at;  // While it waits to be filled.
    size_t restarts = 0;
    size_t quick_exits = 0;  // In a row.
    bool has_given_up = false;
  };

  // New instances on their way to taking over some slots.
  struct Rollout {
    std::shared_ptr<const Release> release;
    size_t slot_count = 0;
    std::vector<Instance*> newcomers;
    Done done;
  };

  void on_message(Instance& instance, monitor::Link::Verb verb, const std::string& text,
                  Fd attached) override;
  void on_change(Instance& instance) override;
  void on_exit(Instance& instance, Instance::State former) override;

  Result<Instance*> launch(Instance::Plan plan);
  void fill_due_slots();
  void plan_restart(Slot& slot, const std::string& cause, bool was_quick);
  void inspect();
  void replace_hung(Instance& instance);

  // These are in app_rollout.cc.
  void enqueue(std::function<void(Done)> operation, Done done);
  void run_next_operation();
  void roll_out(std::shared_ptr<const Release> release, size_t slot_count,
                const std::vector<size_t>& slots, Done done);
  void commit_rollout();
  void abandon_rollout(const std::string& cause);
  void replace_oversized(Instance& instance);

  Loop& loop_;
  std::shared_ptr<const Release> release_;
  LoadConfig load_;
  std::function<void()> on_change_;
  Instances instances_;
  std::vector<Slot> slots_;
  Switchboard switchboard_{instances_};
  std::optional<Rollout> rollout_;
  std::deque<std::pair<std::function<void(Done)>, Done>> operations_;  // The first is under way.
  Timer next_start_;
  Timer next_inspection_;
  bool is_stopping_ = false;
};

}  // namespace spindle::supervisor
