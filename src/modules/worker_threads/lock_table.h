#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace spindle {

// The process's Web Locks. Any thread may use it.
class LockTable {
 public:
  enum class Event : uint8_t { kGranted, kMissed, kStolen };
  enum class Manner : uint8_t { kWait, kIfAvailable, kSteal };

  struct Claim {
    std::string name;
    bool is_shared = false;
    uint64_t thread_id = 0;
    // Is called with the table locked, on whichever thread made the change.
    std::function<void(Event)> tell;
  };

  // A claim's name, whether it is shared, its thread, and whether it holds the lock.
  using Row = std::tuple<std::string, bool, uint64_t, bool>;

  static LockTable& of_process();

  // `claim` must stay where it is until it is withdrawn.
  void enter(const Claim& claim, Manner manner);
  // Releases its lock, or takes it out of the queue. Does nothing if it has neither.
  void withdraw(const Claim& claim);
  std::vector<Row> rows() const;

 private:
  struct Lock {
    bool admits(const Claim& claim) const;

    std::vector<const Claim*> holders;
    std::deque<const Claim*> queue;
  };

  void grant_waiting(const std::string& name);

  mutable std::mutex mutex_;
  std::map<std::string, Lock> locks_;  // Only those that are held.
};

}  // namespace spindle
