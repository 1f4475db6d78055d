#include "modules/worker_threads/port.h"

namespace spindle {
namespace {

constexpr Export kWrapPorts{"#worker_threads/port", "wrapPorts"};
constexpr Export kOnMessage{"#worker_threads/port", "onMessage"};
constexpr Export kWrapMovedPorts{"#worker_threads/move", "wrapPorts"};
constexpr Export kOnMovedMessage{"#worker_threads/move", "onMessage"};
constexpr Export kOnClose{"#worker_threads/port", "onClose"};

// A flood of messages leaves room for timers after this many.
constexpr size_t kMostInOneTurn = 1000;

}  // namespace

PortHandle* PortHandle::adopt(Realm& realm, std::shared_ptr<PortEnd> end) {
  auto* handle = js::make<PortHandle>(realm);
  handle->lease = realm.resources().adopt(std::make_unique<Port>(realm, std::move(end)));
  return handle;
}

Port::Port(Realm& realm, std::shared_ptr<PortEnd> end)
    : realm_(realm), end_(std::move(end)), context_(realm), hold_(realm.loop()) {}

void Port::attach(Lease<Port> self, v8::Local<v8::Object> owner) {
  self_ = self;
  owner_.Reset(realm_.isolate(), owner);
  is_moved_ =
      owner->GetCreationContext(realm_.isolate()).FromMaybe(realm_.context()) != realm_.context();
  end_->listen(realm_.loop().mailbox(), [realm = &realm_, self] {
    if (Port* port = realm->resources().find(self)) port->deliver();
  });
}

v8::Local<v8::Object> Port::moved_owner() const {
  return is_moved_ ? owner_.Get(realm_.isolate()) : v8::Local<v8::Object>();
}

void Port::set_started(bool started) {
  if (!std::exchange(started_, started) && started) deliver_later();
}

void Port::deliver_later() {
  if (std::exchange(is_due_, true)) return;
  realm_.loop().mailbox()->post([realm = &realm_, self = self_] {
    if (Port* port = realm->resources().find(self)) port->deliver();
  });
}

// Call it only when all has been read. Returns false if no more can ever come.
bool Port::collect(bool is_answering_news) {
  const bool is_open = end_->collect(batch_, is_answering_news);
  unread_ = batch_;
  return is_open;
}

Message Port::take_next() { return std::move(std::exchange(unread_, unread_.subspan(1)).front()); }

void Port::deliver() {
  is_due_ = false;
  const bool was_behind = !unread_.empty();
  const bool is_open = was_behind || collect(/*is_answering_news=*/true);
  for (size_t count = 0; started_ && !unread_.empty(); ++count) {
    if (count == kMostInOneTurn) return deliver_later();
    const Message message = take_next();
    is_delivering_ = true;
    dispatch(message);
    is_delivering_ = false;
    if (!end_) return;
  }
  if (is_closing_ || (!is_open && unread_.empty())) return close();
  if (was_behind && unread_.empty()) deliver_later();
}

void Port::dispatch(const Message& message) {
  if (realm_.is_stopping()) return;
  v8::Isolate* isolate = realm_.isolate();
  const v8::HandleScope handles(isolate);
  const std::optional<Unpacked> unpacked = unpack(realm_, message, moved_owner());
  v8::Local<v8::Function> on_message;
  if (!unpacked || !realm_.exported(is_moved_ ? kOnMovedMessage : kOnMessage).ToLocal(&on_message))
    return;
  std::array<js::Value, 4> arguments{owner_.Get(isolate), unpacked->value, unpacked->ports,
                                     v8::Boolean::New(isolate, unpacked->failed)};
  realm_.enter(on_message, v8::Undefined(isolate), arguments, context_.frame(realm_));
}

std::optional<Message> Port::take_one() {
  const bool is_open = !unread_.empty() || collect(/*is_answering_news=*/false);
  std::optional<Message> message;
  if (!unread_.empty()) message = take_next();
  // News of what is left, or of the channel's end, may have come while nothing could be delivered.
  if (message || !is_open) deliver_later();
  return message;
}

void Port::close() {
  is_closing_ = true;
  if (is_delivering_ && end_) return end_->leave();
  if (!owner_.IsEmpty()) {
    realm_.loop().after_close([this] {
      const v8::HandleScope handles(realm_.isolate());
      js::Value owner = owner_.Get(realm_.isolate());
      v8::Local<v8::Function> on_close;
      if (realm_.is_stopping() || !realm_.exported(kOnClose).ToLocal(&on_close)) return;
      realm_.enter(on_close, owner, {&owner, 1}, context_.frame(realm_));
    });
  }
  realm_.resources().close(self_);  // Frees this after the task above has run.
}

std::shared_ptr<PortEnd> Port::release() {
  std::shared_ptr<PortEnd> end = std::move(end_);
  end->stop_listening(std::exchange(unread_, {}));
  close();
  return end;
}

void Port::on_close() {
  hold_.set(false);
  unread_ = {};
  batch_.clear();
  if (const std::shared_ptr<PortEnd> end = std::move(end_)) end->leave();
}

Result<Message> pack(Realm& realm, js::Value value, const std::optional<Transfers>& transfers) {
  if (!transfers) return serialize(realm, value, v8::Undefined(realm.isolate()), {});
  const auto port_of = [&](js::Value wrapper) -> Port* {
    PortHandle* handle = nullptr;
    Port* port =
        js::from_js(realm, wrapper, handle) ? realm.resources().find(handle->lease) : nullptr;
    return port != nullptr && !port->is_closing() ? port : nullptr;
  };
  const auto all_open = [&] { return std::ranges::all_of(transfers->ports, port_of); };
  Result<Message> message;
  if (all_open()) message = serialize(realm, value, transfers->hosts, transfers->buffers);
  if (!message) return message;
  // Again, since a getter may have closed one.
  if (!all_open()) {
    return refuse_clone(realm, js::name(realm, "MessagePort in transfer list is already detached"));
  }
  for (const js::Value wrapper : transfers->ports) {
    if (Port* port = port_of(wrapper)) message->attach().ports.push_back(port->release());
  }
  return message;
}

std::optional<Unpacked> unpack(Realm& realm, const Message& message,
                               v8::Local<v8::Object> moved_port) {
  const v8::TryCatch catcher(realm.isolate());
  std::optional<v8::Context::Scope> other_context;
  if (!moved_port.IsEmpty()) {
    other_context.emplace(
        moved_port->GetCreationContext(realm.isolate()).FromMaybe(realm.context()));
  }
  Unpacked unpacked{.ports = v8::Undefined(realm.isolate())};
  if (Message::Attachments* attached = message.attachments();
      attached && !attached->ports.empty()) {
    std::vector<js::Value> handles;
    for (std::shared_ptr<PortEnd>& end : std::exchange(attached->ports, {})) {
      handles.push_back(js::to_js(realm, PortHandle::adopt(realm, std::move(end))));
    }
    std::array<js::Value, 2> arguments{js::make_array(realm, handles), moved_port};
    if (arguments[0].IsEmpty()) return {};
    const auto ports = other_context ? realm.call(kWrapMovedPorts, arguments)
                                     : realm.call(kWrapPorts, std::span(arguments).first(1));
    if (!ports.ToLocal(&unpacked.ports)) return {};
  }
  unpacked.value = deserialize(realm, message, unpacked.ports);
  if (!unpacked.value.IsEmpty()) return unpacked;
  if (catcher.HasTerminated() || !catcher.HasCaught()) return std::nullopt;
  unpacked.value = catcher.Exception();
  unpacked.failed = true;
  return unpacked;
}

js::Value unpack_or_throw(Realm& realm, const Message& message, v8::Local<v8::Object> moved_port) {
  const std::optional<Unpacked> unpacked = unpack(realm, message, moved_port);
  if (unpacked && unpacked->failed) realm.isolate()->ThrowException(unpacked->value);
  return unpacked && !unpacked->failed ? unpacked->value : js::Value();
}

}  // namespace spindle
