#pragma once

#include "io/fd_stream.h"

namespace spindle::io {

// Whole messages, and descriptors with them, over a Unix socket. It frames them as Node does, so
// either end may be a Node process.
class MessageChannel final : private Stream::Reader, private Stream::Writer, Pinned {
 public:
  enum class Framing : uint8_t {
    kLines,    // Each message ends in a newline, and holds none.
    kLengths,  // Each follows its size, in four big-endian bytes.
  };

  // Any of these may close the channel, but must not destroy it.
  class Receiver {
   public:
    virtual void on_message(ByteView message) = 0;
    // All that was queued has been sent, or never will be.
    virtual void on_flushed(Result<void> /*outcome*/) {}
    // The peer has gone. A message that it left unfinished is dropped.
    virtual void on_disconnected() {}

   protected:
    ~Receiver() = default;
  };

  MessageChannel(Loop& loop, Fd socket, Framing framing, Receiver& receiver);

  // If `stream().queued()` is above zero afterwards, `on_flushed` will follow.
  Result<void> send(ByteView message, Fd attached);
  // No further message is delivered.
  void stop_receiving();
  // For taking the descriptors that have arrived, and for closing.
  FdStream& stream() { return stream_; }
  const FdStream& stream() const { return stream_; }

 private:
  void on_data(ByteView bytes) override;
  void on_end(Result<void> /*outcome*/) override { receiver_.on_disconnected(); }
  void on_stream_closed() override { is_receiving_ = false; }
  void on_flushed(Result<void> outcome) override { receiver_.on_flushed(std::move(outcome)); }
  void on_shut_down(Result<void> /*outcome*/) override {}

  // Delivers the whole messages in `bytes`, and returns how many bytes they took.
  size_t deliver(ByteView bytes, size_t searched);

  Receiver& receiver_;
  Framing framing_;
  bool is_receiving_ = true;
  std::vector<uint8_t> unfinished_;
  FdStream stream_;
};

}  // namespace spindle::io
