#pragma once

#include "engine/callback.h"
#include "engine/wrapped.h"
#include "modules/net/channel.h"
#include "protocols/tls/stream.h"

namespace spindle::tls {

class ScriptStream;

// Tells a TLSSocket how its handshake goes. It owns the TLS stream until that is given to the
// socket's channel, and ends when that stream does.
class Connection final : public Resource, private Observer {
 public:
  // The order is shared with events.ts.
  enum class Event : uint8_t {
    kHandshakeDone,
    kRenegotiation,
    kError,
    kHello,
    kSession,
    kKeyLog,
    kOcspResponse,
    kFindKey,
    kSend,
    kShutDown,
    kWantsData
  };
  using Listener = js::Callback<Event, js::Value>;

  static Lease<Connection> open(Realm& realm, const Context& context, bool is_server,
                                Listener listener);

  Stream& stream() const { return *stream_; }
  // Null after the first call.
  std::unique_ptr<Stream> take_stream() { return std::move(unattached_); }

  // Makes the script the stream below: it gets the last three events, and answers through `script`.
  // Nothing but a script can then make anything happen, so `owner` may be collected whenever no
  // task is queued, which closes `channel`. `listener` replaces the first, and must not hold it.
  void run_over_script(Listener listener, js::Value owner, Lease<net::Channel> channel);
  std::shared_ptr<void> pin() override;
  ScriptStream* script() const { return script_; }
  // The answer to kFindKey, given before the listener returns.
  void supply_key(PresharedKey key) { found_key_ = std::move(key); }

  template <class T>
  void report(Event event, T&& value) {
    const v8::HandleScope handles(realm_.isolate());
    if (const js::Value converted = js::to_js(realm_, std::forward<T>(value)); !converted.IsEmpty())
      listener_(event, converted);
  }

  Connection(Realm& realm, Listener listener) : realm_(realm), listener_(std::move(listener)) {}
  void on_close() override;

 private:
  void on_handshake_done() override;
  void on_renegotiation() override;
  void on_error(Error error) override;
  void on_hello(Hello hello) override;
  void on_session(ByteView id, ByteView session) override;
  void on_key_log(std::string_view line) override;
  void on_ocsp_response(std::optional<ByteView> response) override;
  std::optional<PresharedKey> find_key(std::optional<std::string_view> given) override;
  void on_stream_closed() override;

  Realm& realm_;
  Listener listener_;
  Lease<Connection> lease_;
  Stream* stream_ = nullptr;
  std::unique_ptr<Stream> unattached_;
  ScriptStream* script_ = nullptr;  // Owned by the TLS stream.
  std::optional<PresharedKey> found_key_;
  v8::Global<v8::Value> weak_owner_;
  Lease<net::Channel> channel_;
};

// A stream whose bytes a script carries, through any Duplex. Each direction crosses in a task of
// its own, since a stream never calls back from within a call.
class ScriptStream final : public io::Stream {
 public:
  ScriptStream(Realm& realm, Lease<Connection> connection)
      : realm_(realm), connection_(connection) {}

  void receive(std::optional<std::string> bytes);  // Absent at the end.
  // Answers kSend or kShutDown.
  void complete(bool has_succeeded);

  void set_reading(bool reading) override;
  Result<void> write(std::span<const io::Piece> pieces) override;
  size_t queued() const override { return unsent_.size() + in_flight_; }
  void shut_down() override;
  void set_referenced(bool /*referenced*/) override {}
  int descriptor() const override { return -1; }

 private:
  void on_close() override {}
  void later(std::move_only_function<void(Connection&)> task);
  void send(Connection& connection);

  Realm& realm_;
  Lease<Connection> connection_;
  std::string unsent_;
  size_t in_flight_ = 0;
  bool is_reading_ = false;
  bool wants_shutdown_ = false;
};

// A script's hold on a Connection.
struct ConnectionHandle final : js::Wrapped {
  explicit ConnectionHandle(Lease<Connection> held) : lease(held) {}
  // These are null once it is closed.
  Connection* connection(Realm& realm) const { return realm.resources().find(lease); }
  SSL* ssl(Realm& realm) const {
    const Connection* found = connection(realm);
    return found != nullptr ? found->stream().ssl() : nullptr;
  }

  Lease<Connection> lease;
};

}  // namespace spindle::tls
