#pragma once

#include <vector>

#include "protocols/http2/output.h"

namespace spindle::http2 {

// What has been written to a stream and is waiting for the peer's window.
class Body {
 public:
  // Copies a piece that has no owner.
  void add(const io::Piece& piece);
  // Moves the first `count` bytes, which must be there, to the end of `output`.
  void take(size_t count, Output& output);
  size_t size() const { return size_; }

 private:
  std::vector<io::Piece> pieces_;
  size_t next_ = 0;
  size_t size_ = 0;
};

}  // namespace spindle::http2
