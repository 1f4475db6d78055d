#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/stream.h"

namespace spindle::http2 {

// The frames for one write to the transport.
class Output {
 public:
  // If `lends`, a large piece is passed on where it is. That suits a descriptor, which gathers
  // pieces in one call, but not TLS, which would make a record of each frame's header.
  void set_lending(bool lends) { lends_ = lends; }

  void append(std::string_view text) { text_ += text; }
  void append(const io::Piece& piece);
  size_t size() const { return text_.size() + lent_size_; }
  // What is copied should still be in the cache when the kernel or TLS reads it, and what is lent
  // should go in one call.
  bool is_full() const { return text_.size() >= 256 * size_t{1024} || loans_.size() >= 120; }

  // Valid until the output next changes.
  std::span<const io::Piece> pieces();
  void clear();

  // All of it, unless it lends.
  std::string& text() { return text_; }

 private:
  struct Loan {
    size_t offset;  // Where in `text_` it belongs.
    io::Piece piece;
  };

  std::string text_;
  std::vector<Loan> loans_;
  std::vector<io::Piece> pieces_;
  size_t lent_size_ = 0;
  bool lends_ = false;
};

}  // namespace spindle::http2
