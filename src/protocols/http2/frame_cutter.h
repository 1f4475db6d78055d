#pragma once

#include <algorithm>

#include "base/bytes.h"

namespace spindle::http2 {

inline constexpr size_t kFrameHeaderSize = 9;

// Finds where frames end in a connection's bytes, however those are split.
class FrameCutter {
 public:
  explicit FrameCutter(size_t preface_size) : left_(preface_size) {}

  // How many of `bytes`, which follow those last cut, belong to the current frame.
  size_t cut(ByteView bytes) {
    constexpr size_t kLengthSize = 3;
    size_t used = 0;
    for (; left_ == 0 && used < bytes.size(); ++used) {
      length_ = length_ << 8 | bytes[used];
      if (++length_bytes_ < kLengthSize) continue;
      left_ = std::exchange(length_, 0) + kFrameHeaderSize - kLengthSize;
      length_bytes_ = 0;
    }
    const size_t rest = std::min(left_, bytes.size() - used);
    left_ -= rest;
    return used + rest;
  }

 private:
  size_t left_;
  size_t length_ = 0;
  size_t length_bytes_ = 0;
};

}  // namespace spindle::http2
