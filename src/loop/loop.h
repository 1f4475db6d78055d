#pragma once

#include <memory>
#include <optional>
#include <type_traits>
#include <vector>

#include "base/clock.h"
#include "base/pinned.h"
#include "base/result.h"
#include "base/slots.h"
#include "loop/heartbeat.h"
#include "loop/job.h"
#include "loop/mailbox.h"
#include "loop/poller.h"
#include "loop/spinner.h"
#include "loop/task.h"
#include "loop/timers.h"

namespace spindle {

// The owner of the check phase: in a realm, the queue behind setImmediate.
class Immediates {
 public:
  // While true the loop stays alive and does not block.
  virtual bool is_holding_loop() const = 0;
  virtual void run() = 0;

 protected:
  ~Immediates() = default;
};

// The event loop of one thread. Only its mailbox and its heartbeat may be used from another.
class Loop : Pinned {
 public:
  static Result<std::unique_ptr<Loop>> create();
  ~Loop();

  // Turns until nothing keeps the loop alive, or until `stop`.
  void run();
  // Ends `run` after the current turn, for good.
  void stop() { stopped_ = true; }
  bool is_alive() const;

  // These run `task` once, in the next pending, prepare or close phase. Only a prepare task does
  // not keep the loop alive.
  void defer(Task task) { pending_.push_back(std::move(task)); }
  void before_poll(Task task) { preparing_.push_back(std::move(task)); }
  void after_close(Task task) { closing_.push_back(std::move(task)); }
  void set_immediates(Immediates* immediates) { immediates_ = immediates; }

  // Runs `work()` on the thread pool, then `done(its result)` in a poll phase, and keeps the loop
  // alive meanwhile. `work` owns all it touches and may outlive the loop; `done` never leaves it.
  template <class Function, class Done>
  void offload(Work kind, Function work, Done done);
  size_t jobs_in_flight() const { return completions_.size(); }

  // Is told of each job as it is sent to the pool.
  std::move_only_function<void(Work)> on_offload;

  // Tells the heartbeat that a callback is about to begin.
  void beat() { heartbeat_->beat(std::max(now_, read_clock(CLOCK_MONOTONIC_COARSE))); }

  // Blocks until there is mail or the time is up, and delivers it. No other phase runs.
  void await_mail(Nanos limit);

  // Drops all queued tasks and completions, abandons running jobs and refuses further mail.
  void shut_down();

  // The time at which the loop last looked at the clock: cheap, and at most a turn old.
  Nanos now() const { return now_; }
  Poller& poller() { return poller_; }
  TimerQueue& timers() { return timers_; }
  const std::shared_ptr<Mailbox>& mailbox() const { return mailbox_; }
  std::shared_ptr<const Heartbeat> heartbeat() const { return heartbeat_; }

 private:
  friend class Hold;
  using Completion = std::move_only_function<void(Job&)>;

  // A job that goes back to its loop.
  class Errand : public Job {
   public:
    void work() final;
    void finish(std::unique_ptr<Job> self) final;

   private:
    friend class Loop;
    virtual void compute() = 0;

    Loop* loop_ = nullptr;  // Used only by mail, which runs only while the loop exists.
    std::shared_ptr<Mailbox> mailbox_;
    SlotId completion_;
  };

  Loop(Fd epoll, Fd doorbell);
  void turn();
  void run_timers();
  void run_tasks(Phase phase, std::vector<Task>& tasks);
  void poll();
  void wait_for_events(int timeout_ms);
  void deliver_mail();
  int poll_timeout_ms();
  void send(Work kind, std::unique_ptr<Errand> errand, Completion completion);

  Poller poller_;
  TimerQueue timers_;
  std::shared_ptr<Mailbox> mailbox_;
  std::shared_ptr<Heartbeat> heartbeat_ = std::make_shared<Heartbeat>();
  Immediates* immediates_ = nullptr;
  size_t holds_ = 0;
  bool stopped_ = false;
  bool expects_mail_ = false;
  Nanos now_ = monotonic_now();
  Spinner spinner_;
  std::vector<Task> pending_;
  std::vector<Task> preparing_;
  std::vector<Task> closing_;
  std::vector<Task> batch_;
  Slots<Completion> completions_;
};

// Keeps a loop alive while it is set.
class Hold : Pinned {
 public:
  explicit Hold(Loop& loop, bool held = false) : loop_(loop) { set(held); }
  ~Hold() { set(false); }

  void set(bool held) {
    loop_.holds_ = loop_.holds_ + size_t{held} - size_t{held_};
    held_ = held;
  }
  bool is_set() const { return held_; }

 private:
  Loop& loop_;
  bool held_ = false;
};

template <class Function, class Done>
void Loop::offload(Work kind, Function work, Done done) {
  struct Computation final : Errand {
    explicit Computation(Function&& work) : function(std::move(work)) {}
    void compute() override { outcome.emplace(function()); }

    Function function;
    std::optional<std::invoke_result_t<Function&>> outcome;
  };
  send(kind, std::make_unique<Computation>(std::move(work)),
       [done = std::move(done)](Job& job) mutable {
         if (auto& outcome = static_cast<Computation&>(job).outcome) done(std::move(*outcome));
       });
}

}  // namespace spindle
