#include "protocols/http2/output.h"

namespace spindle::http2 {

void Output::append(const io::Piece& piece) {
  constexpr size_t kLeastLent = 4096;
  if (!lends_ || piece.bytes.size() < kLeastLent) return append(as_text(piece.bytes));
  loans_.push_back({text_.size(), piece});
  lent_size_ += piece.bytes.size();
}

std::span<const io::Piece> Output::pieces() {
  const ByteView text = as_bytes(text_);
  size_t start = 0;
  pieces_.clear();
  for (const auto& [offset, piece] : loans_) {
    pieces_.push_back({text.subspan(start, offset - start)});
    pieces_.push_back(piece);
    start = offset;
  }
  pieces_.push_back({text.subspan(start)});
  return pieces_;
}

void Output::clear() {
  text_.clear();
  loans_.clear();
  pieces_.clear();
  lent_size_ = 0;
}

}  // namespace spindle::http2
