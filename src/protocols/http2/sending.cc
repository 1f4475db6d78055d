// From queued frames to bytes on the transport.
#include "protocols/http2/session.h"

namespace spindle::http2 {
namespace {

using enum Event::Kind;

// Sessions borrow this while they send, so that an idle one holds no buffer.
std::string& spare_buffer() {
  thread_local std::string buffer;
  return buffer;
}

uint32_t wire_code_for(int library_code) {
  switch (library_code) {
    case NGHTTP2_ERR_EOF:
      return NGHTTP2_NO_ERROR;
    case NGHTTP2_ERR_PROTO:
    case NGHTTP2_ERR_INVALID_STREAM_STATE:
    case NGHTTP2_ERR_INVALID_HEADER_BLOCK:
      return NGHTTP2_PROTOCOL_ERROR;
    case NGHTTP2_ERR_FLOW_CONTROL:
      return NGHTTP2_FLOW_CONTROL_ERROR;
    case NGHTTP2_ERR_FRAME_SIZE_ERROR:
      return NGHTTP2_FRAME_SIZE_ERROR;
    case NGHTTP2_ERR_REFUSED_STREAM:
      return NGHTTP2_REFUSED_STREAM;
    case NGHTTP2_ERR_HEADER_COMP:
      return NGHTTP2_COMPRESSION_ERROR;
    default:
      return NGHTTP2_INTERNAL_ERROR;
  }
}

}  // namespace

void Session::send() {
  if (!*is_open_ || is_blocked_) return;
  output_.text().swap(spare_buffer());
  for (bool has_more = true; has_more && !is_blocked_;) {
    has_more = serialize();
    if (!has_more && !resets_.empty()) {
      submit_resets();
      has_more = serialize();
    }
    transmit();
  }
  std::string sent = std::exchange(output_.text(), {});
  if (!sent.empty()) events_.insert(events_.begin(), {.kind = kOutput, .bytes = as_bytes(sent)});
  if (!is_blocked_) {
    events_.insert(events_.begin(), after_output_.begin(), after_output_.end());
    after_output_.clear();
  }
  report_events();
  sent.clear();
  spare_buffer() = std::move(sent);
}

void Session::submit_resets() {
  for (const auto& [id, code] : std::exchange(resets_, {})) {
    if (find(id) != nullptr) nghttp2_submit_rst_stream(engine_, NGHTTP2_FLAG_NONE, id, code);
  }
}

// Returns whether it stopped at the limit.
bool Session::serialize() {
  is_sending_ = true;
  nghttp2_ssize size = 1;
  while (size > 0 && !output_.is_full()) {
    const uint8_t* data = nullptr;
    size = nghttp2_session_mem_send2(engine_, &data);
    if (size > 0) output_.append(as_text({data, static_cast<size_t>(size)}));
    if (size == 0 && output_.is_full()) size = 1;  // `put_data` may have paused it.
  }
  is_sending_ = false;
  if (size < 0) note_failure(static_cast<int>(size));
  return size > 0;
}

// A write that fails is not reported: reading finds out why the connection ended.
void Session::transmit() {
  if (output_.size() == 0) return;
  statistics_.bytes_written += output_.size();
  if (!had_transport_) {
    is_blocked_ = true;
    return;
  }
  is_blocked_ =
      transport_ == nullptr || !transport_->write(output_.pieces()) || transport_->queued() > 0;
  output_.clear();
}

void Session::output_done() {
  is_blocked_ = false;
  events_.insert(events_.end(), after_output_.begin(), after_output_.end());
  after_output_.clear();
  schedule();
}

void Session::on_flushed(Result<void> outcome) {
  if (outcome) output_done();
  if (displaced_writer_ != nullptr) displaced_writer_->on_flushed({});
}

void Session::on_shut_down(Result<void> outcome) {
  if (displaced_writer_ != nullptr) displaced_writer_->on_shut_down(std::move(outcome));
}

std::string Session::terminate(uint32_t code) {
  std::string rest;
  const auto drain = [&] {
    for (bool has_more = true; has_more;) {
      has_more = serialize();
      transmit();
      rest += std::exchange(output_.text(), {});
    }
  };
  if (code != NGHTTP2_NO_ERROR) {
    for (auto& [id, stream] : streams_) stream.withhold_end();
  }
  if (!is_blocked_ || !had_transport_) {
    drain();
    submit_resets();
    drain();
  }
  nghttp2_session_terminate_session(engine_, code);
  drain();
  close();
  return rest;
}

const nghttp2_data_provider2* Session::body_provider() {
  static constexpr nghttp2_data_provider2 kProvider{
      .read_callback = [](nghttp2_session*, int32_t id, uint8_t*, size_t limit, uint32_t* flags,
                          nghttp2_data_source*, void* self) {
        return static_cast<Session*>(self)->measure_data(id, limit, *flags);
      }};
  return &kProvider;
}

// Says how long the next DATA frame is. `put_data` then copies it straight to the output.
nghttp2_ssize Session::measure_data(int32_t id, size_t limit, uint32_t& flags) {
  Stream* stream = find(id);
  if (stream == nullptr) return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
  const size_t size = std::min(limit, stream->body.size());
  if (size == 0 && !stream->is_ended) {
    stream->is_deferred = true;
    return NGHTTP2_ERR_DEFERRED;
  }
  flags |= NGHTTP2_DATA_FLAG_NO_COPY;
  if (size == stream->body.size() && stream->is_ended) {
    flags |= NGHTTP2_DATA_FLAG_EOF;
    if (stream->has_trailers) flags |= NGHTTP2_DATA_FLAG_NO_END_STREAM;
    // nghttp2 sends no frame that would be both empty and not the last.
    if (stream->has_trailers && size == 0) note({.kind = kWantTrailers, .stream = id});
  }
  return static_cast<nghttp2_ssize>(size);
}

int Session::put_data(const nghttp2_frame& frame, const uint8_t* header, size_t size) {
  const int32_t id = frame.hd.stream_id;
  Stream* stream = find(id);
  if (stream == nullptr) return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
  const size_t padding = frame.data.padlen;  // It includes the byte that gives its length.
  output_.append(as_text({header, kFrameHeaderSize}));
  if (padding > 0) output_.text() += static_cast<char>(padding - 1);
  stream->body.take(size, output_);
  if (padding > 0) output_.text().append(padding - 1, '\0');
  memory_ -= size;
  if (size > 0 && stream->body.size() == 0) {
    note({.kind = kWritten, .stream = id});
    if (stream->is_ended && stream->has_trailers) note({.kind = kWantTrailers, .stream = id});
  }
  return output_.is_full() ? NGHTTP2_ERR_PAUSE : 0;
}

nghttp2_ssize Session::padded_size(size_t size, size_t limit) const {
  constexpr size_t kAlignment = 8;
  if (options_.padding == Options::Padding::kMost) size = limit;
  if (options_.padding == Options::Padding::kAligned)
    size += (kAlignment - (size + kFrameHeaderSize) % kAlignment) % kAlignment;
  return static_cast<nghttp2_ssize>(std::min(size, limit));
}

int Session::on_frame_sent(const nghttp2_frame& frame) {
  ++statistics_.frames_sent;
  const uint8_t type = frame.hd.type;
  if (type == NGHTTP2_GOAWAY) {
    // One that nobody asked for is nghttp2's answer to a fault of the peer's.
    if (goaways_asked_ == 0) note_failure(NGHTTP2_ERR_PROTO);
    if (goaways_asked_ > 0) --goaways_asked_;
  } else if (is_server_ && (type == NGHTTP2_DATA || type == NGHTTP2_HEADERS) &&
             (frame.hd.flags & NGHTTP2_FLAG_END_STREAM) != 0) {
    const int32_t id = frame.hd.stream_id;
    if (const Stream* stream = find(id)) observer_.on_responded(stream->status, stream->began_at);
    if (nghttp2_session_get_stream_remote_close(engine_, id) == 0)
      note({.kind = kLastFrame, .stream = id});
  }
  return 0;
}

int Session::on_frame_not_sent(const nghttp2_frame& frame, int code) {
  const bool is_expected = code == NGHTTP2_ERR_SESSION_CLOSING || code == NGHTTP2_ERR_CANCEL ||
                           code == NGHTTP2_ERR_STREAM_CLOSED || code == NGHTTP2_ERR_STREAM_CLOSING;
  if (!is_expected) {
    note({.kind = kFrameError,
          .stream = frame.hd.stream_id,
          .code = wire_code_for(code),
          .detail = frame.hd.type});
  }
  // nghttp2 has not opened the stream that this would have begun, and so will not close it.
  const bool is_promise = frame.hd.type == NGHTTP2_PUSH_PROMISE;
  const int32_t id = is_promise ? frame.push_promise.promised_stream_id : frame.hd.stream_id;
  if (id != 0 && nghttp2_session_find_stream(engine_, id) == nullptr)
    on_stream_close(id, is_promise ? NGHTTP2_CANCEL : NGHTTP2_REFUSED_STREAM);
  return 0;
}

}  // namespace spindle::http2
