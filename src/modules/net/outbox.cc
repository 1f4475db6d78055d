#include "modules/net/outbox.h"

#include <cstring>

#include "modules/process/output.h"

namespace spindle::net {

void Outbox::clear() {
  pieces_.clear();
  sealed_ = used_ = 0;
  has_failed_ = false;
}

Result<double> Outbox::send_to(io::Stream* stream) {
  if (stream == nullptr) {
    clear();
    return fail(Error::system(EBADF, "write"));
  }
  const auto write = [&](auto& pieces) {
    const OutputWait wait(realm_, stream->descriptor(),
                          pieces.empty() ? 0 : pieces[0].bytes.size());
    return stream->write(pieces);
  };
  return send(write).transform([&] { return static_cast<double>(stream->queued()); });
}

// Turns what has been joined so far into a piece.
void Outbox::seal() {
  if (used_ == sealed_) return;
  pieces_.push_back({as_bytes({joined_.get() + sealed_, used_ - sealed_})});
  sealed_ = used_;
}

// Room for exactly `size` more bytes, or null.
char* Outbox::reserve(size_t size) {
  if (size <= kJoinedSize - used_) return joined_.get() + std::exchange(used_, used_ + size);
  seal();
  Result<Bytes> bytes = Bytes::allocate(size);
  if (!bytes) {
    has_failed_ = true;
    return nullptr;
  }
  const ByteSpan room = bytes->span();
  pieces_.push_back({room, std::make_shared<Bytes>(std::move(*bytes))});
  return reinterpret_cast<char*>(room.data());
}

void Outbox::add(std::string_view text) {
  if (char* room = reserve(text.size())) text.copy(room, text.size());
}

void Outbox::add_string(v8::Local<v8::String> text, bool is_latin1) {
  constexpr auto kFlags = v8::String::WriteFlags::kReplaceInvalidUtf8;
  constexpr size_t kMostBytesPerUnit = 3;
  v8::Isolate* isolate = realm_.isolate();
  const size_t length = text->Length();
  if (length == 0) return;
  if (is_latin1) {
    auto* room = reinterpret_cast<uint8_t*>(reserve(length));
    if (room != nullptr) text->WriteOneByteV2(isolate, 0, length, room);
  } else if (const size_t free = kJoinedSize - used_; length * kMostBytesPerUnit <= free) {
    used_ += text->WriteUtf8V2(isolate, joined_.get() + used_, free, kFlags);
  } else {
    const size_t size = text->Utf8LengthV2(isolate);
    if (char* room = reserve(size)) text->WriteUtf8V2(isolate, room, size, kFlags);
  }
}

void Outbox::add(js::Value data, bool is_latin1) {
  if (data->IsString()) return add_string(data.As<v8::String>(), is_latin1);
  if (!data->IsArrayBufferView()) return;
  const auto view = data.As<v8::ArrayBufferView>();
  const size_t size = view->ByteLength();
  if (SharedBytes shared; size >= kLarge && js::from_js(realm_, data, shared)) {
    seal();
    pieces_.push_back({shared.span(), std::make_shared<SharedBytes>(shared)});
  } else if (char* room = reserve(size)) {
    view->CopyContents(room, size);
  }
}

}  // namespace spindle::net
