#include "loop/loop.h"

#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <climits>

#include "loop/thread_pool.h"

namespace spindle {

Result<std::unique_ptr<Loop>> Loop::create() {
  Fd doorbell(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
  if (!doorbell) return fail_errno("eventfd");
  return Poller::open_epoll(doorbell.get()).transform([&](Fd epoll) {
    return std::unique_ptr<Loop>(new Loop(std::move(epoll), std::move(doorbell)));
  });
}

Loop::Loop(Fd epoll, Fd doorbell)
    : poller_(std::move(epoll)), mailbox_(std::make_shared<Mailbox>(std::move(doorbell))) {
  heartbeat_->beat(now_);
}

Loop::~Loop() { shut_down(); }

void Loop::run() {
  if (heartbeat_->started_at() == 0) {
    now_ = monotonic_now();
    heartbeat_->started_at_.set(now_);
    heartbeat_->stretch_began_at_.set(now_);
  }
  if (is_alive()) {
    run_timers();
    do turn();
    while (is_alive());
  }
  heartbeat_->enter(Phase::kOutside);
}

// The six phases, in Node's order: timers come last, and once before the first turn.
void Loop::turn() {
  run_tasks(Phase::kPending, pending_);
  run_tasks(Phase::kPrepare, preparing_);
  poll();
  run_tasks(Phase::kPending, pending_);
  heartbeat_->enter(Phase::kCheck);
  if (immediates_ != nullptr) immediates_->run();
  run_tasks(Phase::kClose, closing_);
  run_timers();
}

bool Loop::is_alive() const {
  return !stopped_ &&
         (holds_ > 0 || completions_.size() > 0 || !pending_.empty() || !closing_.empty() ||
          (immediates_ != nullptr && immediates_->is_holding_loop()));
}

void Loop::run_timers() {
  heartbeat_->enter(Phase::kTimers);
  now_ = monotonic_now();
  heartbeat_->beat(now_);
  timers_.run_due(now_);
}

// A task queued by one of these waits for the next time, so no phase can starve the others.
void Loop::run_tasks(Phase phase, std::vector<Task>& tasks) {
  if (tasks.empty()) return;
  heartbeat_->enter(phase);
  batch_.swap(tasks);
  for (Task& task : batch_) task();
  batch_.clear();
}

void Loop::poll() {
  heartbeat_->enter(Phase::kPoll);
  const int timeout_ms = poll_timeout_ms();
  heartbeat_->end_stretch(now_);
  if (timeout_ms != 0) {
    wait_for_events(timeout_ms);
  } else if (poller_.is_watching()) {
    poller_.wait(0);
  }
  poller_.dispatch();
  deliver_mail();
}

int Loop::poll_timeout_ms() {
  const bool has_work = !pending_.empty() || !preparing_.empty() || !closing_.empty() ||
                        mailbox_->has_mail() ||
                        (immediates_ != nullptr && immediates_->is_holding_loop());
  if (has_work || !is_alive()) return 0;
  now_ = monotonic_now();
  const std::optional<Nanos> deadline = timers_.next_deadline();
  if (!deadline) return -1;
  return static_cast<int>(
      std::clamp<Nanos>((*deadline - now_ + kMillisecond - 1) / kMillisecond, 0, INT_MAX));
}

void Loop::wait_for_events(int timeout_ms) {
  heartbeat_->begin_wait(now_);
  const auto has_news = [this] {
    return mailbox_->has_mail() || (poller_.is_watching() && poller_.wait(0));
  };
  if (!(expects_mail_ && spinner_.spin_until(has_news))) {
    if (mailbox_->park()) poller_.wait(timeout_ms);
    mailbox_->unpark();
  }
  now_ = monotonic_now();
  heartbeat_->end_wait(now_);
  expects_mail_ = false;
}

void Loop::deliver_mail() {
  if (!mailbox_->has_mail()) return;
  expects_mail_ = true;
  mailbox_->collect(batch_);
  for (Task& task : batch_) task();
  batch_.clear();
}

void Loop::await_mail(Nanos limit) {
  // The doorbell is watched for edges, so an old count must be cleared before a level is waited
  // for.
  eventfd_t rings = 0;
  eventfd_read(mailbox_->doorbell_.get(), &rings);
  pollfd doorbell{.fd = mailbox_->doorbell_.get(), .events = POLLIN, .revents = 0};
  if (mailbox_->park()) ::poll(&doorbell, 1, static_cast<int>(limit / kMillisecond));
  mailbox_->unpark();
  deliver_mail();
}

void Loop::shut_down() {
  stopped_ = true;
  mailbox_->close();
  // Destroying a task may queue another.
  while (completions_.size() > 0 || !pending_.empty() || !preparing_.empty() || !closing_.empty()) {
    std::exchange(completions_, {});
    for (std::vector<Task>* tasks : {&pending_, &preparing_, &closing_}) std::exchange(*tasks, {});
  }
}

void Loop::send(Work kind, std::unique_ptr<Errand> errand, Completion completion) {
  errand->loop_ = this;
  errand->mailbox_ = mailbox_;
  errand->completion_ = completions_.add(std::move(completion));
  expects_mail_ = true;
  if (on_offload) on_offload(kind);
  thread_pool::submit(kind, std::move(errand));
}

void Loop::Errand::work() {
  if (!mailbox_->is_closed()) compute();
}

void Loop::Errand::finish(std::unique_ptr<Job> self) {
  const std::shared_ptr<Mailbox> mailbox = std::move(mailbox_);
  mailbox->post([this, self = std::move(self)] {
    if (auto completion = loop_->completions_.take(completion_)) (*completion)(*self);
  });
}

}  // namespace spindle
