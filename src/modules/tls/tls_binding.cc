// Setting a connection up and steering its handshake. On a closed one these do nothing.
#include "engine/binding.h"
#include "modules/net/stream_handle.h"
#include "modules/tls/connection.h"
#include "modules/tls/context_handle.h"

namespace spindle {
namespace {

using tls::Connection;
using Handle = tls::ConnectionHandle;

// Makes a function of a Connection into one of its handle.
template <auto Function>
struct WhileOpen;

template <class R, class... A, R (*Function)(Connection&, A...)>
struct WhileOpen<Function> {
  static R call(Realm& realm, Handle& handle, A... arguments) {
    Connection* connection = handle.connection(realm);
    return connection != nullptr ? Function(*connection, arguments...) : R();
  }
};

template <auto Function>
constexpr js::Member while_open(const char* name) {
  return js::function<&WhileOpen<Function>::call>(name);
}

Handle* open(Realm& realm, tls::ContextHandle& context, bool is_server,
             Connection::Listener listener) {
  return js::make<Handle>(realm, Connection::open(realm, context, is_server, std::move(listener)));
}

void close(Realm& realm, Handle& handle) { realm.resources().close(handle.lease); }

// Makes TLS the socket's stream. If the socket had one, TLS runs over that.
void attach(Realm& realm, Handle& handle, net::StreamHandle& socket) {
  Connection* connection = handle.connection(realm);
  net::Channel* channel = socket.channel(realm);
  std::unique_ptr<tls::Stream> stream =
      connection != nullptr && channel != nullptr ? connection->take_stream() : nullptr;
  if (!stream) return;
  if (std::unique_ptr<io::Stream> below = channel->release()) stream->run_over(std::move(below));
  channel->attach(std::move(stream));
}

// The other socket keeps its stream, and with it its addresses, counts and timeout.
bool run_over_socket(Realm& realm, Handle& handle, net::StreamHandle& other) {
  Connection* connection = handle.connection(realm);
  io::Stream* below = other.stream(realm);
  if (connection != nullptr && below != nullptr) connection->stream().run_over(*below);
  return below != nullptr;
}

void run_over_script(Realm& realm, Handle& handle, Connection::Listener listener, js::Value owner,
                     net::StreamHandle& socket) {
  if (Connection* connection = handle.connection(realm))
    connection->run_over_script(std::move(listener), owner, socket.lease());
}

void receive(Connection& connection, const std::optional<std::string>& bytes) {
  if (connection.script() != nullptr) connection.script()->receive(bytes);
}

void complete(Connection& connection, bool has_succeeded) {
  if (connection.script() != nullptr) connection.script()->complete(has_succeeded);
}

void inject(Connection& connection, ByteView bytes) { connection.stream().inject(bytes); }
void start(Connection& connection) { connection.stream().start(); }
void resume(Connection& connection) { connection.stream().resume(); }
Result<void> renegotiate(Connection& connection) { return connection.stream().renegotiate(); }
void report_hello(Connection& connection) { connection.stream().settings().reports_hello = true; }
void report_sessions(Connection& connection) {
  connection.stream().settings().reports_sessions = true;
}
void report_keys(Connection& connection) { connection.stream().settings().reports_keys = true; }
void set_ocsp_response(Connection& connection, std::string_view response) {
  connection.stream().settings().ocsp_response = response;
}
void request_ocsp(Connection& connection) {
  SSL_set_tlsext_status_type(connection.stream().ssl(), TLSEXT_STATUSTYPE_ocsp);
}
void request_certificate(Connection& connection, bool is_requested, bool is_required) {
  connection.stream().request_certificate(is_requested, is_required);
}
void supply_key(Connection& connection, const std::string& identity, const std::string& key) {
  connection.supply_key({identity, key});
}
void switch_context(Connection& connection, tls::ContextHandle& context, std::string_view name) {
  connection.stream().switch_context(context, name);
}

bool use_preshared_keys(Connection& connection, const std::optional<std::string>& hint) {
  const ossl::IgnoreErrors ignored;
  connection.stream().use_preshared_keys();
  return !hint || SSL_use_psk_identity_hint(connection.stream().ssl(), hint->c_str()) == 1;
}

Result<void> set_protocols(Connection& connection, std::string_view wire) {
  SSL* ssl = connection.stream().ssl();
  connection.stream().settings().protocols = wire;
  if (SSL_is_server(ssl) == 1 || SSL_set_alpn_protos(ssl, ossl::data_of(wire), wire.size()) == 0)
    return {};
  return ossl::instead(Error::type("ERR_INVALID_ARG_VALUE", "Invalid ALPNProtocols value"));
}

void set_server_name(Connection& connection, const std::string& name) {
  const ossl::IgnoreErrors ignored;
  SSL_set_tlsext_host_name(connection.stream().ssl(), name.c_str());
}

// One that cannot be read is ignored, and a full handshake follows.
void set_session(Connection& connection, std::string_view der) {
  const ossl::IgnoreErrors ignored;
  SSL* ssl = connection.stream().ssl();
  const uint8_t* next = ossl::data_of(der);
  if (SSL_is_server(ssl) == 1) {
    connection.stream().settings().session_to_resume = der;
  } else if (const Owned<SSL_SESSION, SSL_SESSION_free> session{
                 d2i_SSL_SESSION(nullptr, &next, static_cast<long>(der.size()))}) {
    if (SSL_in_before(ssl) == 1) SSL_set_session(ssl, session.get());
  }
}

bool set_max_fragment(Connection& connection, int size) {
  return SSL_set_max_send_fragment(connection.stream().ssl(), size) == 1;
}

void trace(Connection& connection) {
  static BIO* const kStandardError = BIO_new_fd(STDERR_FILENO, BIO_NOCLOSE);
  SSL_set_msg_callback(
      connection.stream().ssl(),
      [](int is_sent, int version, int type, const void* data, size_t size, SSL* ssl, void* out) {
        ERR_set_mark();
        SSL_trace(is_sent, version, type, data, size, ssl, out);
        ERR_pop_to_mark();
      });
  SSL_set_msg_callback_arg(connection.stream().ssl(), kStandardError);
}

constexpr js::Member kMembers[] = {
    js::function<&open>("open"),
    js::function<&close>("close"),
    js::function<&attach>("attach"),
    js::function<&run_over_socket>("runOverSocket"),
    js::function<&run_over_script>("runOverScript"),
    while_open<&receive>("receive"),
    while_open<&complete>("complete"),
    while_open<&inject>("inject"),
    while_open<&start>("start"),
    while_open<&resume>("resume"),
    while_open<&renegotiate>("renegotiate"),
    while_open<&report_hello>("reportHello"),
    while_open<&report_sessions>("reportSessions"),
    while_open<&report_keys>("reportKeys"),
    while_open<&set_ocsp_response>("setOcspResponse"),
    while_open<&request_ocsp>("requestOcsp"),
    while_open<&request_certificate>("requestCertificate"),
    while_open<&use_preshared_keys>("usePresharedKeys"),
    while_open<&supply_key>("supplyKey"),
    while_open<&switch_context>("switchContext"),
    while_open<&set_protocols>("setProtocols"),
    while_open<&set_server_name>("setServername"),
    while_open<&set_session>("setSession"),
    while_open<&set_max_fragment>("setMaxFragment"),
    while_open<&trace>("trace"),
    js::type<Handle>("Connection"),
};

}  // namespace

extern constexpr js::Module kTlsBinding{"tls", kMembers};

}  // namespace spindle
