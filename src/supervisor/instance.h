#pragma once

#include <set>

#include "io/child.h"
#include "monitor/link.h"
#include "supervisor/config.h"
#include "supervisor/output.h"

namespace spindle::supervisor {

// One version of an app's code and configuration.
struct Release {
  static Result<std::shared_ptr<const Release>> open(AppConfig config);

  AppConfig config;
  Writers out;
  Writers errors;
};

// One process of an app.
class Instance final : private io::MessageChannel::Receiver, Pinned {
 public:
  enum class State : uint8_t { kStarting, kReady, kServing, kDraining, kEnded };

  class Owner {
   public:
    virtual void on_message(Instance& instance, monitor::Link::Verb verb, const std::string& text,
                            Fd attached) = 0;
    // Its state, its health or its load has changed.
    virtual void on_change(Instance& instance) = 0;
    // The owner destroys it later, not from within this call.
    virtual void on_exit(Instance& instance, State former) = 0;

   protected:
    ~Owner() = default;
  };

  struct Plan {
    std::shared_ptr<const Release> release;
    size_t slot = 0;
    // If set it takes no connection until `serve`, and is ready only once it listens on this many
    // sockets, as the instance that it replaces does.
    std::optional<size_t> sockets_expected;
  };

  static Result<std::unique_ptr<Instance>> start(Loop& loop, Owner& owner, Plan plan);
  ~Instance();

  void serve();
  // Lets it finish what it has in hand, and kills it at the deadline.
  void drain();
  // `reason` replaces the signal in `describe_end`.
  void kill(std::string reason = "");
  void signal(int number) const { std::ignore = child_->process().signal(number); }
  void send(monitor::Link::Verb verb, std::string_view text = "", Fd attached = {}) {
    link_->send(verb, text, std::move(attached));
  }
  void set_has_sibling(bool has_sibling);

  const AppConfig& config() const { return plan.release->config; }
  pid_t pid() const { return pid_; }
  State state() const { return state_; }
  Nanos age() const { return monotonic_now() - started_at_; }
  bool is_healthy() const;
  // Whether clients may be sent to it: it listens, or says that it is ready, or has had all the
  // time for that and so is no server.
  bool is_open() const;
  // How long its loop has been held, or its monitor silent.
  Nanos blocked_for() const;
  io::ExitStatus exit_status() const { return exit_status_; }
  std::string name() const;
  std::string describe_end() const;
  const std::string& last_errors() const { return errors_->tail(); }

  const Plan plan;
  std::set<std::string> sockets;  // Those that it listens on.
  size_t connections = 0;         // Those that could move.
  bool is_being_replaced = false;
  bool is_condemned = false;

 private:
  Instance(Loop& loop, Owner& owner, Plan plan);
  void on_link_message(monitor::Link::Verb verb, const std::string& text, Fd attached);
  void consider_readiness();
  void on_timer();
  void on_process_exit(io::ExitStatus status);
  void conclude();

  // The app's own `process.send`.
  void on_message(ByteView message) override;

  Owner& owner_;
  pid_t pid_ = 0;
  State state_ = State::kStarting;
  const Nanos started_at_ = monotonic_now();
  Nanos pulse_at_ = started_at_;
  Nanos held_at_pulse_ = 0;
  bool is_stalled_ = false;
  bool has_sibling_ = false;
  bool has_said_ready_ = false;
  bool is_settling_ = false;
  bool is_link_open_ = true;
  bool reaped_ = false;
  io::ExitStatus exit_status_;
  std::string kill_reason_;
  Timer timer_;  // The next step of starting, of draining or of ending.
  std::unique_ptr<io::Child> child_;
  std::optional<LineRelay> out_;
  std::optional<LineRelay> errors_;
  std::optional<io::MessageChannel> ipc_;
  std::optional<monitor::Link> link_;
};

}  // namespace spindle::supervisor
