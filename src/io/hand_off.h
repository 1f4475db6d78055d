#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/fd.h"
#include "base/pinned.h"

namespace spindle::io {

// The connections of one loop that another thread may take away and give to another process. Each
// is either the loop's, on offer, or taken, and passes between those by compare-and-swap.
class HandOffTable : Pinned {
 public:
  // Its connection's loop owns it, and destroys it before closing the descriptor.
  class Ticket : Pinned {
   public:
    // `on_taken` is for `tell_taken`, and may destroy the ticket.
    Ticket(HandOffTable& table, int fd, std::string listener, std::function<void()> on_taken);
    ~Ticket();

    // Call it when the connection is no more than its descriptor: nothing read and unanswered,
    // nothing unsent.
    void offer() {
      if (state_.load(std::memory_order_relaxed) == State::kOurs) state_.store(State::kOffered);
    }
    // Call it before every use of the descriptor. False means that it belongs to another process.
    bool claim() {
      State seen = state_.load(std::memory_order_relaxed);
      return seen == State::kOurs ||
             (seen == State::kOffered && state_.compare_exchange_strong(seen, State::kOurs));
    }

    // If so the loop leaves it unread, so that even a connection that is never idle for long can
    // go.
    bool is_leaving() const {
      return table_.is_emptying.load(std::memory_order_relaxed) && state_.load() != State::kOurs;
    }

   private:
    friend class HandOffTable;
    enum class State : uint8_t { kOurs, kOffered, kTaken };

    HandOffTable& table_;
    const int fd_;
    const std::string listener_;
    const std::function<void()> on_taken_;
    std::atomic<State> state_ = State::kOurs;
    std::list<Ticket*>* list_;
    std::list<Ticket*>::iterator place_;
  };

  struct Connection {
    std::string listener;  // Names the listening socket that it came in by.
    Fd fd;
  };

  // Any thread may call these.
  std::vector<Connection> take(size_t most);
  // Until the loop collects it, a connection from elsewhere can be taken again.
  void put(Connection arrival);
  size_t size() const;
  // Set it only while `take` is being called every few milliseconds.
  std::atomic<bool> is_emptying = false;

  // For the loop.
  std::optional<Connection> collect();
  void tell_taken();

 private:
  mutable std::mutex mutex_;
  std::list<Ticket*> open_;
  std::list<Ticket*> taken_;
  std::list<Ticket*> told_;
  std::list<Connection> arrivals_;
};

}  // namespace spindle::io
