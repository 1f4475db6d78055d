#pragma once

#include <sys/types.h>

#include "base/clock.h"
#include "doctor/profile.h"
#include "monitor/exposition.h"

namespace spindle::doctor {

// Everything learnt about some processes over a stretch of time. Its size is bounded.
class Recording {
 public:
  // One point of the timelines, over all of the processes.
  struct Moment {
    double seconds = 0;  // Since the start.
    double lag_p99_ms = 0;
    double utilization = 0;
    double request_rate = 0;
    double gc_share = 0;
    double heap_mib = 0;
    double retained_mib = 0;
    double rss_mib = 0;
  };

  struct StallSite {
    std::string kind;
    std::string call;
    std::string request;
    monitor::Stack stack;
    bool has_line = false;
    double count = 0;
    double seconds = 0;
    double longest_ms = 0;
  };

  // An amount of something, put down to a place.
  struct Blame {
    monitor::Frame frame;
    std::string call;
    double amount = 0;
  };
  using Blames = std::map<std::string, Blame>;

  // Asks each process for its figures, and for its profiles if told to. Those that do not answer
  // are passed over, and what they said before is kept.
  void observe(const std::vector<pid_t>& processes, bool takes_profiles);
  void finish(const std::vector<pid_t>& processes);

  double seconds() const { return moments.empty() ? 0 : moments.back().seconds; }
  size_t process_count() const { return seen_.size(); }
  // What was counted during the recording: by all processes, and by the one whose loop did worst.
  monitor::Readings totals() const;
  monitor::Readings worst() const;
  std::map<std::string, StallSite> stalls() const;

  std::vector<Moment> moments;
  Profile main_threads;
  Profile worker_threads;
  Blames allocations;                           // Bytes.
  std::map<std::string, Blames> callers;        // By lane, "worker" or "spindle:pool".
  std::map<std::string, double> longest_waits;  // By lane, in seconds.

 private:
  using Stalls = std::map<std::string, StallSite>;
  struct Seen {
    monitor::Readings first, latest;
    Stalls earlier_stalls, stalls;
  };

  void take_profiles(pid_t process, std::string_view command);
  void add_moment(Moment moment);

  std::map<pid_t, Seen> seen_;
  Nanos began_at_ = 0;
  double last_seconds_ = 0;
  size_t stride_ = 1;
  size_t moments_seen_ = 0;
};

}  // namespace spindle::doctor
