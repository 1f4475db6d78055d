#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include "base/result.h"

namespace spindle {

using ByteView = std::span<const uint8_t>;
using ByteSpan = std::span<uint8_t>;

inline std::string_view as_text(ByteView bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline ByteView as_bytes(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

// Owned bytes on the C heap, so that a script can take them over without a copy.
class Bytes {
 public:
  Bytes() = default;
  Bytes(Bytes&& other) noexcept
      : data_(std::exchange(other.data_, nullptr)), size_(std::exchange(other.size_, 0)) {}
  Bytes& operator=(Bytes&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Bytes() { std::free(data_); }

  // The contents are not initialised.
  static Result<Bytes> allocate(size_t size);
  static Result<Bytes> copy_of(ByteView bytes);

  // Keeps the contents that fit. On failure nothing changes; shrinking never fails.
  Result<void> resize(size_t size);

  uint8_t* data() const { return data_; }
  size_t size() const { return size_; }
  ByteSpan span() const { return {data_, size_}; }

  // The caller must `free` the result.
  uint8_t* release() {
    size_ = 0;
    return std::exchange(data_, nullptr);
  }

 private:
  uint8_t* data_ = nullptr;
  size_t size_ = 0;
};

// A window on memory that stays allocated for as long as any copy exists, on any thread.
class SharedBytes {
 public:
  SharedBytes() = default;
  SharedBytes(std::shared_ptr<void> owner, ByteSpan span) : owner_(std::move(owner)), span_(span) {}
  explicit SharedBytes(Bytes bytes) : span_(bytes.span()) {
    owner_ = std::make_shared<Bytes>(std::move(bytes));
  }

  uint8_t* data() const { return span_.data(); }
  size_t size() const { return span_.size(); }
  ByteSpan span() const { return span_; }
  SharedBytes subspan(size_t offset, size_t count = std::dynamic_extent) const {
    return {owner_, span_.subspan(offset, count)};
  }

 private:
  std::shared_ptr<void> owner_;
  ByteSpan span_;
};

}  // namespace spindle
