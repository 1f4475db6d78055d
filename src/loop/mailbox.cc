#include "loop/mailbox.h"

#include <sys/eventfd.h>

#include <mutex>

namespace spindle {

bool Mailbox::post(Task task) {
  const Deposit outcome = deposit(std::move(task));
  if (outcome == Deposit::kNeedsRing) ring();
  return outcome != Deposit::kRefused;
}

// `deposit` writes has_mail_ then reads parked_; `park` does the reverse. Both are sequentially
// consistent, so at least one sees the other and no wake-up is lost.
Mailbox::Deposit Mailbox::deposit(Task task) {
  {
    const std::scoped_lock guard(lock_);
    if (is_closed()) return Deposit::kRefused;
    tasks_.push_back(std::move(task));
    if (tasks_.size() > 1) return Deposit::kTaken;  // Whoever posted the first one rings.
    has_mail_.store(true);
  }
  return parked_.load() && parked_.exchange(false) ? Deposit::kNeedsRing : Deposit::kTaken;
}

void Mailbox::ring() const { eventfd_write(doorbell_.get(), 1); }

bool Mailbox::park() {
  parked_.store(true);
  return !has_mail();
}

void Mailbox::collect(std::vector<Task>& batch) {
  const std::scoped_lock guard(lock_);
  batch.swap(tasks_);
  has_mail_.store(false, std::memory_order_relaxed);
}

void Mailbox::close() {
  std::vector<Task> dropped;
  const std::scoped_lock guard(lock_);
  closed_.store(true, std::memory_order_release);
  dropped.swap(tasks_);
}

}  // namespace spindle
