#include "protocols/http2/body.h"

#include <algorithm>

namespace spindle::http2 {

void Body::add(const io::Piece& piece) {
  const size_t size = piece.bytes.size();
  if (size == 0) return;
  size_ += size;
  if (piece.owner) return pieces_.push_back(piece);
  auto copy = std::make_shared_for_overwrite<uint8_t[]>(size);
  std::ranges::copy(piece.bytes, copy.get());
  pieces_.push_back({{copy.get(), size}, std::move(copy)});
}

void Body::take(size_t count, Output& output) {
  size_ -= count;
  while (count > 0) {
    io::Piece& piece = pieces_[next_];
    const size_t part = std::min(count, piece.bytes.size());
    output.append({piece.bytes.first(part), piece.owner});
    piece.bytes = piece.bytes.subspan(part);
    count -= part;
    if (piece.bytes.empty()) pieces_[next_++].owner.reset();
  }
  if (size_ > 0) return;
  pieces_.clear();
  next_ = 0;
}

}  // namespace spindle::http2
