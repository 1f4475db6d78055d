#pragma once

#include "io/hand_off.h"
#include "monitor/link.h"
#include "monitor/probe.h"

namespace spindle::monitor {

// An instance's side of its supervisor. It runs on the monitor's thread, so it reports a stall and
// gives connections away while the main loop is stuck. It lives as long as the process.
class Supervision : Pinned {
 public:
  // Each is called on the main loop.
  struct MainLoop {
    std::shared_ptr<Mailbox> mailbox;
    std::shared_ptr<const Probe> probe;
    std::function<void(Link::Verb, const std::string&, Fd)> on_message;
    std::function<void()> on_arrivals;
  };

  // For the main loop's thread.
  Supervision(Fd socket, MainLoop main);
  void send(Link::Verb verb, std::string text, Fd attached = {});
  io::HandOffTable& connections() { return connections_; }

 private:
  void on_message(Link::Verb verb, const std::string& text, Fd attached);
  void on_look();
  void admit_arrivals();
  void pulse();
  void give_away(size_t most);
  void follow_supervisor();

  const MainLoop main_;
  io::HandOffTable connections_;
  std::vector<io::HandOffTable::Connection> arrivals_;  // Until their receipts have been sent.
  std::optional<Link> link_;
  std::optional<Timer> next_pulse_;
  std::optional<Timer> next_sweep_;
  bool is_stalled_ = false;
  bool has_sibling_ = false;
  bool is_draining_ = false;
};

}  // namespace spindle::monitor
