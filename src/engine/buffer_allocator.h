#pragma once

#include <v8-array-buffer.h>
#include <v8-isolate.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>

namespace spindle {

// Allocates one isolate's ArrayBuffers on the C heap, and counts them. Any thread may free one.
class BufferAllocator final : public v8::ArrayBuffer::Allocator {
 public:
  static BufferAllocator& of(v8::Isolate* isolate) {
    return *static_cast<BufferAllocator*>(isolate->GetArrayBufferAllocator());
  }

  size_t bytes_in_use() const { return in_use_.load(std::memory_order_relaxed); }

  void* Allocate(size_t size) override {
    return counted(std::calloc(std::max<size_t>(size, 1), 1), size);
  }
  void* AllocateUninitialized(size_t size) override {
    return counted(std::malloc(std::max<size_t>(size, 1)), size);
  }
  void Free(void* data, size_t size) override {
    in_use_.fetch_sub(size, std::memory_order_relaxed);
    std::free(data);
  }

 private:
  void* counted(void* data, size_t size) {
    if (data != nullptr) in_use_.fetch_add(size, std::memory_order_relaxed);
    return data;
  }

  std::atomic<size_t> in_use_ = 0;
};

}  // namespace spindle
