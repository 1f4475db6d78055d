#pragma once

#include <v8-array-buffer.h>
#include <v8-wasm.h>

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "base/bytes.h"

namespace spindle {

class PortEnd;

// A value on its way between realms. It holds no V8 handle, so any thread may carry or drop it.
class Message {
 public:
  struct Attachments {
    std::vector<std::shared_ptr<v8::BackingStore>> moved_buffers;
    std::vector<std::shared_ptr<v8::BackingStore>> shared_buffers;
    std::vector<v8::CompiledWasmModule> wasm_modules;
    std::vector<std::shared_ptr<PortEnd>> ports;
  };

  // Most messages fit, and then cost no allocation on one thread to be freed on another.
  static constexpr size_t kInlineBytes = 95;

  void set_payload(ByteView bytes) {
    inline_size_ = static_cast<uint8_t>(bytes.size());
    std::ranges::copy(bytes, inline_.begin());
  }
  void set_payload(std::shared_ptr<uint8_t> memory, size_t size) {
    const ByteSpan span(memory.get(), size);
    large_ = std::make_shared<SharedBytes>(std::move(memory), span);
  }
  ByteView payload() const {
    return large_ ? large_->span() : ByteView(inline_.data(), inline_size_);
  }

  Attachments& attach() {
    if (!attachments_) attachments_ = std::make_shared<Attachments>();
    return *attachments_;
  }
  // Null if there are none. Copies of a message share them.
  Attachments* attachments() const { return attachments_.get(); }

 private:
  std::shared_ptr<SharedBytes> large_;
  std::shared_ptr<Attachments> attachments_;
  uint8_t inline_size_ = 0;
  std::array<uint8_t, kInlineBytes> inline_;
};

}  // namespace spindle
