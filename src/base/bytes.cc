#include "base/bytes.h"

#include <algorithm>

namespace spindle {

Result<Bytes> Bytes::allocate(size_t size) {
  Bytes bytes;
  return bytes.resize(size).transform([&] { return std::move(bytes); });
}

Result<Bytes> Bytes::copy_of(ByteView bytes) {
  Result<Bytes> copy = allocate(bytes.size());
  if (copy) std::ranges::copy(bytes, copy->data());
  return copy;
}

Result<void> Bytes::resize(size_t size) {
  if (void* moved = std::realloc(data_, std::max<size_t>(size, 1))) {
    data_ = static_cast<uint8_t*>(moved);
  } else if (size > size_) {
    return fail(Error::range("ERR_MEMORY_ALLOCATION_FAILED", "Failed to allocate memory"));
  }
  size_ = size;
  return {};
}

}  // namespace spindle
