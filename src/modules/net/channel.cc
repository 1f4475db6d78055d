#include "modules/net/channel.h"

#include <cstring>

#include "engine/ballast.h"
#include "io/descriptor.h"

namespace spindle::net {
namespace {

constexpr Export kOnEvent{"#net/handle", "onEvent"};

// The most that V8 keeps inside a typed array, with no ArrayBuffer to allocate and sweep.
constexpr size_t kTraySize = 64;

struct Tray {
  explicit Tray(Realm& realm)
      : store(v8::ArrayBuffer::NewBackingStore(realm.isolate(), kTraySize)) {}
  std::shared_ptr<v8::BackingStore> store;
};

using OpenChannels = std::list<const Channel*>;

}  // namespace

v8::Local<v8::ArrayBuffer> hand_over_tray(Realm& realm) {
  return v8::ArrayBuffer::New(realm.isolate(), realm.state<Tray>().store);
}

js::Value hand_over(Realm& realm, ByteView bytes) {
  if (bytes.size() <= kTraySize) {
    std::ranges::copy(bytes, static_cast<uint8_t*>(realm.state<Tray>().store->Data()));
    return v8::Integer::New(realm.isolate(), static_cast<int>(bytes.size()));
  }
  add_ballast(realm.isolate(), bytes.size());
  const auto memory = v8::ArrayBuffer::New(realm.isolate(), bytes.size(),
                                           v8::BackingStoreInitializationMode::kUninitialized);
  std::memcpy(memory->Data(), bytes.data(), bytes.size());
  return memory;
}

Channel::Channel(Realm& realm)
    : realm_(realm),
      place_(realm.state<OpenChannels>().insert(realm.state<OpenChannels>().end(), this)),
      idle_timer_(realm.loop().timers(), [this] { check_idle(); }) {}

std::vector<js::Value> Channel::active_owners(Realm& realm) {
  std::vector<js::Value> owners;
  for (const Channel* channel : realm.state<OpenChannels>()) {
    if (channel->stream_ && channel->is_referenced_ && !channel->owner_.IsEmpty())
      owners.push_back(channel->owner_.Get(realm.isolate()));
  }
  return owners;
}

void Channel::attach(std::unique_ptr<io::Stream> stream) {
  if (stream_) {
    stream_->close();
    realm_.loop().after_close([closed = std::move(stream_)] {});
  }
  fd_stream_ = nullptr;
  stream_ = std::move(stream);
  stream_->set_reader(this);
  stream_->set_writer(this);
  if (!is_referenced_) stream_->set_referenced(false);
}

void Channel::attach(std::unique_ptr<io::FdStream> stream) {
  io::FdStream* direct = stream.get();
  attach(std::unique_ptr<io::Stream>(std::move(stream)));
  fd_stream_ = direct;
}

std::unique_ptr<io::Stream> Channel::release() {
  if (stream_) {
    stream_->set_reading(false);
    if (Reader* reader = stream_->set_reader(nullptr)) reader->on_stream_closed();
    stream_->set_writer(nullptr);
  }
  fd_stream_ = nullptr;
  return std::move(stream_);
}

void Channel::set_owner(js::Value owner) {
  owner_.Reset(realm_.isolate(), owner);
  context_ = js::AsyncContext(realm_);
}

void Channel::set_referenced(bool referenced) {
  is_referenced_ = referenced;
  if (stream_) stream_->set_referenced(referenced);
}

// The timer is never moved later: when it fires early, it looks at the stream and sets itself
// again.
void Channel::set_idle_timeout(Nanos timeout) {
  idle_timeout_ = timeout;
  if (timeout == 0) return;
  counted_from_ = monotonic_now();
  has_reported_idle_ = false;
  const Nanos deadline = counted_from_ + timeout;
  if (!idle_timer_.is_active() || idle_timer_.deadline() > deadline) idle_timer_.start_at(deadline);
}

void Channel::check_idle() {
  if (idle_timeout_ == 0) return;
  const Nanos now = monotonic_now();
  if (stream_ && stream_->active_at() > counted_from_) {
    counted_from_ = stream_->active_at();
    has_reported_idle_ = false;
  }
  if (counted_from_ + idle_timeout_ > now)
    return idle_timer_.start_at(counted_from_ + idle_timeout_);
  idle_timer_.start_at(now + idle_timeout_);
  // Bytes that arrived while the loop was busy are activity, though nobody has read them yet.
  if (has_reported_idle_ || (stream_ && stream_->has_unread())) return;
  has_reported_idle_ = true;
  report(Event::kIdle, Result<void>());
}

void Channel::report(Event event, js::Value value) {
  v8::Local<v8::Function> on_event;
  if (owner_.IsEmpty() || value.IsEmpty() || !realm_.exported(kOnEvent).ToLocal(&on_event)) return;
  v8::Isolate* isolate = realm_.isolate();
  std::array<js::Value, 3> arguments{owner_.Get(isolate),
                                     v8::Integer::New(isolate, std::to_underlying(event)), value};
  realm_.enter(on_event, v8::Undefined(isolate), arguments, context_.frame(realm_));
}

void Channel::report(Event event, const Result<void>& outcome) {
  const v8::HandleScope handles(realm_.isolate());
  report(event,
         outcome ? js::Value(v8::Undefined(realm_.isolate())) : js::to_js(realm_, outcome.error()));
}

void Channel::on_data(ByteView bytes) {
  const v8::HandleScope handles(realm_.isolate());
  report(Event::kData, hand_over(realm_, bytes));
}

void Channel::on_end(Result<void> outcome) { report(Event::kEnd, outcome); }
void Channel::on_flushed(Result<void> outcome) { report(Event::kFlushed, outcome); }
void Channel::on_shut_down(Result<void> outcome) { report(Event::kShutDown, outcome); }
void Channel::on_connected(Result<void> outcome) { report(Event::kConnected, outcome); }

void Channel::on_close() {
  realm_.state<OpenChannels>().erase(place_);
  idle_timer_.stop();
  owner_.Reset();
  if (stream_) stream_->close();
}

std::string_view Channel::active_name() const {
  if (!stream_ || !is_referenced_) return {};
  const std::string_view kind = io::descriptor_kind(stream_->descriptor());
  if (kind == "TCP") return "TCPSocketWrap";
  return kind == "TTY" ? "TTYWrap" : "PipeWrap";
}

}  // namespace spindle::net
