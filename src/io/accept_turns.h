#pragma once

#include <memory>

#include "base/clock.h"
#include "base/fd.h"
#include "base/pinned.h"

namespace spindle::io {

// Keeps the load even among processes that accept from one socket. Left alone, the kernel favours
// whichever wakes first. Here each counts its connections in a shared table, and one that is ahead
// stands back briefly for one that is behind. Nothing is ever assigned to a process, so one that
// is blocked or dead holds up no connection for longer than that.
class AcceptTurns : Pinned {
 public:
  static constexpr Nanos kPatience = kMillisecond;

  // A table, for each of the processes to join.
  static Result<Fd> create_table();
  static Result<std::unique_ptr<AcceptTurns>> join(int table);
  ~AcceptTurns();

  // If not, stop watching the socket for `kPatience`, and then call `resume`.
  bool may_accept();
  void resume(bool is_connection_waiting);
  void count_accepted();

 private:
  struct Seat;
  struct Table;

  AcceptTurns(Table& table, Seat& seat) : table_(table), seat_(seat) {}

  Table& table_;
  Seat& seat_;
  Seat* awaited_ = nullptr;
  uint64_t awaited_count_ = 0;
  uint64_t streak_ = 0;  // Connections taken since the last lull.
  Nanos asked_at_ = 0;
  int credit_ = 0;  // Connections to take out of turn.
};

}  // namespace spindle::io
