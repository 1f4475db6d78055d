#include "modules/tls/connection.h"

namespace spindle {

template <>
constexpr auto js::kFields<tls::Hello> = std::tuple{
    js::field("servername", &tls::Hello::server_name),
    js::field("protocols", &tls::Hello::protocols), js::field("sessionId", &tls::Hello::session_id),
    js::field("hasTicket", &tls::Hello::has_ticket),
    js::field("wantsOcsp", &tls::Hello::wants_ocsp)};

namespace tls {

Lease<Connection> Connection::open(Realm& realm, const Context& context, bool is_server,
                                   Listener listener) {
  auto owned = std::make_unique<Connection>(realm, std::move(listener));
  Connection& connection = *owned;
  connection.unattached_ = std::make_unique<Stream>(realm.loop(), context, is_server,
                                                    static_cast<Observer&>(connection));
  connection.stream_ = connection.unattached_.get();
  connection.lease_ = realm.resources().adopt(std::move(owned));
  return connection.lease_;
}

void Connection::run_over_script(Listener listener, js::Value owner, Lease<net::Channel> channel) {
  listener_ = std::move(listener);
  channel_ = channel;
  weak_owner_.Reset(realm_.isolate(), owner);
  const auto on_collected = [](const v8::WeakCallbackInfo<Connection>& info) {
    Connection& self = *info.GetParameter();
    self.weak_owner_.Reset();
    self.realm_.loop().before_poll(
        [&realm = self.realm_, lease = self.channel_] { realm.resources().close(lease); });
  };
  weak_owner_.SetWeak(this, +on_collected, v8::WeakCallbackType::kParameter);
  auto below = std::make_unique<ScriptStream>(realm_, lease_);
  script_ = below.get();
  stream_->run_over(std::move(below));
}

std::shared_ptr<void> Connection::pin() {
  if (weak_owner_.IsEmpty()) return nullptr;
  return std::make_shared<v8::Global<v8::Value>>(realm_.isolate(), weak_owner_);
}

void Connection::on_close() {
  weak_owner_.Reset();
  stream_->forget_observer();
  if (unattached_) unattached_->close();
}

void Connection::on_stream_closed() { realm_.resources().close(lease_); }
void Connection::on_handshake_done() { report(Event::kHandshakeDone, std::monostate()); }
void Connection::on_renegotiation() { report(Event::kRenegotiation, std::monostate()); }
void Connection::on_error(Error error) { report(Event::kError, error); }
void Connection::on_hello(Hello hello) { report(Event::kHello, std::move(hello)); }
void Connection::on_session(ByteView id, ByteView session) {
  report(Event::kSession, std::pair{id, session});
}
void Connection::on_key_log(std::string_view line) { report(Event::kKeyLog, as_bytes(line)); }
void Connection::on_ocsp_response(std::optional<ByteView> response) {
  report(Event::kOcspResponse, response);
}

std::optional<PresharedKey> Connection::find_key(std::optional<std::string_view> given) {
  report(Event::kFindKey, given);
  return std::exchange(found_key_, std::nullopt);
}

// While the connection is open, so is this stream.
void ScriptStream::later(std::move_only_function<void(Connection&)> task) {
  Connection* owner = realm_.resources().find(connection_);
  if (owner == nullptr) return;
  realm_.loop().defer(
      [&realm = realm_, lease = connection_, pin = owner->pin(), task = std::move(task)]() mutable {
        if (Connection* connection = realm.resources().find(lease)) task(*connection);
      });
}

void ScriptStream::receive(std::optional<std::string> bytes) {
  later([this, bytes = std::move(bytes)](Connection& /*connection*/) {
    if (bytes)
      deliver(as_bytes(*bytes));
    else
      deliver_end({});
  });
}

void ScriptStream::set_reading(bool reading) {
  if (std::exchange(is_reading_, reading) == reading) return;
  later([this](Connection& connection) {
    connection.report(Connection::Event::kWantsData, is_reading_);
  });
}

Result<void> ScriptStream::write(std::span<const io::Piece> pieces) {
  if (queued() == 0) later([this](Connection& connection) { send(connection); });
  for (const io::Piece& piece : pieces) unsent_ += as_text(piece.bytes);
  return {};
}

void ScriptStream::shut_down() {
  wants_shutdown_ = true;
  if (queued() == 0) later([this](Connection& connection) { send(connection); });
}

void ScriptStream::send(Connection& connection) {
  if (in_flight_ > 0) return;
  if (!unsent_.empty()) {
    in_flight_ = unsent_.size();
    connection.report(Connection::Event::kSend, as_bytes(std::exchange(unsent_, {})));
  } else if (std::exchange(wants_shutdown_, false)) {
    connection.report(Connection::Event::kShutDown, std::monostate());
  }
}

void ScriptStream::complete(bool has_succeeded) {
  later([this, has_succeeded](Connection& connection) {
    if (writer() == nullptr) return;
    if (std::exchange(in_flight_, 0) == 0) return writer()->on_shut_down({});
    if (!has_succeeded) return writer()->on_flushed(fail(Error::system(EPIPE, "write")));
    if (unsent_.empty()) writer()->on_flushed({});
    if (writer() != nullptr) send(connection);
  });
}

}  // namespace tls
}  // namespace spindle
