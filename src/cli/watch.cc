#include "cli/watch.h"

#include <algorithm>
#include <cstring>
#include <ranges>

#include "base/paths.h"
#include "base/plain_text.h"
#include "cli/watched_files.h"
#include "io/message_channel.h"
#include "loop/signals.h"
#include "modules/module/source_report.h"
#include "supervisor/own_program.h"

namespace spindle {
namespace {

// Saving one file, or switching branches, is a burst of changes.
constexpr Nanos kSettlingTime = 100 * kMillisecond;
constexpr Nanos kQuietExitTime = 500 * kMillisecond;
constexpr int kReportDescriptor = 3;

std::span<const std::string> values_of(const CommandLine& line, std::string_view flag) {
  const auto found = line.values.find(flag);
  return found != line.values.end() ? found->second : std::span<const std::string>();
}

std::vector<std::string> words_for_child(const CommandLine& line) {
  std::vector<std::string> words;
  for (auto word = line.flag_words.begin(); word != line.flag_words.end(); ++word) {
    std::string name = *word;
    std::ranges::replace(name, '_', '-');
    if (name == "--watch-path" || name == "--watch-kill-signal") ++word;
    if (!name.starts_with("--watch")) words.push_back(*word);
  }
  words.emplace_back("--");
  words.append_range(line.script_words);
  return words;
}

Result<int> signal_called(const std::string& name) {
  for (int number = 1; number <= SIGSYS; ++number) {
    if (name == std::string("SIG") + sigabbrev_np(number)) return number;
  }
  return fail("--watch-kill-signal must name a signal, such as SIGINT, not " + json_string(name));
}

void say(const std::string& line) { std::ignore = write_fully(STDOUT_FILENO, line + "\n"); }

class Restarter final : private io::MessageChannel::Receiver, Pinned {
 public:
  Restarter(Loop& loop, const CommandLine& line, int kill_signal)
      : loop_(loop),
        line_(line),
        title_("'" +
               printable(line.script_words | std::views::join_with(' ') |
                         std::ranges::to<std::string>()) +
               "'"),
        kill_signal_(kill_signal),
        files_(loop, std::bind_front(&Restarter::on_change, this)),
        settling_(loop.timers(), [this] { restart(); }),
        slow_exit_(loop.timers(), [] { say("Waiting for graceful termination..."); }),
        hold_(loop, true) {}

  Result<int> run() {
    auto signals = Signals::open(loop_, [this](int number) { on_signal(number); });
    if (!signals) return fail(signals.error());
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) std::ignore = (*signals)->subscribe(number);
    for (const std::string& path : values_of(line_, "--watch-path")) {
      if (const Result<void> added = files_.add_tree(paths::absolute(path)); !added)
        return fail(added.error());
    }
    start();
    loop_.run();
    return outcome_;
  }

 private:
  enum class State : uint8_t { kIdle, kRunning, kRestarting, kLeaving };

  void start() {
    files_.forget_files();
    add_file(paths::absolute(line_.script_words.front()));
    for (const char* flag : {"--env-file", "--env-file-if-exists"}) {
      for (const std::string& path : values_of(line_, flag)) add_file(paths::absolute(path));
    }
    io::Launch launch = supervisor::own_program(
        words_for_child(line_), {{source_report::kVariable, std::to_string(kReportDescriptor)}});
    launch.stdio = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO, io::Launch::kPipe};
    std::vector<Fd> pipes;
    auto child = io::Process::spawn(launch, pipes).and_then([&](io::Process process) {
      return io::Child::watch(loop_, std::move(process),
                              std::bind_front(&Restarter::on_exit, this));
    });
    if (!child) return leave(fail(child.error()));
    child_ = std::move(*child);
    reports_.emplace(loop_, std::move(pipes[kReportDescriptor]),
                     io::MessageChannel::Framing::kLines, static_cast<Receiver&>(*this));
    state_ = State::kRunning;
  }

  void add_file(const std::string& path) {
    if (line_.has("--watch-path")) return;
    if (const Result<void> added = files_.add_file(path); !added)
      say("Cannot watch '" + printable(path) + "': " + added.error().message());
  }

  void on_message(ByteView message) override {
    const std::string text(as_text(message));
    const std::string path = text.substr(text.find(' ') + 1);
    if (line_.has("--watch-path") || !path.starts_with('/')) return;
    add_file(path);
    // It may have been saved again before its watch began.
    if (std::strtoll(text.c_str(), nullptr, 10) != source_report::version_of(path)) on_change(path);
  }

  void on_change(const std::string& path) {
    if (state_ == State::kRestarting || state_ == State::kLeaving) return;
    if (!settling_.is_active()) changed_ = path;
    settling_.start_after(kSettlingTime);
  }

  void restart() {
    const bool clears = isatty(STDOUT_FILENO) != 0 && !line_.has("--watch-preserve-output");
    say((clears ? "\033c" : "") + ("Change detected in '" + printable(changed_)) +
        "'\nRestarting " + title_);
    if (state_ == State::kIdle) return start();
    state_ = State::kRestarting;
    std::ignore = child_->process().signal(kill_signal_);
    slow_exit_.start_after(kQuietExitTime);
  }

  void on_exit(io::ExitStatus status) {
    slow_exit_.stop();
    loop_.after_close([ended = std::move(child_)] { ended->on_close(); });
    const State was = std::exchange(state_, State::kIdle);
    if (was == State::kLeaving) return leave(status.code);
    if (was == State::kRestarting) {
      state_ = was;
      return loop_.after_close([this] {
        if (state_ == State::kRestarting) start();
      });
    }
    const bool has_failed = status.code != 0 || status.signal != 0;
    if (has_failed) files_.expect_missing_file();
    say((has_failed ? "Failed running " : "Completed running ") + title_ +
        ". Waiting for file changes before restarting...");
  }

  // A second signal does not wait for a program that ignores the first.
  void on_signal(int number) {
    settling_.stop();
    const bool is_second = std::exchange(state_, State::kLeaving) == State::kLeaving;
    if (!child_) return leave(0);
    std::ignore = child_->process().signal(is_second ? SIGKILL : number);
  }

  void leave(Result<int> outcome) {
    state_ = State::kLeaving;
    outcome_ = std::move(outcome);
    loop_.stop();
  }

  Loop& loop_;
  const CommandLine& line_;
  const std::string title_;
  const int kill_signal_;
  State state_ = State::kIdle;
  std::string changed_;
  Result<int> outcome_;
  WatchedFiles files_;
  std::unique_ptr<io::Child> child_;
  std::optional<io::MessageChannel> reports_;
  Timer settling_;
  Timer slow_exit_;
  Hold hold_;
};

}  // namespace

bool asks_to_watch(const CommandLine& line) {
  return line.has("--watch") || line.has("--watch-path");
}

Result<int> run_and_watch(const CommandLine& line) {
  for (const std::string flag : {"--eval", "--check"}) {
    if (line.has(flag)) return fail("either --watch or " + flag + " can be used, not both");
  }
  if (line.script_words.empty()) return fail("--watch requires specifying a file");
  return signal_called(line.last("--watch-kill-signal").value_or("SIGTERM"))
      .and_then([&](int number) {
        return Loop::create().and_then([&](const std::unique_ptr<Loop>& loop) {
          Restarter restarter(*loop, line, number);
          const Result<int> outcome = restarter.run();
          loop->shut_down();
          return outcome;
        });
      });
}

}  // namespace spindle
