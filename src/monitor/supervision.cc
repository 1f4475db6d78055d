#include "monitor/supervision.h"

#include <csignal>
#include <cstdlib>

#include "monitor/monitor.h"

namespace spindle::monitor {
namespace {

using Verb = Link::Verb;

constexpr Nanos kPulseInterval = 250 * kMillisecond;
constexpr Nanos kSweepInterval = 2 * kMillisecond;
// Each connection on its way costs a descriptor here, and counts against the kernel's limit on
// descriptors in flight.
constexpr size_t kMostInOneSweep = 256;
constexpr Nanos kGraceWithoutSupervisor = 500 * kMillisecond;

void signal_own_group(int number) { ::kill(getpgrp() == getpid() ? 0 : getpid(), number); }

}  // namespace

Supervision::Supervision(Fd socket, MainLoop main) : main_(std::move(main)) {
  Loop& loop = Monitor::get().loop();
  loop.mailbox()->post([this, &loop, socket = std::move(socket)]() mutable {
    link_.emplace(loop, std::move(socket), std::bind_front(&Supervision::on_message, this),
                  [this] { follow_supervisor(); });
    next_pulse_.emplace(loop.timers(), [this] { pulse(); });
    next_sweep_.emplace(loop.timers(), [this] { on_look(); });
    Monitor::get().after_look = [this] { on_look(); };
    Monitor::get().is_settled = [this] { return link_->is_flushed(); };
    pulse();
  });
}

void Supervision::send(Verb verb, std::string text, Fd attached) {
  Monitor::get().loop().mailbox()->post(
      [this, verb, text = std::move(text), attached = std::move(attached)]() mutable {
        link_->send(verb, text, std::move(attached));
      });
}

void Supervision::on_message(Verb verb, const std::string& text, Fd attached) {
  if (verb == Verb::kConnection) {
    link_->send(Verb::kReceived);
    if (attached) arrivals_.push_back({text, std::move(attached)});
  } else if (verb == Verb::kShed) {
    give_away(std::strtoul(text.c_str(), nullptr, 10));
  } else if (verb == Verb::kRescue) {
    has_sibling_ = text == "1";
  } else {
    is_draining_ |= verb == Verb::kDrain;
    main_.mailbox->post([this, verb, text, attached = std::move(attached)]() mutable {
      main_.on_message(verb, text, std::move(attached));
    });
  }
  on_look();
}

// If this process dies, the supervisor gives every connection that it has no receipt for to
// another. So none may be read until its receipt is out of our hands.
void Supervision::admit_arrivals() {
  if (arrivals_.empty()) return;
  if (!link_->is_flushed()) return next_sweep_->start_after(kSweepInterval);
  for (auto& arrival : std::exchange(arrivals_, {})) connections_.put(std::move(arrival));
  main_.mailbox->post(main_.on_arrivals);
}

void Supervision::on_look() {
  admit_arrivals();
  const bool is_stalled = main_.probe->blocked_for.get() > 0;
  if (std::exchange(is_stalled_, is_stalled) != is_stalled) pulse();
  connections_.is_emptying = has_sibling_ && is_draining_;
  if (!has_sibling_ || !(is_stalled_ || is_draining_)) return;
  if (link_->is_flushed()) give_away(kMostInOneSweep);
  next_sweep_->start_after(kSweepInterval);
}

void Supervision::pulse() {
  link_->send(Verb::kPulse, std::to_string(connections_.size()) + " " +
                                std::to_string(main_.probe->heartbeat->held_for() / kMillisecond) +
                                (is_stalled_ ? " 1" : " 0"));
  next_pulse_->start_after(kPulseInterval);
}

void Supervision::give_away(size_t most) {
  std::vector<io::HandOffTable::Connection> taken = connections_.take(most);
  for (auto& [listener, fd] : taken) link_->send(Verb::kConnection, listener, std::move(fd));
  if (!taken.empty()) main_.mailbox->post([this] { connections_.tell_taken(); });
}

// An instance leads a process group, so this also ends what it has started.
void Supervision::follow_supervisor() {
  signal_own_group(SIGTERM);
  Monitor::get().after(kGraceWithoutSupervisor, [] { signal_own_group(SIGKILL); });
}

}  // namespace spindle::monitor
