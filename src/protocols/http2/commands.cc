// What a session's owner asks of it.
#include "protocols/http2/session.h"

namespace spindle::http2 {
namespace {

Error out_of_streams() {
  return Error::plain("ERR_HTTP2_OUT_OF_STREAMS",
                      "No stream ID is available because maximum stream ID has been reached");
}

}  // namespace

Result<int32_t> Session::request(FieldWriter& fields, Ending ending) {
  const auto pairs = fields.finish();
  const int32_t id =
      nghttp2_submit_request2(engine_, nullptr, pairs.data(), pairs.size(),
                              ending == Ending::kWithHeaders ? nullptr : body_provider(), nullptr);
  if (id == NGHTTP2_ERR_STREAM_ID_NOT_AVAILABLE) return fail(out_of_streams());
  if (id < 0) return fail(error_from(id));
  add_stream(id).has_trailers = ending == Ending::kWithTrailers;
  schedule();
  return id;
}

Result<int32_t> Session::promise(int32_t id, FieldWriter& fields) {
  const auto pairs = fields.finish();
  const int32_t promised = nghttp2_submit_push_promise(engine_, NGHTTP2_FLAG_NONE, id, pairs.data(),
                                                       pairs.size(), nullptr);
  if (promised == NGHTTP2_ERR_STREAM_ID_NOT_AVAILABLE) return fail(out_of_streams());
  if (promised == NGHTTP2_ERR_STREAM_CLOSED) {
    return fail(Error::plain("ERR_HTTP2_INVALID_STREAM", "The stream has been destroyed"));
  }
  if (promised < 0) return fail(error_from(promised));
  add_stream(promised);
  schedule();
  return promised;
}

void Session::inform(int32_t id, FieldWriter& fields) {
  if (find(id) == nullptr) return;
  const auto pairs = fields.finish();
  nghttp2_submit_headers(engine_, NGHTTP2_FLAG_NONE, id, nullptr, pairs.data(), pairs.size(),
                         nullptr);
  schedule();
}

void Session::respond(int32_t id, FieldWriter& fields, Ending ending) {
  Stream* stream = find(id);
  if (stream == nullptr) return;
  stream->status = fields.status();
  stream->has_trailers |= ending == Ending::kWithTrailers;
  const auto pairs = fields.finish();
  const int outcome =
      nghttp2_submit_response2(engine_, id, pairs.data(), pairs.size(),
                               ending == Ending::kWithHeaders ? nullptr : body_provider());
  if (outcome != 0) resets_.emplace_back(id, NGHTTP2_INTERNAL_ERROR);
  schedule();
}

void Session::resume(int32_t id, Stream& stream) {
  if (std::exchange(stream.is_deferred, false)) nghttp2_session_resume_data(engine_, id);
  schedule();
}

void Session::write(int32_t id, std::span<const io::Piece> pieces) {
  Stream* stream = find(id);
  if (stream == nullptr) return;
  memory_ -= stream->body.size();
  for (const io::Piece& piece : pieces) stream->body.add(piece);
  memory_ += stream->body.size();
  if (stream->body.size() == 0)
    after_output_.push_back({.kind = Event::Kind::kWritten, .stream = id});
  resume(id, *stream);
}

void Session::end(int32_t id) {
  Stream* stream = find(id);
  if (stream != nullptr && !std::exchange(stream->is_ended, true)) resume(id, *stream);
}

void Session::expect_trailers(int32_t id) {
  if (Stream* stream = find(id)) stream->has_trailers = true;
}

// Some browsers fail on an empty block of trailers, so an empty DATA frame stands in for it.
void Session::send_trailers(int32_t id, FieldWriter& fields) {
  Stream* stream = find(id);
  if (stream == nullptr) return;
  stream->has_trailers = false;
  if (const auto pairs = fields.finish(); pairs.empty()) {
    nghttp2_submit_data2(engine_, NGHTTP2_FLAG_END_STREAM, id, body_provider());
  } else {
    nghttp2_submit_trailer(engine_, id, pairs.data(), pairs.size());
  }
  schedule();
}

void Session::reset(int32_t id, uint32_t code) {
  Stream* stream = find(id);
  if (stream == nullptr) return;
  stream->is_reset = true;
  if (code != NGHTTP2_NO_ERROR) stream->withhold_end();
  resets_.emplace_back(id, code);
  schedule();
}

Result<void> Session::change_settings(const std::vector<Setting>& settings) {
  std::vector<nghttp2_settings_entry> entries;
  entries.reserve(settings.size());
  for (const auto& [id, value] : settings) entries.push_back({id, value});
  const int outcome =
      nghttp2_submit_settings(engine_, NGHTTP2_FLAG_NONE, entries.data(), entries.size());
  if (outcome != 0) return fail(error_from(outcome));
  has_chosen_windows_ |=
      std::ranges::contains(settings, NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, &Setting::first);
  for (const auto& [id, value] : settings) {
    if (!is_standard(id)) local_custom_[id] = value;
  }
  ++unacknowledged_settings_;
  schedule();
  return {};
}

void Session::ping(std::span<const uint8_t, 8> payload) {
  if (nghttp2_submit_ping(engine_, NGHTTP2_FLAG_NONE, payload.data()) == 0) ++pings_;
  schedule();
}

void Session::goaway(uint32_t code, int32_t last_id, ByteView data) {
  if (last_id <= 0) last_id = nghttp2_session_get_last_proc_stream_id(engine_);
  if (nghttp2_submit_goaway(engine_, NGHTTP2_FLAG_NONE, last_id, code, data.data(), data.size()) ==
      0)
    ++goaways_asked_;
  schedule();
}

void Session::announce_shutdown() {
  if (nghttp2_submit_shutdown_notice(engine_) == 0) ++goaways_asked_;
  schedule();
}

void Session::announce_alt_svc(int32_t id, std::string_view origin, std::string_view value) {
  nghttp2_submit_altsvc(engine_, NGHTTP2_FLAG_NONE, id, as_bytes(origin).data(), origin.size(),
                        as_bytes(value).data(), value.size());
  schedule();
}

void Session::announce_origins(std::span<const std::string> origins) {
  std::vector<nghttp2_origin_entry> entries;
  entries.reserve(origins.size());
  for (const std::string& origin : origins)
    entries.push_back({const_cast<uint8_t*>(as_bytes(origin).data()), origin.size()});
  nghttp2_submit_origin(engine_, NGHTTP2_FLAG_NONE, entries.data(), entries.size());
  schedule();
}

bool Session::set_next_stream_id(int32_t id) {
  return nghttp2_session_set_next_stream_id(engine_, id) == 0;
}

void Session::wind_down() {
  is_winding_down_ = true;
  schedule();
}

}  // namespace spindle::http2
