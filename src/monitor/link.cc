#include "monitor/link.h"

namespace spindle::monitor {

Link::Link(Loop& loop, Fd socket, OnMessage on_message, std::function<void()> on_closed)
    : on_message_(std::move(on_message)),
      on_closed_(std::move(on_closed)),
      channel_(loop, std::move(socket), io::MessageChannel::Framing::kLines, *this) {}

void Link::send(Verb verb, std::string_view text, Fd attached) {
  // A peer that has gone is noticed by reading.
  std::ignore =
      channel_.send(as_bytes(static_cast<char>(verb) + std::string(text)), std::move(attached));
}

void Link::on_message(ByteView message) {
  if (message.empty()) return;
  const auto verb = static_cast<Verb>(message[0]);
  const bool has_descriptor =
      verb == Verb::kBound || verb == Verb::kSocket || verb == Verb::kConnection;
  on_message_(verb, std::string(as_text(message.subspan(1))),
              has_descriptor ? channel_.stream().take_received() : Fd());
}

}  // namespace spindle::monitor
