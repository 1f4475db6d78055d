// A session's life, and its turns of work.
#include "protocols/http2/session.h"

#include <malloc.h>

#include "base/check.h"

namespace spindle::http2 {

// Adapts nghttp2's C callbacks to members.
struct Session::Callbacks {
  using Engine = nghttp2_session;
  using Frame = const nghttp2_frame;

  static Session& of(void* self) { return *static_cast<Session*>(self); }

  static void* counted(void* block, void* self) {
    of(self).memory_ += malloc_usable_size(block);
    return block;
  }

  static nghttp2_mem allocator(Session* session) {
    return {
        .mem_user_data = session,
        .malloc = [](size_t size, void* self) { return counted(std::malloc(size), self); },
        .free =
            [](void* block, void* self) {
              of(self).memory_ -= malloc_usable_size(block);
              std::free(block);
            },
        .calloc = [](size_t count, size_t size,
                     void* self) { return counted(std::calloc(count, size), self); },
        .realloc =
            [](void* block, size_t size, void* self) {
              const size_t before = malloc_usable_size(block);
              void* moved = std::realloc(block, size);
              if (moved != nullptr || size == 0) of(self).memory_ -= before;
              return counted(moved, self);
            },
    };
  }

  static void set_receiving(nghttp2_session_callbacks* table) {
    nghttp2_session_callbacks_set_on_begin_headers_callback(
        table, [](Engine*, Frame* frame, void* self) { return of(self).on_begin_headers(*frame); });
    nghttp2_session_callbacks_set_on_header_callback(
        table, [](Engine*, Frame* frame, const uint8_t* name, size_t name_size,
                  const uint8_t* value, size_t value_size, uint8_t flags, void* self) {
          return of(self).on_header(*frame,
                                    {as_text({name, name_size}), as_text({value, value_size}),
                                     (flags & NGHTTP2_NV_FLAG_NO_INDEX) != 0});
        });
    // As on Node, a field with a forbidden character is dropped and the rest are kept.
    nghttp2_session_callbacks_set_on_invalid_header_callback2(
        table, [](Engine*, Frame*, nghttp2_rcbuf*, nghttp2_rcbuf*, uint8_t, void*) { return 0; });
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(
        table, [](Engine*, uint8_t, int32_t id, const uint8_t* data, size_t size, void* self) {
          return of(self).on_data_chunk(id, {data, size});
        });
    nghttp2_session_callbacks_set_on_frame_recv_callback(
        table, [](Engine*, Frame* frame, void* self) { return of(self).on_frame(*frame); });
    nghttp2_session_callbacks_set_on_invalid_frame_recv_callback(
        table,
        [](Engine*, Frame*, int code, void* self) { return of(self).on_invalid_frame(code); });
    nghttp2_session_callbacks_set_error_callback2(
        table, [](Engine*, int code, const char*, size_t, void* self) {
          if (code == NGHTTP2_ERR_SETTINGS_EXPECTED) of(self).note_failure(NGHTTP2_ERR_PROTO);
          return 0;
        });
    nghttp2_session_callbacks_set_on_stream_close_callback(
        table, [](Engine*, int32_t id, uint32_t code, void* self) {
          return of(self).on_stream_close(id, code);
        });
  }

  static void set_sending(nghttp2_session_callbacks* table) {
    nghttp2_session_callbacks_set_send_data_callback(
        table,
        [](Engine*, nghttp2_frame* frame, const uint8_t* header, size_t size, nghttp2_data_source*,
           void* self) { return of(self).put_data(*frame, header, size); });
    nghttp2_session_callbacks_set_select_padding_callback2(
        table, [](Engine*, Frame* frame, size_t limit, void* self) {
          return of(self).padded_size(frame->hd.length, limit);
        });
    nghttp2_session_callbacks_set_on_frame_send_callback(
        table, [](Engine*, Frame* frame, void* self) { return of(self).on_frame_sent(*frame); });
    nghttp2_session_callbacks_set_on_frame_not_send_callback(
        table, [](Engine*, Frame* frame, int code, void* self) {
          return of(self).on_frame_not_sent(*frame, code);
        });
  }

  static const nghttp2_session_callbacks* table() {
    static const nghttp2_session_callbacks* const kTable = [] {
      nghttp2_session_callbacks* made = nullptr;
      check(nghttp2_session_callbacks_new(&made) == 0);
      set_receiving(made);
      set_sending(made);
      return made;
    }();
    return kTable;
  }
};

namespace {

auto engine_options(const Options& options, bool is_server) {
  nghttp2_option* made = nullptr;
  check(nghttp2_option_new(&made) == 0);
  const auto set = [&](auto setter, std::optional<uint32_t> value) {
    if (value) setter(made, *value);
  };
  nghttp2_option_set_no_auto_window_update(made, 1);
  nghttp2_option_set_peer_max_concurrent_streams(made,
                                                 options.peer_max_concurrent_streams.value_or(100));
  nghttp2_option_set_no_rfc9113_leading_and_trailing_ws_validation(
      made, int{options.allows_outer_whitespace});
  set(nghttp2_option_set_max_deflate_dynamic_table_size, options.max_deflate_table_size);
  set(nghttp2_option_set_max_settings, options.max_settings);
  set(nghttp2_option_set_max_send_header_block_length, options.max_send_header_block);
  set(nghttp2_option_set_max_reserved_remote_streams, options.max_reserved_remote_streams);
  if (options.reset_burst) {
    nghttp2_option_set_stream_reset_rate_limit(made, std::max(*options.reset_burst, 1U),
                                               std::max(options.reset_rate.value_or(33), 1U));
  }
  if (!is_server) {
    nghttp2_option_set_builtin_recv_extension_type(made, NGHTTP2_ALTSVC);
    nghttp2_option_set_builtin_recv_extension_type(made, NGHTTP2_ORIGIN);
  }
  return std::unique_ptr<nghttp2_option, void (*)(nghttp2_option*)>(made, nghttp2_option_del);
}

}  // namespace

Session::Session(Loop& loop, Observer& observer, bool is_server, Options options)
    : loop_(loop),
      observer_(observer),
      options_(std::move(options)),
      is_server_(is_server),
      cutter_(is_server ? NGHTTP2_CLIENT_MAGIC_LEN : 0) {
  nghttp2_mem allocator = Callbacks::allocator(this);
  const auto create = is_server ? nghttp2_session_server_new3 : nghttp2_session_client_new3;
  check(create(&engine_, Callbacks::table(), this, engine_options(options_, is_server).get(),
               &allocator) == 0);
}

Session::~Session() {
  close();
  nghttp2_session_del(engine_);
}

void Session::attach(io::Stream& transport, bool is_descriptor) {
  output_.set_lending(is_descriptor);
  transport_ = &transport;
  had_transport_ = true;
  displaced_reader_ = transport.set_reader(this);
  displaced_writer_ = transport.set_writer(this);
  transport.set_reading(true);
}

void Session::close() {
  *is_open_ = false;
  if (io::Stream* transport = std::exchange(transport_, nullptr)) {
    transport->set_reading(false);
    transport->set_reader(displaced_reader_);
    transport->set_writer(displaced_writer_);
  }
}

Session::Stream* Session::find(int32_t id) {
  const auto found = streams_.find(id);
  return found != streams_.end() ? &found->second : nullptr;
}

Session::Stream& Session::add_stream(int32_t id) {
  Stream& stream = streams_[id];
  stream.began_at = loop_.now();
  memory_ += sizeof(Stream);
  ++statistics_.stream_count;
  statistics_.most_streams = std::max<uint32_t>(statistics_.most_streams, streams_.size());
  return stream;
}

int Session::on_stream_close(int32_t id, uint32_t code) {
  const auto node = streams_.extract(id);
  if (!node) return 0;
  const Stream& stream = node.mapped();
  memory_ -= sizeof(Stream) + stream.header_size + stream.body.size();
  wide_streams_ -= size_t{stream.is_wide};
  if (stream.unread > 0) forget_unread(stream.unread);
  const double lasted = static_cast<double>(loop_.now() - stream.began_at) / kMillisecond;
  const auto closed = static_cast<double>(statistics_.stream_count - streams_.size());
  statistics_.average_stream_ms += (lasted - statistics_.average_stream_ms) / closed;
  note({.kind = Event::Kind::kClosed, .stream = id, .code = code});
  return 0;
}

size_t Session::memory_limit() const {
  constexpr size_t kMegabyte = 1'000'000;
  return std::max(options_.max_session_megabytes.value_or(10), 1U) * kMegabyte;
}

Error Session::error_from(int code) {
  return Error::plain("ERR_HTTP2_ERROR", nghttp2_strerror(code)).with("errno", code);
}

Error Session::failure() const {
  if (!has_too_many_invalid_frames_) return error_from(failure_);
  return Error::plain("ERR_HTTP2_TOO_MANY_INVALID_FRAMES", "Too many invalid HTTP/2 frames")
      .with("errno", failure_);
}

void Session::note_failure(int code) {
  if (failure_ != 0) return;
  failure_ = code;
  events_.push_back({.kind = Event::Kind::kFailed});
}

void Session::schedule() {
  has_work_ = true;
  if (is_working_ || std::exchange(is_scheduled_, true)) return;
  loop_.defer([this, is_open = is_open_] {
    if (!*is_open) return;
    is_scheduled_ = false;
    catch_up();
  });
}

void Session::receive(ByteView bytes) {
  backlog_ += as_text(bytes);
  schedule();
}

void Session::catch_up() {
  if (has_work_ && !is_working_ && *is_open_) work(as_bytes(std::exchange(backlog_, {})));
}

void Session::on_data(ByteView bytes) {
  if (is_working_ || !backlog_.empty()) return receive(bytes);
  work(bytes);
}

void Session::work(ByteView input) {
  is_working_ = true;
  report_events();
  parse(input);
  has_work_ = !backlog_.empty();
  send();
  if (is_winding_down_ && !is_blocked_ && !has_work_ && nghttp2_session_want_read(engine_) == 0 &&
      nghttp2_session_want_write(engine_) == 0) {
    is_winding_down_ = false;
    note({.kind = Event::Kind::kWoundDown});
    report_events();
  }
  is_working_ = false;
  if (has_work_ && *is_open_) schedule();
}

// A handler may add events, so the list is walked by index.
void Session::report_events() {
  for (size_t index = 0; index < events_.size() && *is_open_; ++index) {
    const Event event = events_[index];
    observer_.on_event(event);
  }
  events_.clear();
}

SessionState Session::state() const {
  return {nghttp2_session_get_effective_local_window_size(engine_),
          nghttp2_session_get_effective_recv_data_length(engine_),
          nghttp2_session_get_next_stream_id(engine_),
          nghttp2_session_get_local_window_size(engine_),
          nghttp2_session_get_last_proc_stream_id(engine_),
          nghttp2_session_get_remote_window_size(engine_),
          nghttp2_session_get_outbound_queue_size(engine_),
          nghttp2_session_get_hd_deflate_dynamic_table_size(engine_),
          nghttp2_session_get_hd_inflate_dynamic_table_size(engine_)};
}

size_t Session::queued(int32_t id) const {
  const auto found = streams_.find(id);
  return found != streams_.end() ? found->second.body.size() : 0;
}

StreamState Session::stream_state(int32_t id) const {
  nghttp2_stream* stream = nghttp2_session_find_stream(engine_, id);
  if (stream == nullptr) return {};
  return {.state = nghttp2_stream_get_state(stream),
          .weight = NGHTTP2_DEFAULT_WEIGHT,
          .local_close = nghttp2_session_get_stream_local_close(engine_, id),
          .remote_close = nghttp2_session_get_stream_remote_close(engine_, id),
          .local_window = nghttp2_session_get_stream_local_window_size(engine_, id)};
}

std::vector<Setting> Session::settings(bool is_local) const {
  const auto& custom = is_local ? local_custom_ : remote_custom_;
  const auto get =
      is_local ? nghttp2_session_get_local_settings : nghttp2_session_get_remote_settings;
  std::vector<Setting> all;
  for (const nghttp2_settings_id id : kStandardSettings) all.emplace_back(id, get(engine_, id));
  all.insert(all.end(), custom.begin(), custom.end());
  return all;
}

}  // namespace spindle::http2
