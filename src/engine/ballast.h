#pragma once

#include <v8-container.h>

#include <algorithm>

namespace spindle {

// Call it before making a buffer of `size` bytes. A buffer takes little room in the young
// generation, so a flood of them would fill memory and force full collections before any cheap one
// came. This garbage brings the cheap ones on.
inline void add_ballast(v8::Isolate* isolate, size_t size) {
  constexpr size_t kSmallest = 16 * 1024;
  constexpr size_t kLargest = 16 << 20;
  constexpr size_t kBytesForEachSlot = 32;
  constexpr size_t kMostSlots = 8192;  // A longer array would need a page of its own.
  if (size < kSmallest) return;
  for (size_t left = std::min(size, kLargest) / kBytesForEachSlot; left > 0;) {
    const size_t slots = std::min(left, kMostSlots);
    const v8::HandleScope piece(isolate);
    v8::Array::New(isolate, static_cast<int>(slots));
    left -= slots;
  }
}

}  // namespace spindle
