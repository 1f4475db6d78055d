#include "modules/worker_threads/lock_table.h"

#include <utility>

namespace spindle {

LockTable& LockTable::of_process() {
  static LockTable& table = *new LockTable;
  return table;
}

bool LockTable::Lock::admits(const Claim& claim) const {
  return holders.empty() || (claim.is_shared && holders.front()->is_shared);
}

void LockTable::enter(const Claim& claim, Manner manner) {
  const std::scoped_lock guard(mutex_);
  Lock& lock = locks_[claim.name];
  if (manner == Manner::kIfAvailable && !(lock.queue.empty() && lock.admits(claim))) {
    claim.tell(Event::kMissed);
  } else if (manner == Manner::kSteal) {
    for (const Claim* holder : std::exchange(lock.holders, {})) holder->tell(Event::kStolen);
    lock.queue.push_front(&claim);
  } else {
    lock.queue.push_back(&claim);
  }
  grant_waiting(claim.name);
}

void LockTable::withdraw(const Claim& claim) {
  const std::scoped_lock guard(mutex_);
  Lock& lock = locks_[claim.name];
  if (std::erase(lock.holders, &claim) == 0) std::erase(lock.queue, &claim);
  grant_waiting(claim.name);
}

void LockTable::grant_waiting(const std::string& name) {
  Lock& lock = locks_[name];
  while (!lock.queue.empty() && lock.admits(*lock.queue.front())) {
    lock.holders.emplace_back(lock.queue.front())->tell(Event::kGranted);
    lock.queue.pop_front();
  }
  if (lock.holders.empty()) locks_.erase(name);
}

std::vector<LockTable::Row> LockTable::rows() const {
  const std::scoped_lock guard(mutex_);
  std::vector<Row> rows;
  for (const auto& [name, lock] : locks_) {
    for (const Claim* claim : lock.holders)
      rows.emplace_back(name, claim->is_shared, claim->thread_id, true);
    for (const Claim* claim : lock.queue)
      rows.emplace_back(name, claim->is_shared, claim->thread_id, false);
  }
  return rows;
}

}  // namespace spindle
