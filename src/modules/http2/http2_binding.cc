#include "engine/binding.h"
#include "modules/http2/header_lists.h"
#include "modules/net/outbox.h"
#include "modules/net/stream_handle.h"
#include "monitor/agent.h"
#include "protocols/http2/session.h"

namespace spindle {

using http2::Options;
using http2::SessionState;
using http2::Statistics;
using http2::StreamState;

template <>
constexpr auto js::kFields<Options> =
    std::tuple{js::field("maxDeflateDynamicTableSize", &Options::max_deflate_table_size),
               js::field("maxSettings", &Options::max_settings),
               js::field("maxSessionMemory", &Options::max_session_megabytes),
               js::field("maxHeaderListPairs", &Options::max_header_pairs),
               js::field("maxSendHeaderBlockLength", &Options::max_send_header_block),
               js::field("maxReservedRemoteStreams", &Options::max_reserved_remote_streams),
               js::field("peerMaxConcurrentStreams", &Options::peer_max_concurrent_streams),
               js::field("maxSessionInvalidFrames", &Options::max_invalid_frames),
               js::field("maxSessionRejectedStreams", &Options::max_rejected_streams),
               js::field("streamResetBurst", &Options::reset_burst),
               js::field("streamResetRate", &Options::reset_rate),
               js::field("paddingStrategy", &Options::padding),
               js::field("allowsOuterWhitespace", &Options::allows_outer_whitespace),
               js::field("remoteCustomSettings", &Options::remote_custom_settings)};

template <>
constexpr auto js::kFields<SessionState> =
    std::tuple{js::field("effectiveLocalWindowSize", &SessionState::effective_local_window),
               js::field("effectiveRecvDataLength", &SessionState::effective_received),
               js::field("nextStreamID", &SessionState::next_stream_id),
               js::field("localWindowSize", &SessionState::local_window),
               js::field("lastProcStreamID", &SessionState::last_processed_stream_id),
               js::field("remoteWindowSize", &SessionState::remote_window),
               js::field("outboundQueueSize", &SessionState::outbound_queue_size),
               js::field("deflateDynamicTableSize", &SessionState::deflate_table_size),
               js::field("inflateDynamicTableSize", &SessionState::inflate_table_size)};

template <>
constexpr auto js::kFields<StreamState> =
    std::tuple{js::field("state", &StreamState::state),
               js::field("weight", &StreamState::weight),
               js::field("sumDependencyWeight", &StreamState::dependency_weight),
               js::field("localClose", &StreamState::local_close),
               js::field("remoteClose", &StreamState::remote_close),
               js::field("localWindowSize", &StreamState::local_window)};

template <>
constexpr auto js::kFields<Statistics> =
    std::tuple{js::field("bytesWritten", &Statistics::bytes_written),
               js::field("bytesRead", &Statistics::bytes_read),
               js::field("framesReceived", &Statistics::frames_received),
               js::field("framesSent", &Statistics::frames_sent),
               js::field("maxConcurrentStreams", &Statistics::most_streams),
               js::field("streamAverageDuration", &Statistics::average_stream_ms),
               js::field("streamCount", &Statistics::stream_count)};

namespace {

using http2::Event;
using http2::FieldWriter;
using http2::Session;

constexpr Export kOnEvent{"#http2/events", "onEvent"};

struct Reporter {
  explicit Reporter(Realm& realm) {
    v8::Local<v8::Function> function;
    if (realm.exported(kOnEvent).ToLocal(&function)) on_event.Reset(realm.isolate(), function);
  }

  v8::Global<v8::Function> on_event;
};

// The header block that a script is putting together, for the next command that takes one.
struct Draft {
  FieldWriter fields;
  std::string name;
  std::string value;
};

FieldWriter& drafted(Realm& realm) { return realm.state<Draft>().fields; }

void begin_fields(Realm& realm, FieldWriter::Block block, bool is_strict) {
  drafted(realm).begin(block, is_strict);
}

// Keeps the low byte of each character.
std::string_view narrow(Realm& realm, v8::Local<v8::String> text, std::string& into) {
  into.resize_and_overwrite(text->Length(), [&](char* data, size_t size) {
    text->WriteOneByteV2(realm.isolate(), 0, size, reinterpret_cast<uint8_t*>(data));
    return size;
  });
  return into;
}

Result<void> add_field(Realm& realm, v8::Local<v8::String> name, v8::Local<v8::String> value,
                       bool is_sensitive) {
  if (!name->IsOneByte() && !name->ContainsOnlyOneByte()) {
    return fail(Error::type("ERR_INVALID_HTTP_TOKEN", "Header name must be a valid HTTP token [\"" +
                                                          js::to_utf8(realm, name) + "\"]"));
  }
  auto& draft = realm.state<Draft>();
  return draft.fields.add(narrow(realm, name, draft.name), narrow(realm, value, draft.value),
                          is_sensitive);
}

// Reports a session's events to `onEvent` of events.ts, in the async context in which it was made.
class OpenSession final : public Resource, private Session::Observer {
 public:
  OpenSession(Realm& realm, js::Value owner, bool is_server, Options options)
      : realm_(realm),
        owner_(realm.isolate(), owner),
        context_(realm),
        session_(realm.loop(), *this, is_server, std::move(options)) {}

  Session& session() { return session_; }

  void on_close() override {
    session_.close();
    owner_.Reset();
  }

 private:
  js::Value payload_of(const Event& event) {
    using enum Event::Kind;
    switch (event.kind) {
      case kData:
      case kPing:
      case kPingAck:
      case kGoaway:
      case kOutput:
        return net::hand_over(realm_, event.bytes);
      case kAltSvc:
      case kOrigin: {
        std::vector<js::Latin1> texts;
        for (const std::string& text : session_.texts()) texts.push_back({text});
        return js::to_js(realm_, std::move(texts));
      }
      case kFailed:
        return js::to_js(realm_, session_.failure());
      default:
        return v8::Undefined(realm_.isolate());
    }
  }

  void on_event(const Event& event) override {
    if (realm_.is_stopping()) return;
    v8::Isolate* isolate = realm_.isolate();
    const v8::HandleScope handles(isolate);
    const v8::Local<v8::Function> function = realm_.state<Reporter>().on_event.Get(isolate);
    if (function.IsEmpty()) return;
    const auto [payload, merged] =
        event.kind == Event::Kind::kHeaders
            ? http2::make_header_lists(realm_, session_.fields())
            : http2::HeaderLists{payload_of(event), v8::Undefined(isolate)};
    if (payload.IsEmpty() || merged.IsEmpty()) return;
    std::array<js::Value, 7> arguments{owner_.Get(isolate),
                                       v8::Integer::New(isolate, std::to_underlying(event.kind)),
                                       v8::Integer::New(isolate, event.stream),
                                       v8::Integer::NewFromUnsigned(isolate, event.code),
                                       v8::Integer::New(isolate, event.detail),
                                       payload,
                                       merged};
    realm_.enter(function, v8::Undefined(isolate), arguments, context_.frame(realm_));
  }

  void on_responded(int status, Nanos began_at) override {
    monitor::Agent::of(realm_).count_response(status, began_at);
  }

  Realm& realm_;
  v8::Global<v8::Value> owner_;
  js::AsyncContext context_;
  Session session_;
};

// A script's hold on a session. Once that is closed, each method does nothing.
class SessionHandle final : public js::Wrapped {
 public:
  SessionHandle(Realm& realm, Lease<OpenSession> lease) : realm_(realm), lease_(lease) {}

  static SessionHandle* create(Realm& realm, js::Value owner, bool is_server, Options options) {
    auto open = std::make_unique<OpenSession>(realm, owner, is_server, std::move(options));
    return js::make<SessionHandle>(realm, realm, realm.resources().adopt(std::move(open)));
  }

  // Passes a script's arguments to the session's method as they are.
  template <auto Method, class R, class... A>
  R pass(A... arguments) {
    Session* session = find();
    return session != nullptr ? (session->*Method)(std::forward<A>(arguments)...) : R();
  }

  bool consume(net::StreamHandle& handle) {
    Session* session = find();
    io::Stream* stream = handle.stream(realm_);
    if (session == nullptr || stream == nullptr) return false;
    session->attach(*stream, handle.fd_stream(realm_) != nullptr);
    return true;
  }

  Result<int32_t> request(Session::Ending ending) {
    Session* session = find();
    return session != nullptr ? session->request(drafted(realm_), ending) : 0;
  }
  Result<int32_t> promise(int32_t id) {
    Session* session = find();
    return session != nullptr ? session->promise(id, drafted(realm_)) : 0;
  }
  void inform(int32_t id) {
    if (Session* session = find()) session->inform(id, drafted(realm_));
  }
  void respond(int32_t id, Session::Ending ending) {
    if (Session* session = find()) session->respond(id, drafted(realm_), ending);
  }
  void send_trailers(int32_t id) {
    if (Session* session = find()) session->send_trailers(id, drafted(realm_));
  }

  // Writes what the net binding's `gather` has collected, and then `data`. Returns its size.
  Result<double> write(int32_t id, js::Value data, bool is_latin1) {
    auto& outbox = realm_.state<net::Outbox>();
    outbox.add(data, is_latin1);
    size_t size = 0;
    const auto queue = [&](std::span<const io::Piece> pieces) {
      for (const io::Piece& piece : pieces) size += piece.bytes.size();
      if (Session* session = find()) session->write(id, pieces);
      return Result<void>();
    };
    return outbox.send(queue).transform([&] { return static_cast<double>(size); });
  }

  void ping(ByteView payload) {
    Session* session = find();
    if (session != nullptr && payload.size() == 8) session->ping(payload.first<8>());
  }
  void goaway(uint32_t code, int32_t last_id, std::optional<ByteView> data) {
    if (Session* session = find()) session->goaway(code, last_id, data.value_or(ByteView()));
  }
  void announce_alt_svc(int32_t id, v8::Local<v8::String> origin, v8::Local<v8::String> value) {
    auto& draft = realm_.state<Draft>();
    if (Session* session = find()) {
      session->announce_alt_svc(id, narrow(realm_, origin, draft.name),
                                narrow(realm_, value, draft.value));
    }
  }
  void announce_origins(const std::vector<std::string>& origins) {
    if (Session* session = find()) session->announce_origins(origins);
  }

  // Returns the last bytes for a script's stream to carry.
  js::Value close(uint32_t code, bool can_send) {
    Session* session = find();
    const std::string rest = session != nullptr && can_send ? session->terminate(code) : "";
    realm_.resources().close(lease_);
    return js::to_js(realm_, as_bytes(rest));
  }

 private:
  Session* find() {
    OpenSession* open = realm_.resources().find(lease_);
    return open != nullptr ? &open->session() : nullptr;
  }

  Realm& realm_;
  Lease<OpenSession> lease_;
};

template <auto Method, class R, class... A>
constexpr auto passer(R (Session::*)(A...)) {
  return &SessionHandle::pass<Method, R, A...>;
}
template <auto Method, class R, class... A>
constexpr auto passer(R (Session::*)(A...) const) {
  return &SessionHandle::pass<Method, std::remove_cvref_t<R>, A...>;
}
template <auto Method>
constexpr js::Member passed(const char* name) {
  return js::method<passer<Method>(Method)>(name);
}

constexpr js::Member kMembers[] = {
    js::function<&begin_fields>("beginFields"),
    js::function<&add_field>("addField"),
    js::function<&SessionHandle::create>("createSession"),

    js::type<SessionHandle>("SessionHandle"),
    js::method<&SessionHandle::consume>("consume"),
    js::method<&SessionHandle::request>("request"),
    js::method<&SessionHandle::promise>("promise"),
    js::method<&SessionHandle::inform>("inform"),
    js::method<&SessionHandle::respond>("respond"),
    js::method<&SessionHandle::send_trailers>("sendTrailers"),
    js::method<&SessionHandle::write>("write"),
    js::method<&SessionHandle::ping>("ping"),
    js::method<&SessionHandle::goaway>("goaway"),
    js::method<&SessionHandle::announce_alt_svc>("announceAltSvc"),
    js::method<&SessionHandle::announce_origins>("announceOrigins"),
    js::method<&SessionHandle::close>("close"),
    passed<&Session::receive>("receive"),
    passed<&Session::catch_up>("catchUp"),
    passed<&Session::announce_shutdown>("announceShutdown"),
    passed<&Session::output_done>("outputDone"),
    passed<&Session::end>("end"),
    passed<&Session::expect_trailers>("expectTrailers"),
    passed<&Session::reset>("reset"),
    passed<&Session::set_reading>("setReading"),
    passed<&Session::change_settings>("changeSettings"),
    passed<&Session::set_next_stream_id>("setNextStreamId"),
    passed<&Session::set_local_window>("setLocalWindow"),
    passed<&Session::wind_down>("windDown"),
    passed<&Session::settings>("settings"),
    passed<&Session::queued>("queued"),
    passed<&Session::state>("state"),
    passed<&Session::stream_state>("streamState"),
    passed<&Session::statistics>("statistics"),
};

}  // namespace

extern constexpr js::Module kHttp2Binding{"http2", kMembers};

}  // namespace spindle
