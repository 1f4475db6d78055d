// A framing, the size of each read, then what a peer sends. Each whole message must arrive once.
#include <sys/socket.h>

#include <ranges>

#include "monitor/link.h"
#include "target.h"

namespace spindle {
namespace {

using Framing = io::MessageChannel::Framing;
using Messages = std::vector<std::string>;

struct Inbox final : io::MessageChannel::Receiver {
  void on_message(ByteView message) override { messages.emplace_back(as_text(message)); }
  void on_flushed(Result<void> /*outcome*/) override {}
  void on_disconnected() override {}
  Messages messages;
};

Messages whole_messages(std::string_view text, Framing framing) {
  Messages messages;
  while (framing == Framing::kLines && text.contains('\n')) messages.emplace_back(take_line(text));
  while (framing == Framing::kLengths && text.size() >= 4) {
    size_t length = 0;
    for (int index = 0; index < 4; ++index) length = length * 256 + take_byte(text);
    if (length > text.size()) break;
    messages.emplace_back(text.substr(0, length));
    text.remove_prefix(length);
  }
  return messages;
}

// A socket that yields `text` in reads of `size` bytes, and then ends.
Fd socket_holding(std::string_view text, size_t size) {
  std::array<int, 2> ends{};
  check(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0, ends.data()) == 0);
  const Fd peer(ends[1]);
  for (const auto piece : std::views::chunk(text, static_cast<ptrdiff_t>(size)))
    check(::write(peer.get(), piece.data(), piece.size()) > 0);
  return Fd(ends[0]);
}

}  // namespace

void fuzz(std::string_view input) {
  constexpr size_t kMostReads = 64;  // So that the socket's buffer holds them all.
  const auto framing = static_cast<Framing>(take_byte(input) % 2);
  const size_t size = std::max<size_t>(take_byte(input), input.size() / kMostReads + 1);
  const std::unique_ptr<Loop> loop = std::move(*Loop::create());
  Inbox inbox;
  io::MessageChannel channel(*loop, socket_holding(input, size), framing, inbox);
  Messages orders;
  const monitor::Link link(
      *loop, socket_holding(input, size),
      [&](monitor::Link::Verb verb, const std::string& text, Fd attached) {
        check(!attached);
        orders.push_back(static_cast<char>(verb) + text);
      },
      [] {});
  loop->run();

  check(inbox.messages == whole_messages(input, framing));
  Messages lines = whole_messages(input, Framing::kLines);
  std::erase(lines, "");
  check(orders == lines);
}

}  // namespace spindle
