// From the peer's bytes to events, within the session's limits.
#include "protocols/http2/session.h"

namespace spindle::http2 {
namespace {

using enum Event::Kind;

int32_t subject_of(const nghttp2_frame& frame) {
  return frame.hd.type == NGHTTP2_PUSH_PROMISE ? frame.push_promise.promised_stream_id
                                               : frame.hd.stream_id;
}

}  // namespace

// One frame at a time, so that its handler's commands take effect before the next is judged.
void Session::parse(ByteView bytes) {
  statistics_.bytes_read += bytes.size();
  while (!bytes.empty() && *is_open_ && failure_ == 0) {
    size_t size = cutter_.cut(bytes);
    // nghttp2 takes no new input once it has nothing to wait for, yet a last GOAWAY may say why.
    constexpr size_t kTypeOffset = 3;
    while (size + kTypeOffset < bytes.size() && bytes[size + kTypeOffset] == NGHTTP2_GOAWAY)
      size += cutter_.cut(bytes.subspan(size));
    const nghttp2_ssize outcome = nghttp2_session_mem_recv2(engine_, bytes.data(), size);
    if (outcome < 0) note_failure(static_cast<int>(outcome));
    bytes = bytes.subspan(size);
    report_events();
    texts_.clear();
    payloads_.clear();
  }
}

int Session::refuse(int32_t id) {
  nghttp2_submit_rst_stream(engine_, NGHTTP2_FLAG_NONE, id, NGHTTP2_ENHANCE_YOUR_CALM);
  return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
}

int Session::on_begin_headers(const nghttp2_frame& frame) {
  fields_.clear();
  const int32_t id = subject_of(frame);
  if (find(id) != nullptr) return 0;
  if (!has_memory_for(sizeof(Stream))) {
    const uint32_t limit = options_.max_rejected_streams.value_or(100);
    return limit > 0 && rejected_streams_++ > limit ? NGHTTP2_ERR_CALLBACK_FAILURE : refuse(id);
  }
  rejected_streams_ = 0;
  add_stream(id);
  return 0;
}

int Session::on_header(const nghttp2_frame& frame, const FieldList::Field& field) {
  constexpr uint32_t kLargestList = (1U << 24) - 1;
  // A request cannot do without its four pseudo-headers.
  const uint32_t most_pairs =
      std::max(options_.max_header_pairs.value_or(128), is_server_ ? 4U : 1U);
  const uint32_t most_bytes =
      std::min(nghttp2_session_get_local_settings(engine_, NGHTTP2_SETTINGS_MAX_HEADER_LIST_SIZE),
               kLargestList);
  fields_.add(field);
  const bool is_new =
      frame.hd.type == NGHTTP2_PUSH_PROMISE || frame.headers.cat == NGHTTP2_HCAT_REQUEST;
  if (fields_.count() > most_pairs || fields_.size() > most_bytes ||
      (is_new && !has_memory_for(fields_.size()))) {
    return refuse(subject_of(frame));
  }
  return 0;
}

void Session::on_settings(const nghttp2_settings& frame) {
  if ((frame.hd.flags & NGHTTP2_FLAG_ACK) == 0) {
    for (const auto [id, value] : std::span(frame.iv, frame.niv)) {
      if (!is_standard(id) && std::ranges::contains(options_.remote_custom_settings, id))
        remote_custom_[id] = value;
    }
    return note({.kind = kSettings});
  }
  if (unacknowledged_settings_ == 0) return note_failure(NGHTTP2_ERR_PROTO);
  --unacknowledged_settings_;
  note({.kind = kSettingsAck});
}

int Session::on_frame(const nghttp2_frame& frame) {
  ++statistics_.frames_received;
  const int32_t id = subject_of(frame);
  const uint8_t flags = frame.hd.flags;
  const auto keep = [&](const uint8_t* data, size_t size) {
    return as_bytes(payloads_.emplace_back(as_text({data, size})));
  };
  switch (frame.hd.type) {
    case NGHTTP2_DATA:
      if ((flags & NGHTTP2_FLAG_END_STREAM) != 0) {
        note({.kind = kEnd, .stream = id});
      } else if (frame.hd.length == 0 && !tolerate_invalid_frame()) {
        return NGHTTP2_ERR_CALLBACK_FAILURE;
      }
      break;
    case NGHTTP2_HEADERS:
      if (Stream* stream = find(id)) {
        if (stream->is_reset) break;
        stream->header_size += fields_.text_size();
        memory_ += fields_.text_size();
      }
      note({.kind = kHeaders, .stream = id, .code = flags, .detail = frame.headers.cat});
      break;
    case NGHTTP2_PUSH_PROMISE:
      note({.kind = kHeaders, .stream = id, .code = flags, .detail = NGHTTP2_HCAT_REQUEST});
      break;
    case NGHTTP2_SETTINGS:
      on_settings(frame.settings);
      break;
    case NGHTTP2_PING:
      if ((flags & NGHTTP2_FLAG_ACK) == 0) {
        note({.kind = kPing, .bytes = keep(frame.ping.opaque_data, 8)});
      } else if (pings_ == 0) {
        note_failure(NGHTTP2_ERR_PROTO);
      } else {
        --pings_;
        note({.kind = kPingAck, .bytes = keep(frame.ping.opaque_data, 8)});
      }
      break;
    case NGHTTP2_GOAWAY:
      note({.kind = kGoaway,
            .code = frame.goaway.error_code,
            .detail = frame.goaway.last_stream_id,
            .bytes = keep(frame.goaway.opaque_data, frame.goaway.opaque_data_len)});
      break;
    case NGHTTP2_ALTSVC: {
      const auto& service = *static_cast<const nghttp2_ext_altsvc*>(frame.ext.payload);
      texts_.emplace_back(as_text({service.origin, service.origin_len}));
      texts_.emplace_back(as_text({service.field_value, service.field_value_len}));
      note({.kind = kAltSvc, .stream = id});
      break;
    }
    case NGHTTP2_ORIGIN: {
      const auto& list = *static_cast<const nghttp2_ext_origin*>(frame.ext.payload);
      for (const auto& entry : std::span(list.ov, list.nov))
        texts_.emplace_back(as_text({entry.origin, entry.origin_len}));
      note({.kind = kOrigin});
      break;
    }
    default:
      break;
  }
  return 0;
}

bool Session::tolerate_invalid_frame() {
  if (invalid_frames_++ > options_.max_invalid_frames.value_or(1000))
    has_too_many_invalid_frames_ = true;
  return !has_too_many_invalid_frames_;
}

int Session::on_invalid_frame(int code) {
  if (!tolerate_invalid_frame()) return NGHTTP2_ERR_CALLBACK_FAILURE;
  if (nghttp2_is_fatal(code) != 0 || code == NGHTTP2_ERR_STREAM_CLOSED ||
      code == NGHTTP2_ERR_FLOW_CONTROL || code == NGHTTP2_ERR_PROTO)
    note_failure(code);
  return 0;
}

void Session::on_end(Result<void> outcome) {
  catch_up();
  if (displaced_reader_ != nullptr) displaced_reader_->on_end(std::move(outcome));
}

void Session::on_stream_closed() { transport_ = nullptr; }

}  // namespace spindle::http2
