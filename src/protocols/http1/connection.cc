#include "protocols/http1/connection.h"

namespace spindle::http1 {

using Event = Parser::Event;

Connection::Connection(bool reads_requests, Limits limits)
    : parser_(reads_requests, limits), waiting_since_(reads_requests ? monotonic_now() : 0) {}

void Connection::attach(io::Stream& stream) {
  stream_ = &stream;
  former_reader_ = stream.set_reader(this);
}

void Connection::detach() {
  if (stream_ == nullptr) return;
  std::exchange(stream_, nullptr)->set_reader(former_reader_);
  on_detached();
}

void Connection::on_stream_closed() {
  stream_ = nullptr;
  former_reader_->on_stream_closed();
  on_detached();
}

void Connection::stop() {
  mode_ = Mode::kStopped;
  waiting_since_ = 0;
  detach();
}

void Connection::switch_protocols(bool after_body) {
  if (mode_ == Mode::kParsing) mode_ = Mode::kSwitching;
  if (!after_body) parser_.abandon_message();
}

void Connection::feed(ByteView bytes) {
  if (is_dispatching_) {
    put_off_.append(as_text(bytes));
    return;
  }
  is_dispatching_ = true;
  dispatch(bytes);
  while (!put_off_.empty()) dispatch(as_bytes(std::exchange(put_off_, {})));
  is_dispatching_ = false;
  if (waiting_since_ == 0 && !parser_.is_between_messages() && mode_ != Mode::kStopped) {
    waiting_since_ = monotonic_now();
  }
  if (finishes_after_dispatch_) finish();
  offer_if_idle();
}

void Connection::end_response(bool is_last) {
  in_flight_ -= in_flight_ > 0 ? 1 : 0;
  has_ended_last_ |= is_last;
  offer_if_idle();
}

void Connection::offer_if_idle() {
  if (stream_ == nullptr || is_dispatching_ || has_ended_last_ || mode_ != Mode::kParsing) return;
  if (is_between_requests()) stream_->offer();
}

void Connection::dispatch(ByteView packet) {
  std::string_view input = as_text(packet);
  while (mode_ != Mode::kStopped) {
    if (mode_ == Mode::kSwitching && parser_.is_between_messages()) {
      stop();
      return on_switched(as_bytes(std::string(input) + std::exchange(put_off_, {})));
    }
    switch (parser_.next(input)) {
      case Event::kNeedMore:
        return;
      case Event::kHead:
        ++in_flight_;
        if (parser_.is_between_messages()) waiting_since_ = 0;
        on_head(parser_);
        break;
      case Event::kBody:
        on_body(as_bytes(parser_.body()));
        if (!input.empty() && mode_ == Mode::kParsing) on_more_after_body();
        break;
      case Event::kComplete:
        waiting_since_ = 0;
        on_complete(parser_.fields());
        break;
      case Event::kFault: {
        Fault fault = parser_.fault();
        fault.offset = std::min(packet.size(), fault.offset + packet.size() - input.size());
        return on_fault(fault, packet);
      }
    }
  }
}

void Connection::finish() {
  finishes_after_dispatch_ = is_dispatching_;
  if (is_dispatching_ || mode_ == Mode::kStopped) return;
  const Event event = parser_.finish();
  if (event == Event::kComplete) on_complete({});
  if (event == Event::kFault) on_fault(parser_.fault(), {});
}

bool Connection::is_overdue(Nanos head_limit, Nanos request_limit) const {
  if (waiting_since_ == 0) return false;
  const bool is_unused = parser_.is_between_messages();
  const Nanos waited = monotonic_now() - waiting_since_;
  const bool is_late =
      (request_limit > 0 && waited > request_limit) ||
      (head_limit > 0 && waited > head_limit && (is_unused || parser_.is_reading_head()));
  return is_late && !(is_unused && stream_ != nullptr && stream_->has_unread());
}

}  // namespace spindle::http1
