#pragma once

#include <sys/epoll.h>

#include <array>
#include <cstdint>
#include <vector>

#include "base/fd.h"
#include "base/pinned.h"

namespace spindle {

// Is told, in the poll phase, that a descriptor is ready. An error or a hang-up is reported as
// readiness for whatever is being waited for, and the next read or write tells which.
class Watcher {
 public:
  virtual void on_readable() {}
  virtual void on_writable() {}

 protected:
  ~Watcher() = default;
};

class Watch;

// Level-triggered epoll.
class Poller : Pinned {
 public:
  // `doorbell` ends a wait each time it is written to, and is never read.
  static Result<Fd> open_epoll(int doorbell);
  explicit Poller(Fd epoll) : epoll_(std::move(epoll)) {}

  bool is_watching() const { return watched_ > 0; }
  // Collects events for `dispatch`, and returns whether there are any. -1 waits without end.
  bool wait(int timeout_ms);
  void dispatch();

 private:
  friend class Watch;
  static constexpr size_t kBatch = 256;

  Watch* current_watch(uint64_t token) const;

  Fd epoll_;
  std::vector<Watch*> by_descriptor_;
  size_t watched_ = 0;
  uint32_t last_serial_ = 0;
  int ready_ = 0;
  std::array<epoll_event, kBatch> events_{};
};

// A watcher's interest in one descriptor. Destroy it before the descriptor is closed; that is safe
// at any time, even while later events of the same batch name it. It does not keep the loop alive.
class Watch : Pinned {
 public:
  Watch(Poller& poller, int fd, Watcher& watcher) : poller_(poller), watcher_(watcher), fd_(fd) {}
  ~Watch() { stop(); }

  // Fails with EPERM for a regular file, and with EEXIST if the descriptor is already watched.
  Result<void> want(bool readable, bool writable);
  Result<void> want_readable(bool readable) { return want(readable, wants_writable()); }
  void stop();

  bool wants_readable() const { return (events_ & EPOLLIN) != 0; }
  bool wants_writable() const { return (events_ & EPOLLOUT) != 0; }

 private:
  friend class Poller;

  Poller& poller_;
  Watcher& watcher_;
  int fd_;
  uint32_t events_ = 0;
  uint32_t serial_ = 0;
};

}  // namespace spindle
