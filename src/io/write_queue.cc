#include "io/write_queue.h"

#include <algorithm>

namespace spindle::io {

Result<void> WriteQueue::add(std::span<const Piece> pieces, size_t sent, Fd attached) {
  for (Piece piece : pieces) {
    const size_t skipped = std::min(sent, piece.bytes.size());
    sent -= skipped;
    piece.bytes = piece.bytes.subspan(skipped);
    if (piece.bytes.empty()) continue;
    if (!piece.owner) {
      Result<Bytes> copy = Bytes::copy_of(piece.bytes);
      if (!copy) return fail(std::move(copy.error()));
      piece.bytes = copy->span();
      piece.owner = std::make_shared<Bytes>(std::move(*copy));
    }
    size_ += piece.bytes.size();
    entries_.push_back({std::move(piece), std::exchange(attached, {})});
  }
  return {};
}

std::span<iovec> WriteQueue::gather(std::span<iovec> vectors) const {
  size_t count = 0;
  for (const auto& [piece, attached] : entries_) {
    if (count == vectors.size() || (count > 0 && attached)) break;
    vectors[count++] = {const_cast<uint8_t*>(piece.bytes.data()), piece.bytes.size()};
  }
  return vectors.first(count);
}

void WriteQueue::consume(size_t size) {
  size_ -= size;
  while (size > 0) {
    auto& [piece, attached] = entries_.front();
    attached.reset();
    if (size < piece.bytes.size()) {
      piece.bytes = piece.bytes.subspan(size);
      return;
    }
    size -= piece.bytes.size();
    entries_.pop_front();
  }
}

}  // namespace spindle::io
