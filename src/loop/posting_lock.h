#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "loop/mailbox.h"
#include "loop/spin_lock.h"

namespace spindle {

// A spin lock under which mail is posted. The loops are woken once it is released, since a thread
// that wakes may take its waker's core, and would then spin on a lock that cannot be given up.
class PostingLock {
 public:
  void lock() { lock_.lock(); }

  // Only while locked.
  void post(const std::shared_ptr<Mailbox>& mailbox, Task task) {
    if (mailbox->deposit(std::move(task)) == Mailbox::Deposit::kNeedsRing)
      to_ring_.push_back(mailbox);
  }

  void unlock() {
    if (to_ring_.empty()) return lock_.unlock();
    const auto to_ring = std::exchange(to_ring_, {});
    lock_.unlock();
    for (const auto& mailbox : to_ring) mailbox->ring();
  }

 private:
  SpinLock lock_;
  std::vector<std::shared_ptr<Mailbox>> to_ring_;
};

}  // namespace spindle
