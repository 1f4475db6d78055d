#pragma once

#include <functional>
#include <string>

#include "io/message_channel.h"

namespace spindle::monitor {

// The channel between a supervisor and one of its instances.
class Link final : private io::MessageChannel::Receiver, Pinned {
 public:
  // Tells the instance which of its descriptors is its end.
  static constexpr const char* kVariable = "SPINDLE_SUPERVISOR_FD";

  // Where a message is about a listening socket, its text names that.
  enum class Verb : char {
    // From the instance.
    kWantSocket = 'w',
    kBound = 'b',  // With the descriptor, after kBind.
    kCannotBind = 'x',
    kListening = 'l',
    kReleased = 'r',
    kReceived = 'k',  // For each kConnection, before anything is read from it.
    kPulse = 'p',     // "CONNECTIONS HELD_MS IS_STALLED".
    // From the supervisor.
    kSocket = 'S',  // With the descriptor.
    kBind = 'B',    // Nobody has it yet: bind it yourself.
    kAccept = 'A',
    kShed = 'H',    // Give up this many connections, once.
    kRescue = 'R',  // "1" while there is a healthy sibling, and "0" while not.
    kDrain = 'D',   // "DEADLINE_MS HAS_SIBLING".
    // From either, with the descriptor.
    kConnection = 'c',
  };
  using OnMessage = std::function<void(Verb, const std::string& text, Fd attached)>;

  // Neither callback may destroy the link.
  Link(Loop& loop, Fd socket, OnMessage on_message, std::function<void()> on_closed);
  ~Link() { channel_.stream().close(); }

  // `text` has no line break.
  void send(Verb verb, std::string_view text = "", Fd attached = {});
  // Whether all that was sent has left this process.
  bool is_flushed() const { return channel_.stream().queued() == 0; }

 private:
  void on_message(ByteView message) override;
  void on_disconnected() override { on_closed_(); }

  OnMessage on_message_;
  std::function<void()> on_closed_;
  io::MessageChannel channel_;
};

}  // namespace spindle::monitor
