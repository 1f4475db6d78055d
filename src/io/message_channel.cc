#include "io/message_channel.h"

#include <endian.h>

#include <array>
#include <cstring>

namespace spindle::io {
namespace {

using Length = uint32_t;

}  // namespace

MessageChannel::MessageChannel(Loop& loop, Fd socket, Framing framing, Receiver& receiver)
    : receiver_(receiver), framing_(framing), stream_(loop, std::move(socket)) {
  stream_.set_reader(this);
  stream_.set_writer(this);
  stream_.accept_descriptors();
  stream_.set_reading(true);
}

Result<void> MessageChannel::send(ByteView message, Fd attached) {
  if (framing_ == Framing::kLines) {
    return stream_.write(std::array{Piece{message, {}}, Piece{as_bytes("\n"), {}}},
                         std::move(attached));
  }
  if (message.size() > UINT32_MAX) return fail(Error::system(EMSGSIZE, "write"));
  const auto length = std::bit_cast<std::array<uint8_t, sizeof(Length)>>(htobe32(message.size()));
  return stream_.write(std::array{Piece{length, {}}, Piece{message, {}}}, std::move(attached));
}

void MessageChannel::stop_receiving() {
  is_receiving_ = false;
  stream_.set_reading(false);
}

void MessageChannel::on_data(ByteView bytes) {
  if (unfinished_.empty()) {
    const ByteView rest = bytes.subspan(deliver(bytes, 0));
    unfinished_.assign(rest.begin(), rest.end());
    return;
  }
  const size_t searched = unfinished_.size();
  unfinished_.insert(unfinished_.end(), bytes.begin(), bytes.end());
  if (const size_t used = deliver(unfinished_, searched); used > 0) {
    // A new vector, so that one large message does not keep its memory.
    unfinished_ =
        std::vector(unfinished_.begin() + static_cast<ptrdiff_t>(used), unfinished_.end());
  }
}

size_t MessageChannel::deliver(ByteView bytes, size_t searched) {
  size_t used = 0;
  while (is_receiving_) {
    if (framing_ == Framing::kLines) {
      const size_t end = as_text(bytes).find('\n', std::max(used, searched));
      if (end == std::string_view::npos) break;
      receiver_.on_message(bytes.subspan(used, end - used));
      used = end + 1;
    } else {
      Length length = 0;
      if (bytes.size() - used < sizeof length) break;
      std::memcpy(&length, &bytes[used], sizeof length);
      length = be32toh(length);
      if (bytes.size() - used - sizeof length < length) break;
      receiver_.on_message(bytes.subspan(used + sizeof length, length));
      used += sizeof length + length;
    }
  }
  return used;
}

}  // namespace spindle::io
