#pragma once

#include <list>

#include "monitor/exchange_server.h"
#include "monitor/loop_watch.h"
#include "monitor/settings.h"

namespace spindle::monitor {

// One thread for the process, with a loop of its own. It watches every other loop, and answers the
// admin port and the control socket whatever state they are in. It lives as long as the process.
class Monitor : Pinned {
 public:
  // Call it once, before any realm runs. It fails only if the admin port cannot be opened.
  static Result<void> start(const Settings& settings);
  static Monitor& get();

  // Any thread may call these.
  const Settings& settings() const { return settings_; }
  void add(std::shared_ptr<Probe> probe);
  void remove(std::shared_ptr<Probe> probe);
  void report_sync_call(Sample call);
  // Has the watchdog look at the loops again.
  static void wake();
  // Whether anybody reads the figures that cost a loop something to keep.
  bool wants_details() const { return wants_details_.load(std::memory_order_relaxed); }

  // The rest is for the monitor's own thread.
  Loop& loop() { return *loop_; }
  StallLog& stall_log() { return log_; }
  const std::list<LoopWatch>& watches() const { return watches_; }
  std::vector<std::shared_ptr<Probe>> probes() const;
  void metrics(ExchangeServer::Reply reply);
  // Profiles every loop, and those to come, until told otherwise or left alone for a minute.
  void set_recording(bool recording);

  // Set under a supervisor. The process's exit waits a moment for `is_settled`.
  std::function<void()> after_look;
  std::function<bool()> is_settled;

  void after(Nanos delay, std::function<void()> task);

  // Runs `question` on each loop's thread. `done` gets an answer for each, in the order of
  // `probes`, and nothing for one that did not come within `limit`.
  using Answers = std::vector<std::optional<std::string>>;
  void ask_loops(std::span<const std::shared_ptr<Probe>> probes,
                 const std::function<std::string(Realm&)>& question, Nanos limit,
                 std::function<void(Answers)> done);

 private:
  Monitor(const Settings& settings, std::unique_ptr<Loop> loop);
  Result<void> open_sockets();
  void look();
  void note_long_callbacks();
  void finish();
  void when_settled(const std::function<void()>& task);
  std::optional<std::string> blocked_past(Nanos limit) const;
  std::optional<std::string> unready() const;

  const Settings settings_;
  const std::unique_ptr<Loop> loop_;
  StallLog log_;
  std::list<LoopWatch> watches_;
  Timer next_look_;
  Timer recording_lapse_;
  Timer next_note_;
  Nanos last_activity_ = 0;
  std::atomic<bool> wants_details_ = false;
  std::atomic<bool> has_served_ = false;
  Hold hold_;
  Resources waits_;
  std::unique_ptr<ExchangeServer> admin_;
  std::unique_ptr<ExchangeServer> control_;
};

}  // namespace spindle::monitor
