#pragma once

#include <memory>
#include <span>
#include <utility>

#include "base/bytes.h"
#include "base/clock.h"
#include "base/pinned.h"
#include "base/result.h"

namespace spindle::io {

// Bytes to write. What cannot be sent at once is kept through `owner`, or copied if there is none.
struct Piece {
  ByteView bytes;
  std::shared_ptr<void> owner;
};

// An ordered flow of bytes in both directions, on one loop: a descriptor, or a protocol on top of
// another stream. No call to it calls back before it returns. Any callback may close it, so its
// owner keeps a closed stream in memory until the end of the turn.
class Stream : Pinned {
 public:
  class Reader {
   public:
    // The bytes are borrowed for the length of the call.
    virtual void on_data(ByteView bytes) = 0;
    // The peer has finished, or reading failed. Reading has stopped.
    virtual void on_end(Result<void> outcome) = 0;
    // Asked before each read. Zero leaves the bytes where they are, for this turn.
    virtual size_t read_limit() { return SIZE_MAX; }
    // The stream is being closed: forget it, and run no script.
    virtual void on_stream_closed() {}

   protected:
    ~Reader() = default;
  };

  class Writer {
   public:
    // All that was queued has been sent, or never will be.
    virtual void on_flushed(Result<void> outcome) = 0;
    virtual void on_shut_down(Result<void> outcome) = 0;
    virtual void on_connected(Result<void> /*outcome*/) {}

   protected:
    ~Writer() = default;
  };

  virtual ~Stream() = default;

  // Each returns the one that it replaces.
  Reader* set_reader(Reader* reader) { return std::exchange(reader_, reader); }
  Writer* set_writer(Writer* writer) { return std::exchange(writer_, writer); }

  // Needs a reader. A new stream is not reading.
  virtual void set_reading(bool reading) = 0;
  // Sends what it can at once and queues the rest. If `queued` is then above zero, `on_flushed`
  // will follow.
  virtual Result<void> write(std::span<const Piece> pieces) = 0;
  virtual size_t queued() const = 0;
  // Ends the outgoing direction once the queue is empty, then calls `on_shut_down`.
  virtual void shut_down() = 0;
  // While referenced, as it is at first, a stream that is reading keeps its loop alive.
  virtual void set_referenced(bool referenced) = 0;
  // The descriptor at the bottom, for addresses and socket options, or -1.
  virtual int descriptor() const = 0;
  // Whether bytes have arrived that no reader has seen.
  virtual bool has_unread() const { return false; }

  // The reader has nothing in hand, so until the stream is next used it may move to another
  // process.
  virtual void offer() {}

  // Drops what is queued. No callback follows but the reader's `on_stream_closed`, at once.
  void close() {
    writer_ = nullptr;
    if (Reader* reader = set_reader(nullptr)) reader->on_stream_closed();
    on_close();
  }

  uint64_t bytes_read() const { return bytes_read_; }
  // Includes what is still queued.
  uint64_t bytes_written() const { return bytes_written_; }
  // No earlier than the last time that bytes moved, and at most a clock tick later.
  Nanos active_at() const { return active_at_; }

 protected:
  virtual void on_close() = 0;

  // An implementation reports through these, which also keep the counts.
  void deliver(ByteView bytes) {
    bytes_read_ += bytes.size();
    note_activity();
    if (reader_ != nullptr) reader_->on_data(bytes);
  }
  void deliver_end(Result<void> outcome) {
    if (reader_ != nullptr) reader_->on_end(std::move(outcome));
  }
  void count_written(size_t size) {
    bytes_written_ += size;
    note_activity();
  }
  void note_activity() { active_at_ = read_clock(CLOCK_MONOTONIC_COARSE) + coarse_tick(); }
  Reader* reader() const { return reader_; }
  Writer* writer() const { return writer_; }

 private:
  static Nanos coarse_tick() {
    static const Nanos kTick = [] {
      timespec resolution{};
      clock_getres(CLOCK_MONOTONIC_COARSE, &resolution);
      return resolution.tv_nsec;
    }();
    return kTick;
  }

  Reader* reader_ = nullptr;
  Writer* writer_ = nullptr;
  uint64_t bytes_read_ = 0;
  uint64_t bytes_written_ = 0;
  Nanos active_at_ = 0;
};

}  // namespace spindle::io
