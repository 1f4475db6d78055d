#pragma once

#include <optional>

#include "doctor/recording.h"

namespace spindle::doctor {

// A recording, reduced to the figures that verdicts are drawn from. Shares are of the recorded
// time, and those of the loop are the worst process's.
struct Evidence {
  using Blame = Recording::Blame;

  struct Queue {
    std::string name;  // A lane, or "spindle:pool".
    double jobs = 0;
    double mean_wait_ms = 0;
    double run_seconds = 0;
  };

  explicit Evidence(const Recording& recording);

  // The place with the largest amount, with the user's own code ahead of any package's.
  static std::optional<Blame> heaviest(const Recording::Blames& blames);

  double seconds = 0;
  size_t processes = 0;
  double lag_p99_ms = 0;
  double utilization = 0;
  double requests = 0;
  double mean_latency_ms = 0;
  double latency_p99_ms = 0;
  double loop_ms_for_each_request = 0;
  double gc_share = 0;
  double heap_growth_mib = 0;  // Zero unless it only grows.
  double workers_started = 0;
  double worker_share = 0;  // JavaScript on other threads.
  std::vector<std::pair<std::string, double>> phase_seconds;
  std::vector<Queue> queues;

  std::vector<Recording::StallSite> stalls;  // The longest in total first.
  // Seconds by place: in JavaScript, in blocking calls, and in queues that never yield.
  Recording::Blames computing, blocking, starving;
  double computing_share = 0, blocking_share = 0, starving_share = 0;
  double json_share = 0;     // The part of computing that is in JSON's functions.
  double long_seconds = 0;   // Seen to be computing in a callback that had already run long.
  double stalled_share = 0;  // By the program's own doing.
  double unscheduled_share = 0;
};

}  // namespace spindle::doctor
