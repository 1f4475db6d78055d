#pragma once

#include <v8-profiler.h>

#include <map>

#include "engine/realm.h"
#include "monitor/sample.h"

namespace spindle::monitor {

// Ends a profile, and gives it in the .cpuprofile format.
std::string finish_profile(v8::CpuProfiler& profiler, v8::ProfilerId id);

// Profiles one realm on request: where its CPU time goes, what allocates, and who sends work to
// other threads. A realm's state; its methods run no JavaScript.
class Recorder : Pinned {
 public:
  static Recorder& of(Realm& realm) { return realm.state<Recorder>(); }
  explicit Recorder(Realm& realm) : realm_(realm) {}
  ~Recorder() { stop(); }

  void start();
  // What has been recorded since the last call, as a JSON object, and `start` afresh if it was on.
  // Its `cpu` is in the .cpuprofile format.
  std::string take();
  void stop();

  // Counts a cause of work on another thread, by its caller, while recording.
  void note_caller(std::string_view kind);
  // Adds up the time of blocking calls. The caller that brings it to a few milliseconds answers for
  // it.
  void note_blocking(Nanos time);

 private:
  void count_caller(std::string_view kind, double amount);
  void begin_profiles();
  std::string allocations() const;

  Realm& realm_;
  v8::CpuProfiler* profiler_ = nullptr;
  v8::ProfilerId profile_ = 0;
  Nanos next_note_at_ = 0;
  Nanos unassigned_blocking_ = 0;
  struct Caller {
    std::string kind;
    Sample sample;
    double count = 0;
  };
  std::map<std::string, Caller> callers_;
};

}  // namespace spindle::monitor
