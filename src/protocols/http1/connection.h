#pragma once

#include "io/stream.h"
#include "protocols/http1/parser.h"

namespace spindle::http1 {

// The incoming half of a connection, and all that is known natively of where it stands. It is fed
// by hand, or takes a stream's reader's place. It keeps no bytes but those of an unfinished line:
// whatever it reads is dispatched in the same call.
class Connection : public io::Stream::Reader, Pinned {
 public:
  Connection(bool reads_requests, Limits limits);

  // Takes the place of the stream's reader, which is still told of the end.
  void attach(io::Stream& stream);
  void detach();

  // A call from within a callback is put off until that has returned.
  void feed(ByteView bytes);
  // The peer has finished.
  void finish();
  // Dispatches nothing more.
  void stop();
  // Dispatches nothing after the current message, or after its head alone, and reports the rest.
  void switch_protocols(bool after_body);
  void expect_no_body() { parser_.expect_no_body(); }

  // A request is in flight from its head until this.
  void end_response(bool is_last);
  uint32_t in_flight() const { return in_flight_; }
  // If so, and nothing is queued, a plain connection is no more than its descriptor.
  bool is_between_requests() const { return in_flight_ == 0 && parser_.is_between_messages(); }
  // Whether the current request, or the wait for the first, has outlasted a limit that is not zero.
  bool is_overdue(Nanos head_limit, Nanos request_limit) const;

 protected:
  ~Connection() = default;

  // The parser's views are good for the length of each call. Any of them may call any method.
  virtual void on_head(const Parser& parser) = 0;
  virtual void on_body(ByteView bytes) = 0;
  // More of the same read is still to be dispatched as HTTP.
  virtual void on_more_after_body() = 0;
  virtual void on_complete(std::string_view trailers) = 0;
  // The fault's offset is into `packet`.
  virtual void on_fault(const Fault& fault, ByteView packet) = 0;
  virtual void on_switched(ByteView rest) = 0;
  virtual void on_detached() = 0;

  void on_data(ByteView bytes) override { feed(bytes); }

 private:
  enum class Mode : uint8_t { kParsing, kSwitching, kStopped };

  void on_end(Result<void> outcome) override { former_reader_->on_end(std::move(outcome)); }
  void on_stream_closed() override;
  void dispatch(ByteView packet);
  void offer_if_idle();

  Parser parser_;
  io::Stream* stream_ = nullptr;
  io::Stream::Reader* former_reader_ = nullptr;
  std::string put_off_;
  // Zero between messages. Only a message that outlasts a read costs a look at the clock.
  Nanos waiting_since_;
  uint32_t in_flight_ = 0;
  Mode mode_ = Mode::kParsing;
  bool is_dispatching_ = false;
  bool has_ended_last_ = false;
  bool finishes_after_dispatch_ = false;
};

}  // namespace spindle::http1
