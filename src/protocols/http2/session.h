#pragma once

#include <nghttp2/nghttp2.h>

#include <list>
#include <map>
#include <optional>
#include <unordered_map>

#include "io/stream.h"
#include "loop/loop.h"
#include "protocols/http2/body.h"
#include "protocols/http2/fields.h"
#include "protocols/http2/frame_cutter.h"

namespace spindle::http2 {

// Each is named after Node's option, and an absent one has Node's default.
struct Options {
  enum class Padding : uint8_t { kNone, kAligned, kMost };

  std::optional<uint32_t> max_deflate_table_size;
  std::optional<uint32_t> max_settings;
  std::optional<uint32_t> max_session_megabytes;
  std::optional<uint32_t> max_header_pairs;
  std::optional<uint32_t> max_send_header_block;
  std::optional<uint32_t> max_reserved_remote_streams;
  std::optional<uint32_t> peer_max_concurrent_streams;
  std::optional<uint32_t> max_invalid_frames;
  std::optional<uint32_t> max_rejected_streams;
  std::optional<uint32_t> reset_burst;
  std::optional<uint32_t> reset_rate;
  std::optional<Padding> padding;
  bool allows_outer_whitespace = false;
  std::vector<int32_t> remote_custom_settings;
};

struct Event {
  // The order is shared with modules/http2/events.ts.
  enum class Kind : uint8_t {
    kHeaders,  // `code` has the flags, `detail` the category; see `Session::fields`.
    kData,     // `bytes`.
    kEnd,      // The peer has sent the last of its data.
    kWritten,  // All that was written to the stream has been sent.
    kWantTrailers,
    kClosed,      // `code`.
    kLastFrame,   // A server has ended its half while the client's is still open.
    kFrameError,  // `code`, and the frame's type in `detail`.
    kSettings,
    kSettingsAck,
    kPing,       // `bytes`.
    kPingAck,    // `bytes`.
    kGoaway,     // `code`, `bytes`, and the last stream in `detail`.
    kAltSvc,     // `Session::texts` has the origin and the value.
    kOrigin,     // `Session::texts`.
    kFailed,     // See `Session::failure`.
    kWoundDown,  // After `wind_down`: there is nothing more to send or to wait for.
    kOutput,     // `bytes`, where there is no transport. Answer with `output_done`.
  };

  Kind kind;
  int32_t stream = 0;
  uint32_t code = 0;
  int32_t detail = 0;
  ByteView bytes;
};

struct Statistics {
  uint64_t bytes_read = 0;
  uint64_t bytes_written = 0;
  uint32_t frames_received = 0;
  uint32_t frames_sent = 0;
  uint32_t stream_count = 0;
  uint32_t most_streams = 0;
  double average_stream_ms = 0;
};

struct SessionState {
  int32_t effective_local_window;
  int32_t effective_received;
  uint32_t next_stream_id;
  int32_t local_window;
  int32_t last_processed_stream_id;
  int32_t remote_window;
  size_t outbound_queue_size;
  size_t deflate_table_size;
  size_t inflate_table_size;
};

struct StreamState {
  int state = NGHTTP2_STREAM_STATE_IDLE;
  int weight = 0;
  int dependency_weight = 0;
  int local_close = 0;
  int remote_close = 0;
  int32_t local_window = 0;
};

using Setting = std::pair<int32_t, uint32_t>;

inline constexpr nghttp2_settings_id kStandardSettings[] = {
    NGHTTP2_SETTINGS_HEADER_TABLE_SIZE,      NGHTTP2_SETTINGS_ENABLE_PUSH,
    NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE,    NGHTTP2_SETTINGS_MAX_FRAME_SIZE,
    NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS, NGHTTP2_SETTINGS_MAX_HEADER_LIST_SIZE,
    NGHTTP2_SETTINGS_ENABLE_CONNECT_PROTOCOL};

inline bool is_standard(int32_t setting) {
  return std::ranges::contains(kStandardSettings, setting);
}

// One HTTP/2 connection, of a client or a server. Commands only queue frames, which go out together
// once the bytes in hand have been parsed, or else in the next turn. Events are reported between
// frames and never from inside nghttp2, so a handler may give any command, `close` included; the
// owner keeps a closed session in memory until the end of the turn. A command for a stream that has
// gone does nothing.
class Session : private io::Stream::Reader, private io::Stream::Writer, Pinned {
 public:
  class Observer {
   public:
    virtual void on_event(const Event& event) = 0;
    // A response's last frame is being sent. This must give no command.
    virtual void on_responded(int status, Nanos began_at) = 0;

   protected:
    ~Observer() = default;
  };

  // How a stream's outgoing half ends. The order is shared with modules/http2/exchange.ts.
  enum class Ending : uint8_t { kAfterBody, kWithHeaders, kWithTrailers };

  Session(Loop& loop, Observer& observer, bool is_server, Options options);
  virtual ~Session();

  // Takes the places of the stream's reader and writer, which are still told when it ends.
  void attach(io::Stream& transport, bool is_descriptor);
  // Bytes that did not come from the transport. They are parsed in the next turn, or by `catch_up`.
  void receive(ByteView bytes);
  void catch_up();
  void output_done();

  // Each gives the new stream's id.
  Result<int32_t> request(FieldWriter& fields, Ending ending);
  Result<int32_t> promise(int32_t id, FieldWriter& fields);

  void inform(int32_t id, FieldWriter& fields);
  void respond(int32_t id, FieldWriter& fields, Ending ending);
  // `kWritten` follows, unless the stream closes first.
  void write(int32_t id, std::span<const io::Piece> pieces);
  void end(int32_t id);
  void expect_trailers(int32_t id);
  void send_trailers(int32_t id, FieldWriter& fields);
  // What the stream has queued goes first, as far as the peer's window allows.
  void reset(int32_t id, uint32_t code);
  // The peer's window for a stream reopens only while it is being read.
  void set_reading(int32_t id, bool reading);

  Result<void> change_settings(const std::vector<Setting>& settings);
  void ping(std::span<const uint8_t, 8> payload);
  // A `last_id` below one stands for the last stream that was processed.
  void goaway(uint32_t code, int32_t last_id, ByteView data);
  // A GOAWAY that still admits the requests that are on their way (RFC 9113, 6.8).
  void announce_shutdown();
  void announce_alt_svc(int32_t id, std::string_view origin, std::string_view value);
  void announce_origins(std::span<const std::string> origins);
  bool set_next_stream_id(int32_t id);
  Result<void> set_local_window(int32_t size);
  void wind_down();

  // Sends a last GOAWAY and closes. Returns what is left to send if there is no transport.
  std::string terminate(uint32_t code);
  // Gives the transport back. No event follows.
  void close();

  std::vector<Setting> settings(bool is_local) const;
  SessionState state() const;
  size_t queued(int32_t id) const;
  StreamState stream_state(int32_t id) const;
  const Statistics& statistics() const { return statistics_; }

  // These describe the event that is being reported.
  const FieldList& fields() const { return fields_; }
  const std::vector<std::string>& texts() const { return texts_; }
  Error failure() const;

 private:
  struct Stream {
    // For a failure: a peer that had the body's end first would take no notice of it.
    void withhold_end() { is_ended &= body.size() == 0; }

    Body body;
    Nanos began_at = 0;
    size_t unread = 0;       // Received while it was not being read.
    size_t header_size = 0;  // Of the blocks that its owner has been given.
    size_t taken = 0;        // By its reader.
    int status = 0;
    bool is_wide = false;
    bool is_reading = false;
    bool is_ended = false;
    bool has_trailers = false;
    bool is_deferred = false;
    bool is_reset = false;  // By its owner, who hears of nothing more but its closing.
  };
  struct Callbacks;

  // session.cc
  Stream* find(int32_t id);
  Stream& add_stream(int32_t id);
  int on_stream_close(int32_t id, uint32_t code);
  void schedule();
  void work(ByteView input);
  void report_events();
  void note(const Event& event) { (is_sending_ ? after_output_ : events_).push_back(event); }
  void note_failure(int code);
  size_t memory_limit() const;
  bool has_memory_for(size_t size) const { return memory_ + unread_ + size <= memory_limit(); }
  static Error error_from(int code);

  // commands.cc
  void resume(int32_t id, Stream& stream);

  // receiving.cc
  void parse(ByteView bytes);
  int on_begin_headers(const nghttp2_frame& frame);
  int on_header(const nghttp2_frame& frame, const FieldList::Field& field);
  int on_frame(const nghttp2_frame& frame);
  void on_settings(const nghttp2_settings& frame);
  int on_invalid_frame(int code);
  bool tolerate_invalid_frame();
  int refuse(int32_t id);
  void on_data(ByteView bytes) override;
  void on_end(Result<void> outcome) override;
  void on_stream_closed() override;

  // windows.cc
  int on_data_chunk(int32_t id, ByteView bytes);
  void acknowledge(int32_t id, Stream& stream, size_t size);
  void forget_unread(size_t size);

  // sending.cc
  void send();
  bool serialize();
  void submit_resets();
  void transmit();
  static const nghttp2_data_provider2* body_provider();
  nghttp2_ssize measure_data(int32_t id, size_t limit, uint32_t& flags);
  int put_data(const nghttp2_frame& frame, const uint8_t* header, size_t size);
  nghttp2_ssize padded_size(size_t size, size_t limit) const;
  int on_frame_sent(const nghttp2_frame& frame);
  int on_frame_not_sent(const nghttp2_frame& frame, int code);
  void on_flushed(Result<void> outcome) override;
  void on_shut_down(Result<void> outcome) override;

  Loop& loop_;
  Observer& observer_;
  const Options options_;
  const bool is_server_;
  nghttp2_session* engine_ = nullptr;
  std::shared_ptr<bool> is_open_ = std::make_shared<bool>(true);

  io::Stream* transport_ = nullptr;
  io::Stream::Reader* displaced_reader_ = nullptr;
  io::Stream::Writer* displaced_writer_ = nullptr;
  bool had_transport_ = false;

  std::unordered_map<int32_t, Stream> streams_;
  std::vector<std::pair<int32_t, uint32_t>> resets_;
  std::vector<Event> events_;
  // Held until the transport has taken the frames they are about.
  std::vector<Event> after_output_;

  FrameCutter cutter_;
  std::string backlog_;  // Arrived while an event was being reported.
  Output output_;
  FieldList fields_;
  std::vector<std::string> texts_;
  std::list<std::string> payloads_;  // Of frames that are freed before their events are reported.

  std::map<int32_t, uint32_t> local_custom_;
  std::map<int32_t, uint32_t> remote_custom_;

  Statistics statistics_;
  size_t memory_ = 0;  // What nghttp2 has allocated, and the streams with their bodies.
  size_t unread_ = 0;
  size_t withheld_window_ = 0;
  size_t wide_streams_ = 0;
  bool has_chosen_windows_ = false;
  uint32_t pings_ = 0;
  uint32_t unacknowledged_settings_ = 0;
  uint32_t goaways_asked_ = 0;
  uint32_t invalid_frames_ = 0;
  uint32_t rejected_streams_ = 0;
  int failure_ = 0;
  bool has_too_many_invalid_frames_ = false;
  bool is_working_ = false;
  bool is_sending_ = false;
  bool is_blocked_ = false;
  bool has_work_ = false;
  bool is_scheduled_ = false;
  bool is_winding_down_ = false;
};

}  // namespace spindle::http2
