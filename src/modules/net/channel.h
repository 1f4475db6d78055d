#pragma once

#include <list>

#include "engine/callback.h"
#include "io/fd_stream.h"
#include "loop/resources.h"

namespace spindle::net {

// Owns a stream on a script's behalf, and reports what happens on it to the script's object: a
// `StreamOwner` of handle.ts. It is the stream's reader and writer until a protocol takes either
// place. It exists, with its idle timer, from before there is a stream.
class Channel final : public Resource, public io::Stream::Reader, public io::Stream::Writer {
 public:
  explicit Channel(Realm& realm);

  // Of the channels that are open and referenced.
  static std::vector<js::Value> active_owners(Realm& realm);

  // Each closes the stream that was there.
  void attach(std::unique_ptr<io::Stream> stream);
  void attach(std::unique_ptr<io::FdStream> stream);
  // Gives the stream up, open and not reading, to a protocol that will own it.
  std::unique_ptr<io::Stream> release();

  // Null while there is none.
  io::Stream* stream() const { return stream_.get(); }
  // Null too if the stream is not directly on a descriptor.
  io::FdStream* fd_stream() const { return fd_stream_; }

  // Events arrive in the async context that is current now.
  void set_owner(js::Value owner);
  void set_referenced(bool referenced);
  bool is_referenced() const { return is_referenced_; }
  void set_read_limit(size_t limit) { read_limit_ = limit; }
  // Reports each time that no bytes have moved for so long. Zero turns it off.
  void set_idle_timeout(Nanos timeout);

  void on_data(ByteView bytes) override;
  void on_end(Result<void> outcome) override;
  size_t read_limit() override { return read_limit_; }
  void on_flushed(Result<void> outcome) override;
  void on_shut_down(Result<void> outcome) override;
  void on_connected(Result<void> outcome) override;

  void on_close() override;
  std::string_view active_name() const override;

 private:
  // The order is shared with `onEvent` in handle.ts.
  enum class Event : uint8_t { kData, kEnd, kFlushed, kShutDown, kConnected, kIdle };

  void report(Event event, js::Value value);
  void report(Event event, const Result<void>& outcome);
  void check_idle();

  Realm& realm_;
  std::list<const Channel*>::iterator place_;  // Among the realm's open channels.
  std::unique_ptr<io::Stream> stream_;
  io::FdStream* fd_stream_ = nullptr;
  v8::Global<v8::Value> owner_;
  js::AsyncContext context_;
  size_t read_limit_ = SIZE_MAX;
  bool is_referenced_ = true;
  bool has_reported_idle_ = false;
  Nanos idle_timeout_ = 0;
  Nanos counted_from_ = 0;
  Timer idle_timer_;
};

// Hands over a copy of `bytes`, which the script must pass to `receivedBytes` of handle.ts at once.
// That makes a Buffer more cheaply than C++ can.
js::Value hand_over(Realm& realm, ByteView bytes);
// Where `hand_over` leaves a few bytes.
v8::Local<v8::ArrayBuffer> hand_over_tray(Realm& realm);

}  // namespace spindle::net
