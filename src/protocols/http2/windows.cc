// How much the peer may send: windows reopen as data is read, and widen for a long body.
#include "protocols/http2/session.h"

namespace spindle::http2 {
namespace {

constexpr size_t kUsualWindow = NGHTTP2_INITIAL_WINDOW_SIZE;
constexpr size_t kWideWindow = 512 * size_t{1024};

}  // namespace

// The connection's window reopens at once, so that a paused stream does not hold up the others. A
// server stops that while what nobody has read is over the session's limit.
int Session::on_data_chunk(int32_t id, ByteView bytes) {
  Stream* stream = find(id);
  const bool is_wanted = stream != nullptr && !stream->is_reset;
  if (is_wanted && stream->is_reading) {
    acknowledge(id, *stream, bytes.size());
  } else if (is_wanted) {
    stream->unread += bytes.size();
    unread_ += bytes.size();
  }
  if (is_server_ && unread_ > memory_limit()) {
    withheld_window_ += bytes.size();
  } else {
    nghttp2_session_consume_connection(engine_, bytes.size());
  }
  if (is_wanted && !bytes.empty()) note({.kind = Event::Kind::kData, .stream = id, .bytes = bytes});
  return 0;
}

// The usual window allows 64 KiB for each round trip. A reader that keeps up is given more, unless
// the owner has chosen the windows, and within a quarter of the session's memory.
void Session::acknowledge(int32_t id, Stream& stream, size_t size) {
  nghttp2_session_consume_stream(engine_, id, size);
  stream.taken += size;
  if (stream.is_wide || stream.taken <= 2 * kUsualWindow || has_chosen_windows_ ||
      (wide_streams_ + 1) * kWideWindow > memory_limit() / 4) {
    return;
  }
  stream.is_wide = true;
  ++wide_streams_;
  nghttp2_session_set_local_window_size(engine_, NGHTTP2_FLAG_NONE, id, kWideWindow);
  nghttp2_session_set_local_window_size(engine_, NGHTTP2_FLAG_NONE, 0, 4 * kWideWindow);
}

void Session::forget_unread(size_t size) {
  unread_ -= size;
  if (unread_ <= memory_limit())
    nghttp2_session_consume_connection(engine_, std::exchange(withheld_window_, 0));
  schedule();
}

void Session::set_reading(int32_t id, bool reading) {
  Stream* stream = find(id);
  if (stream == nullptr) return;
  stream->is_reading = reading;
  if (!reading || stream->unread == 0) return;
  acknowledge(id, *stream, stream->unread);
  forget_unread(std::exchange(stream->unread, 0));
}

Result<void> Session::set_local_window(int32_t size) {
  const int outcome = nghttp2_session_set_local_window_size(engine_, NGHTTP2_FLAG_NONE, 0, size);
  if (outcome != 0) return fail(error_from(outcome));
  has_chosen_windows_ = true;
  schedule();
  return {};
}

}  // namespace spindle::http2
