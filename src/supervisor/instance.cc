#include "supervisor/instance.h"

#include <csignal>
#include <cstring>

#include "supervisor/own_program.h"

namespace spindle::supervisor {
namespace {

using Verb = monitor::Link::Verb;

constexpr int kIpcFd = 3;
constexpr int kLinkFd = 4;
// A replacement must outlive its `listen` by this much, to catch code that fails just after it.
constexpr Nanos kSettleTime = 150 * kMillisecond;
// The same, for one that has not opened every socket of the old code, and may have dropped some.
constexpr Nanos kWaitForMoreSockets = 2 * kSecond;
constexpr Nanos kLongestSilence = kSecond;
// What it sent last may be a connection, so its end waits this long for its link to be read out.
constexpr Nanos kWaitForLink = 200 * kMillisecond;

io::Launch launch_for(const AppConfig& config, size_t slot) {
  std::vector<std::string> words = config.flags;
  words.push_back(config.script);
  words.append_range(config.arguments);
  std::map<std::string, std::string> variables = config.variables;
  variables[config.instance_variable] = std::to_string(slot);
  variables["PWD"] = config.folder;
  variables["NODE_CHANNEL_FD"] = std::to_string(kIpcFd);
  variables[monitor::Link::kVariable] = std::to_string(kLinkFd);

  io::Launch launch = own_program(std::move(words), std::move(variables));
  launch.stdio.assign(kLinkFd + 1, io::Launch::kPipe);
  launch.stdio[STDIN_FILENO] = io::Launch::kNothing;
  launch.directory = config.folder;
  launch.is_detached = true;  // Ctrl-C then reaches only the supervisor, which drains it.
  return launch;
}

}  // namespace

Result<std::shared_ptr<const Release>> Release::open(AppConfig config) {
  Result<Writers> out = open_writers(STDOUT_FILENO, {config.out_file, config.log_file});
  if (!out) return fail(out.error());
  return open_writers(STDERR_FILENO, {config.error_file, config.log_file})
      .transform([&](Writers errors) {
        return std::make_shared<const Release>(std::move(config), std::move(*out),
                                               std::move(errors));
      });
}

Instance::Instance(Loop& loop, Owner& owner, Plan plan)
    : plan(std::move(plan)), owner_(owner), timer_(loop.timers(), [this] { on_timer(); }) {}

Instance::~Instance() {
  if (ipc_) ipc_->stream().close();
}

Result<std::unique_ptr<Instance>> Instance::start(Loop& loop, Owner& owner, Plan plan) {
  std::unique_ptr<Instance> self(new Instance(loop, owner, std::move(plan)));
  Instance* instance = self.get();
  std::vector<Fd> pipes;
  return io::Process::spawn(launch_for(self->config(), self->plan.slot), pipes)
      .and_then([&](io::Process process) {
        self->pid_ = process.pid();
        return io::Child::watch(loop, std::move(process),
                                std::bind_front(&Instance::on_process_exit, instance));
      })
      .transform([&](std::unique_ptr<io::Child> child) {
        self->child_ = std::move(child);
        self->out_.emplace(loop, std::move(pipes[STDOUT_FILENO]), self->plan.release->out);
        self->errors_.emplace(loop, std::move(pipes[STDERR_FILENO]), self->plan.release->errors);
        io::MessageChannel::Receiver& receiver = *self;
        self->ipc_.emplace(loop, std::move(pipes[kIpcFd]), io::MessageChannel::Framing::kLines,
                           receiver);
        self->link_.emplace(loop, std::move(pipes[kLinkFd]),
                            std::bind_front(&Instance::on_link_message, instance), [instance] {
                              instance->is_link_open_ = false;
                              if (instance->reaped_) instance->conclude();
                            });
        if (!self->plan.sockets_expected) self->send(Verb::kAccept);
        self->consider_readiness();
        return std::move(self);
      });
}

void Instance::on_link_message(Verb verb, const std::string& text, Fd attached) {
  if (verb == Verb::kPulse) {
    char* rest = nullptr;
    connections = std::strtoul(text.c_str(), &rest, 10);
    held_at_pulse_ = std::strtol(rest, nullptr, 10) * kMillisecond;
    is_stalled_ = text.ends_with(" 1");
    pulse_at_ = monotonic_now();
  } else if (verb == Verb::kListening) {
    sockets.insert(text);
    consider_readiness();
  } else {
    if (verb == Verb::kReleased) sockets.erase(text);
    return owner_.on_message(*this, verb, text, std::move(attached));
  }
  owner_.on_change(*this);
}

void Instance::on_message(ByteView message) {
  // A handle is of no use here, but the sender's later messages wait until it is confirmed.
  if (ipc_ && as_text(message).starts_with(R"({"cmd":"NODE_HANDLE",)")) {
    ipc_->stream().take_received();
    std::ignore = ipc_->send(as_bytes(R"({"cmd":"NODE_HANDLE_ACK"})"), Fd());
  }
  if (!as_text(message).starts_with("\"ready\"")) return;
  has_said_ready_ = true;
  consider_readiness();
}

// Sets the timer for when it is to count as ready, or as having failed to become so.
void Instance::consider_readiness() {
  if (state_ != State::kStarting || reaped_) return;
  const size_t expected = plan.sockets_expected.value_or(0);
  const bool is_awaited =
      (config().waits_for_ready && !has_said_ready_) || (expected > 0 && sockets.empty());
  is_settling_ = !is_awaited;
  if (is_awaited) return timer_.start_at(started_at_ + config().listen_timeout);
  // With no sign to wait for, staying up is the sign.
  if (sockets.empty() && !has_said_ready_)
    return timer_.start_at(started_at_ + std::min(config().min_uptime, kWaitForMoreSockets));
  timer_.start_after(sockets.size() < expected ? kWaitForMoreSockets
                     : plan.sockets_expected   ? kSettleTime
                                               : 0);
}

void Instance::on_timer() {
  if (reaped_) return conclude();
  if (state_ == State::kDraining) return kill("was killed at its deadline for draining");
  if (!is_settling_ && plan.sockets_expected) {
    return kill(std::string(config().waits_for_ready && !has_said_ready_ ? "did not send 'ready'"
                                                                         : "did not listen") +
                " within " + std::to_string(config().listen_timeout / kMillisecond) + " ms");
  }
  state_ = plan.sockets_expected ? State::kReady : State::kServing;
  owner_.on_change(*this);
}

void Instance::serve() {
  state_ = State::kServing;
  send(Verb::kAccept);
}

void Instance::drain() {
  if (state_ >= State::kDraining) return;
  state_ = State::kDraining;
  if (reaped_) return;
  send(Verb::kDrain,
       std::to_string(config().kill_timeout / kMillisecond) + (has_sibling_ ? " 1" : " 0"));
  timer_.start_after(config().kill_timeout);
}

void Instance::kill(std::string reason) {
  if (reaped_) return;
  kill_reason_ = std::move(reason);
  is_condemned = true;
  signal(SIGKILL);
}

void Instance::set_has_sibling(bool has_sibling) {
  if (std::exchange(has_sibling_, has_sibling) != has_sibling)
    send(Verb::kRescue, has_sibling ? "1" : "0");
}

bool Instance::is_healthy() const {
  return state_ == State::kServing && is_link_open_ && !reaped_ && !is_condemned && !is_stalled_ &&
         monotonic_now() - pulse_at_ < kLongestSilence;
}

bool Instance::is_open() const {
  return state_ == State::kServing &&
         (!sockets.empty() || has_said_ready_ || age() > config().listen_timeout);
}

Nanos Instance::blocked_for() const {
  const Nanos silence = monotonic_now() - pulse_at_;
  return held_at_pulse_ + (silence > kLongestSilence ? silence : 0);
}

void Instance::on_process_exit(io::ExitStatus status) {
  reaped_ = true;
  exit_status_ = status;
  ::kill(-pid_, SIGKILL);  // Whatever it left running in its group.
  timer_.start_after(is_link_open_ ? kWaitForLink : 0);
}

void Instance::conclude() {
  if (state_ == State::kEnded) return;
  timer_.stop();
  out_->finish();
  errors_->finish();
  child_->on_close();
  owner_.on_exit(*this, std::exchange(state_, State::kEnded));
}

std::string Instance::name() const {
  return config().name + "[" + std::to_string(plan.slot) + "] (pid " + std::to_string(pid_) + ")";
}

std::string Instance::describe_end() const {
  if (!kill_reason_.empty()) return name() + " " + kill_reason_;
  const char* signal_name = sigabbrev_np(exit_status_.signal);
  if (exit_status_.signal != 0)
    return name() + " was ended by SIG" + (signal_name != nullptr ? signal_name : "RT");
  return name() + " exited with code " + std::to_string(exit_status_.code);
}

}  // namespace spindle::supervisor
