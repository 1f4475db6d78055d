#include <cppgc/persistent.h>

#include "engine/binding.h"
#include "modules/net/stream_handle.h"
#include "monitor/agent.h"
#include "protocols/http1/connection.h"
#include "protocols/http1/head_writer.h"

namespace spindle {
namespace {

constexpr Export kOnHead{"#http/parser", "onHead"};
constexpr Export kOnEvent{"#http/parser", "onEvent"};

struct HttpState {
  explicit HttpState(Realm& realm) {
    v8::Local<v8::Function> function;
    if (realm.exported(kOnHead).ToLocal(&function)) on_head.Reset(realm.isolate(), function);
    if (realm.exported(kOnEvent).ToLocal(&function)) on_event.Reset(realm.isolate(), function);
  }

  v8::Global<v8::Function> on_head;
  v8::Global<v8::Function> on_event;
  std::string head;
  uint32_t head_flags = 0;
};

// Reports a connection's messages to a `MessageOwner` of parser.ts.
class MessageParser final : public js::Wrapped, private http1::Connection {
 public:
  MessageParser(Realm& realm, bool reads_requests, http1::Limits limits)
      : Connection(reads_requests, limits), realm_(realm) {}

  static MessageParser* create(Realm& realm, bool reads_requests, uint32_t head_size,
                               uint32_t field_count, http1::Strictness strictness) {
    return js::make<MessageParser>(realm, realm, reads_requests,
                                   http1::Limits{head_size, field_count, strictness});
  }

  // Reads the stream natively, and reports in the async context that is current now.
  bool consume(net::StreamHandle& handle, js::Value owner) {
    io::Stream* stream = handle.stream(realm_);
    if (stream == nullptr || attachment_) return false;
    attachment_ = std::make_unique<Attachment>(this, v8::Global<v8::Value>(realm_.isolate(), owner),
                                               js::AsyncContext(realm_));
    attach(*stream);
    return true;
  }
  void unconsume() { detach(); }

  void execute(js::Value owner, SharedBytes bytes) {
    report_to(owner, current_frame(), [&] { feed(bytes.span()); });
  }
  void end(js::Value owner) {
    report_to(owner, current_frame(), [&] { finish(); });
  }

  void close() { stop(); }
  void upgrade(bool after_body) { switch_protocols(after_body); }
  void skip_body() { expect_no_body(); }
  void response_ended(int status, bool is_last) {
    monitor::Agent::of(realm_).count_response(status, turn_began_at_);
    turn_began_at_ = realm_.loop().now();
    end_response(is_last);
  }
  bool is_idle() const { return is_between_requests(); }
  bool has_expired(double head_ms, double request_ms) const {
    const auto nanos = [](double time) {
      return time > 0 ? static_cast<Nanos>(std::min(time, 1e12) * kMillisecond) : 0;
    };
    return is_overdue(nanos(head_ms), nanos(request_ms));
  }

 private:
  // The order is shared with `onEvent` in parser.ts.
  enum class Event : uint8_t { kBody, kComplete, kFault, kSwitched };

  // Exists while the stream refers to this object, and ends with the stream at the latest.
  struct Attachment {
    cppgc::Persistent<MessageParser> self;
    v8::Global<v8::Value> owner;
    js::AsyncContext context;
  };
  struct Audience {
    js::Value owner;
    js::Value frame;
  };

  js::Value current_frame() const {
    return realm_.isolate()->GetContinuationPreservedEmbedderDataV2().As<v8::Value>();
  }

  template <class Work>
  void report_to(js::Value owner, js::Value frame, Work work) {
    const Audience audience{owner, frame};
    const Audience* outer = std::exchange(audience_, &audience);
    work();
    audience_ = outer;
  }

  // As on Node, ticks wait for a piece of a body, or for the end of what one read brought.
  void on_data(ByteView bytes) override {
    const v8::HandleScope handles(realm_.isolate());
    std::optional<Realm::Entry> entry(std::in_place, realm_);
    entry_ = &entry;
    report_to(attachment_->owner.Get(realm_.isolate()), attachment_->context.frame(realm_),
              [&] { feed(bytes); });
    entry_ = nullptr;
  }
  void on_more_after_body() override {
    if (entry_ != nullptr) entry_->emplace(realm_);  // The old one ends first.
  }
  void on_detached() override { attachment_.reset(); }

  void call(const v8::Global<v8::Function>& function, std::span<js::Value> arguments) {
    if (function.IsEmpty() || std::ranges::any_of(arguments, &js::Value::IsEmpty)) return;
    v8::Isolate* isolate = realm_.isolate();
    realm_.enter(function.Get(isolate), v8::Undefined(isolate), arguments, audience_->frame);
  }

  template <class... Values>
  void report(Event event, Values... values) {
    const v8::HandleScope handles(realm_.isolate());
    std::array arguments{audience_->owner, js::to_js(realm_, event), convert(values)...};
    call(realm_.state<HttpState>().on_event, arguments);
  }
  js::Value convert(ByteView bytes) { return net::hand_over(realm_, bytes); }
  js::Value convert(auto value) { return js::to_js(realm_, value); }

  void on_head(const http1::Parser& parser) override {
    const http1::Head& head = parser.head();
    if (in_flight() == 1) turn_began_at_ = realm_.loop().now();
    const int summary =
        head.flags | head.major << 8 | head.minor << 12 | head.method_or_status << 16;
    std::array<js::Value, 4> arguments{
        audience_->owner, v8::Integer::New(realm_.isolate(), summary),
        convert(js::Latin1{parser.target_or_reason()}), convert(js::Latin1{parser.fields()})};
    call(realm_.state<HttpState>().on_head, arguments);
  }
  void on_body(ByteView bytes) override { report(Event::kBody, bytes); }
  void on_complete(std::string_view trailers) override {
    report(Event::kComplete, js::Latin1{trailers});
  }
  void on_switched(ByteView rest) override { report(Event::kSwitched, rest); }
  void on_fault(const http1::Fault& fault, ByteView packet) override {
    report(Event::kFault, packet, fault.code, fault.reason, fault.offset);
  }

  Realm& realm_;
  Nanos turn_began_at_ = 0;  // Of the response that is next to be sent.
  const Audience* audience_ = nullptr;
  std::optional<Realm::Entry>* entry_ = nullptr;  // While a native read is dispatched.
  std::unique_ptr<Attachment> attachment_;
};

// Calls `test` with the string's bytes. A character beyond Latin-1 fails.
template <class Test>
bool test_latin1(Realm& realm, v8::Local<v8::String> text, Test test) {
  const v8::String::ValueView view(realm.isolate(), text);
  if (view.is_one_byte()) return test(as_text({view.data8(), view.length()}));
  const std::span wide(view.data16(), view.length());
  return std::ranges::all_of(wide, [](uint16_t unit) { return unit <= UINT8_MAX; }) &&
         test(std::string(wide.begin(), wide.end()));
}

bool is_token(Realm& realm, v8::Local<v8::String> text) {
  return test_latin1(realm, text, [](std::string_view bytes) {
    return !bytes.empty() && http1::token_length(bytes) == bytes.size();
  });
}

bool is_field_value(Realm& realm, v8::Local<v8::String> text, http1::Strictness strictness) {
  return test_latin1(realm, text, [&](std::string_view bytes) {
    return http1::field_value_length(bytes, strictness) == bytes.size();
  });
}

// `head_flags` then gives what was decided.
js::Latin1 complete_head(Realm& realm, v8::Local<v8::String> lines, uint32_t flags,
                         int64_t body_size, uint32_t keep_alive_seconds, uint32_t request_limit) {
  auto& state = realm.state<HttpState>();
  state.head.resize_and_overwrite(lines->Length(), [&](char* data, size_t size) {
    lines->WriteOneByteV2(realm.isolate(), 0, size, reinterpret_cast<uint8_t*>(data));
    return size;
  });
  state.head_flags =
      http1::complete_head(state.head, {flags, body_size, keep_alive_seconds, request_limit});
  return {state.head};
}

uint32_t head_flags(Realm& realm) { return realm.state<HttpState>().head_flags; }

// Internalised, so that they serve as property keys at once.
std::vector<v8::Local<v8::String>> known_names(Realm& realm) {
  std::vector<v8::Local<v8::String>> names;
  for (const std::string& name : http1::Scanner::known_names())
    names.push_back(js::name(realm, name));
  return names;
}

std::vector<v8::Local<v8::String>> methods(Realm& realm) {
  std::vector<v8::Local<v8::String>> names;
  for (const std::string_view name : http1::kMethods) names.push_back(js::name(realm, name));
  return names;
}

constexpr js::Member kMembers[] = {
    js::function<&is_token>("isToken"),
    js::function<&is_field_value>("isFieldValue"),
    js::function<&complete_head>("completeHead"),
    js::function<&head_flags>("headFlags"),
    js::function<&known_names>("knownNames"),
    js::function<&methods>("methods"),
    js::function<&MessageParser::create>("createParser"),

    js::type<MessageParser>("MessageParser"),
    js::method<&MessageParser::consume>("consume"),
    js::method<&MessageParser::unconsume>("unconsume"),
    js::method<&MessageParser::execute>("execute"),
    js::method<&MessageParser::end>("end"),
    js::method<&MessageParser::close>("close"),
    js::method<&MessageParser::upgrade>("upgrade"),
    js::method<&MessageParser::skip_body>("skipBody"),
    js::method<&MessageParser::response_ended>("responseEnded"),
    js::method<&MessageParser::is_idle>("isIdle"),
    js::method<&MessageParser::has_expired>("hasExpired"),
};

}  // namespace

extern constexpr js::Module kHttpBinding{"http", kMembers};

}  // namespace spindle
