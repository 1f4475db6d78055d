#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "base/fd.h"
#include "loop/loop.h"
#include "loop/resources.h"

namespace spindle::io {

// What to start, and how.
struct Launch {
  // In `stdio`, in place of one of our own descriptors.
  static constexpr int kNothing = -1;  // /dev/null for the three standard descriptors.
  static constexpr int kPipe = -2;     // One end of a new socket pair.

  std::string file;  // Without a slash, it is looked for in the PATH of `environment`.
  std::vector<std::string> arguments;
  std::vector<std::string> environment;  // As NAME=value.
  std::vector<int> stdio;                // What each of the child's descriptors is to be.
  std::optional<std::string> directory;
  std::optional<uid_t> user;
  std::optional<gid_t> group;
  bool is_detached = false;
};

// One of the two is zero.
struct ExitStatus {
  int code = 0;
  int signal = 0;
};

// A child process that has been started. It is held by a pidfd, so a signal never reaches another
// process that has taken its number, and no SIGCHLD handler is needed.
class Process {
 public:
  // Returns once the program has been executed, at a cost that does not grow with our memory.
  // The child starts with no signal blocked or ignored. Our end of each pipe goes to `pipes`, at
  // the index of its place in `stdio`, even if the program then fails to start.
  static Result<Process> spawn(const Launch& launch, std::vector<Fd>& pipes);

  pid_t pid() const { return pid_; }
  // Readable once the process has ended.
  int descriptor() const { return pidfd_.get(); }
  Result<void> signal(int number) const;
  // Blocks until the process has ended, and reaps it.
  ExitStatus wait();

 private:
  Process(pid_t pid, Fd pidfd) : pid_(pid), pidfd_(std::move(pidfd)) {}

  pid_t pid_;
  Fd pidfd_;
};

// Reports a process's end on a loop, after the output that it wrote last. Closing this leaves the
// process running.
class Child final : public Resource, private Watcher {
 public:
  using OnExit = std::move_only_function<void(ExitStatus)>;

  static Result<std::unique_ptr<Child>> watch(Loop& loop, Process process, OnExit on_exit);

  const Process& process() const { return process_; }
  void set_referenced(bool referenced) { hold_.set(referenced); }

  void on_close() override;
  std::string_view active_name() const override { return hold_.is_set() ? "ProcessWrap" : ""; }

 private:
  Child(Loop& loop, Process process, OnExit on_exit);
  void on_readable() override;

  OnExit on_exit_;
  int wake_ups_ = 0;
  Hold hold_;
  Process process_;
  Watch watch_;
};

// Kills this process if it is still running `grace` after the one that made `channel`, a socket
// pair, has ended. A thread of its own waits for that, so a blocked loop does not prevent it.
Result<void> end_with_creator_of(int channel, Nanos grace);

}  // namespace spindle::io
