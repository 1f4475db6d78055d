#pragma once

#include <sys/types.h>

#include <functional>
#include <mutex>
#include <optional>

#include "base/pinned.h"
#include "loop/heartbeat.h"
#include "monitor/sample.h"

namespace spindle::monitor {

struct HeapFigures {
  struct Space {
    const char* name;
    size_t total, used, available;
  };
  size_t total = 0;
  size_t used = 0;
  size_t external = 0;
  // In use after the latest full collection: what the program really keeps.
  size_t retained = 0;
  std::vector<Space> spaces;
};

// The monitor's view of one loop. It may be used from any thread, and may outlive the loop.
// monitor/agent.cc is its other half, on the loop's own thread.
class Probe : Pinned {
 public:
  using Visit = std::function<void(Realm&)>;
  static constexpr std::array kCollectionNames{"minor", "major", "incremental", "weakcb"};

  Probe(Realm& realm, std::string name);

  // Runs `visit` on the loop's thread at the first chance, in the middle of JavaScript if need be,
  // so it must run none itself. If the loop ends first, it is dropped.
  void visit(Visit visit);

  // Asks for a sample of the callback that began at `beat`. `take_sample` has it once it is ready.
  void request_sample(uint64_t beat);
  std::optional<Sample> take_sample();
  // The caller of the blocking call in progress, if there is one. Its stack is empty if not known.
  std::optional<Sample> blocking_call() const;

  // Whether its stalls matter: it serves, or it is the main loop of a process being recorded.
  bool is_watched() const { return has_listened.get() || (is_main && is_recorded.get()); }
  // How many workers the process has started.
  static uint64_t worker_count();

  // An interrupt is served within microseconds of JavaScript. One that took longer was waiting for
  // a built-in to return, and may have landed in innocent code.
  Nanos own_time() const { return cpu_time() - collection_time(); }
  bool is_late_since(Nanos own_time_then) const {
    return own_time() - own_time_then > 2 * kMillisecond;
  }

  Nanos cpu_time() const { return read_clock(cpu_clock_); }
  // Whether the kernel has the thread asleep, as opposed to running or waiting for a core.
  bool is_asleep() const;
  // The collection in progress included.
  Nanos collection_time() const;
  HeapFigures heap() const;

  const std::string name;
  const bool is_main;
  const std::shared_ptr<const Heartbeat> heartbeat;

  // Written by the loop's thread.
  Published<bool> has_listened;
  Published<int> servers;
  std::array<DurationHistogram, kCollectionNames.size()> collections;
  DurationHistogram responses;
  std::array<Published<int64_t>, 5> responses_by_class;  // 1xx to 5xx.

  // Written by the monitor's thread.
  Published<bool> is_recorded;
  Published<Nanos> blocked_for;  // The age of the current stall.
  Published<int64_t> stall_count;
  Published<Nanos> stall_time;

 private:
  friend class Agent;

  const pid_t thread_id_;
  clockid_t cpu_clock_{};
  Published<Nanos> collecting_since_;
  std::atomic<bool> in_blocking_call_ = false;
  std::atomic<uint64_t> wanted_beat_ = 0;

  mutable std::mutex mutex_;
  Realm* realm_;  // Null once the loop has ended.
  std::vector<Visit> visits_;
  Nanos own_time_at_request_ = 0;
  std::optional<Sample> sample_;
  std::optional<Sample> blocking_caller_;
  HeapFigures heap_;
};

}  // namespace spindle::monitor
