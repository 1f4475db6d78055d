#pragma once

#include <csignal>
#include <functional>
#include <map>
#include <memory>

#include "base/fd.h"
#include "loop/loop.h"

namespace spindle {

// Turns signals into callbacks in the poll phase. A process has at most one, and it does not keep
// the loop alive.
class Signals final : private Watcher, Pinned {
 public:
  using OnSignal = std::move_only_function<void(int)>;

  static Result<std::unique_ptr<Signals>> open(Loop& loop, OnSignal on_signal);
  ~Signals();

  // Fails with EINVAL for a signal that cannot be caught.
  Result<void> subscribe(int number);
  // Restores what the signal did before.
  void unsubscribe(int number);

 private:
  Signals(Loop& loop, Fd reader, Fd writer, OnSignal on_signal);
  void on_readable() override;

  OnSignal on_signal_;
  std::map<int, struct sigaction> previous_;
  Fd reader_;
  Fd writer_;
  Watch watch_;
};

}  // namespace spindle
