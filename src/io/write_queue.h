#pragma once

#include <sys/uio.h>

#include <deque>

#include "base/fd.h"
#include "io/stream.h"

namespace spindle::io {

// What a descriptor would not take yet, in order.
class WriteQueue {
 public:
  // Keeps all of `pieces` but the first `sent` bytes. `attached` travels with the first byte kept.
  Result<void> add(std::span<const Piece> pieces, size_t sent, Fd attached);

  // Points `vectors` at the bytes that can go in one call, and returns those that it used.
  std::span<iovec> gather(std::span<iovec> vectors) const;
  // The descriptor that goes with those bytes, or -1.
  int attached() const { return entries_.front().attached.get(); }
  void consume(size_t size);

  size_t size() const { return size_; }

 private:
  struct Entry {
    Piece piece;
    Fd attached;
  };

  std::deque<Entry> entries_;
  size_t size_ = 0;
};

}  // namespace spindle::io
