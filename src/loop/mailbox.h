#pragma once

#include <atomic>
#include <vector>

#include "base/fd.h"
#include "base/pinned.h"
#include "loop/spin_lock.h"
#include "loop/task.h"

namespace spindle {

// Carries tasks from any thread to one loop, which runs them in order in its poll phase. It is
// shared, and may outlive the loop. Mail does not keep a loop alive.
class Mailbox : Pinned {
 public:
  explicit Mailbox(Fd doorbell) : doorbell_(std::move(doorbell)) {}

  // Makes a system call only if the loop is parked. Once the loop has ended, the task is
  // destroyed on the calling thread and the result is false.
  bool post(Task task);
  bool is_closed() const { return closed_.load(std::memory_order_acquire); }

 private:
  friend class Loop;
  friend class PostingLock;

  // The two halves of `post`.
  enum class Deposit : uint8_t { kRefused, kTaken, kNeedsRing };
  Deposit deposit(Task task);
  void ring() const;

  bool has_mail() const { return has_mail_.load(); }
  // Returns false if there is mail, in which case the loop must not block.
  bool park();
  void unpark() { parked_.store(false, std::memory_order_relaxed); }
  // Swaps the waiting tasks into `batch`, which must be empty.
  void collect(std::vector<Task>& batch);
  void close();

  SpinLock lock_;
  std::vector<Task> tasks_;
  std::atomic<bool> has_mail_ = false;
  std::atomic<bool> parked_ = false;
  std::atomic<bool> closed_ = false;
  const Fd doorbell_;  // An eventfd.
};

}  // namespace spindle
