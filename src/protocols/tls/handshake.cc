// The half of a Stream that OpenSSL calls: its transport, and the choices of a handshake.
#include <openssl/sha.h>

#include <algorithm>

#include "protocols/tls/stream.h"

namespace spindle::tls {
namespace {

// Takes a field with a big-endian length of `width` bytes off the front. Empty if it is cut short.
std::string_view take_field(std::string_view& rest, size_t width) {
  size_t size = 0;
  for (const uint8_t byte : as_bytes(rest.substr(0, width))) size = (size << 8U) | byte;
  if (rest.size() < width + size) return rest = {};
  const std::string_view field = rest.substr(width, size);
  rest.remove_prefix(width + size);
  return field;
}

std::optional<std::string_view> extension(SSL* ssl, unsigned type) {
  const uint8_t* data = nullptr;
  size_t size = 0;
  if (SSL_client_hello_get0_ext(ssl, type, &data, &size) != 1) return {};
  return as_text(ByteView(data, size));
}

Hello read_hello(SSL* ssl) {
  Hello hello;
  std::string_view names = extension(ssl, TLSEXT_TYPE_server_name).value_or("");
  names = take_field(names, 2);
  if (names.starts_with(char{TLSEXT_NAMETYPE_host_name})) {
    names.remove_prefix(1);
    hello.server_name = take_field(names, 2);
  }
  std::string_view protocols =
      extension(ssl, TLSEXT_TYPE_application_layer_protocol_negotiation).value_or("");
  for (protocols = take_field(protocols, 2); !protocols.empty();)
    hello.protocols.emplace_back(take_field(protocols, 1));
  const uint8_t* id = nullptr;
  const size_t id_size = SSL_client_hello_get0_session_id(ssl, &id);
  hello.session_id = Bytes::copy_of(ByteView(id, id_size)).value_or(Bytes());
  hello.has_ticket = !extension(ssl, TLSEXT_TYPE_session_ticket).value_or("").empty();
  hello.wants_ocsp = extension(ssl, TLSEXT_TYPE_status_request).has_value();
  return hello;
}

}  // namespace

struct Callbacks {
  static Stream& of(const SSL* ssl) { return *static_cast<Stream*>(SSL_get_app_data(ssl)); }
  static Stream& of(BIO* bio) { return *static_cast<Stream*>(BIO_get_data(bio)); }

  static int read(BIO* bio, char* into, size_t room, size_t* size) {
    ByteView& input = of(bio).input_;
    *size = as_text(input).copy(into, room);
    input = input.subspan(*size);
    BIO_clear_retry_flags(bio);
    if (*size == 0) BIO_set_retry_read(bio);
    return *size > 0 ? 1 : 0;
  }

  static int write(BIO* bio, const char* data, size_t size, size_t* taken) {
    of(bio).output_.append(data, size);
    *taken = size;
    return 1;
  }

  static const BIO_METHOD* transport() {
    static const BIO_METHOD* const kMethod = [] {
      BIO_METHOD* method = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "stream");
      BIO_meth_set_read_ex(method, read);
      BIO_meth_set_write_ex(method, write);
      BIO_meth_set_ctrl(method, [](BIO*, int request, long, void*) {
        return request == BIO_CTRL_FLUSH ? 1L : 0L;
      });
      return method;
    }();
    return kMethod;
  }

  static void on_progress(const SSL* ssl, int where, int /*value*/) {
    Stream& stream = of(ssl);
    if ((where & SSL_CB_HANDSHAKE_START) != 0 && stream.is_established_)
      stream.notices_.emplace_back(&Observer::on_renegotiation);
    if ((where & SSL_CB_HANDSHAKE_DONE) == 0 || SSL_renegotiate_pending(ssl) == 1) return;
    stream.notices_.emplace_back([&stream](Observer& observer) {
      stream.is_established_ = true;
      observer.on_handshake_done();
    });
  }

  static int on_hello(SSL* ssl, int* /*alert*/, void* /*argument*/) {
    Stream& stream = of(ssl);
    if (!stream.settings_.reports_hello || std::exchange(stream.has_reported_hello_, true))
      return SSL_CLIENT_HELLO_SUCCESS;
    ++stream.pauses_;
    stream.notices_.emplace_back([hello = read_hello(ssl)](Observer& observer) mutable {
      observer.on_hello(std::move(hello));
    });
    return SSL_CLIENT_HELLO_RETRY;
  }

  static int on_server_name(SSL* /*ssl*/, int* /*alert*/, void* /*argument*/) {
    return SSL_TLSEXT_ERR_OK;
  }

  static int choose_protocol(SSL* ssl, const uint8_t** chosen, uint8_t* size,
                             const uint8_t* offered, unsigned offered_size, void* /*argument*/) {
    const std::string& own = of(ssl).settings_.protocols;
    if (own.empty()) return SSL_TLSEXT_ERR_NOACK;
    const int outcome = SSL_select_next_proto(
        const_cast<uint8_t**>(chosen), size, ossl::data_of(own), own.size(), offered, offered_size);
    return outcome == OPENSSL_NPN_NEGOTIATED ? SSL_TLSEXT_ERR_OK : SSL_TLSEXT_ERR_ALERT_FATAL;
  }

  static int on_new_session(SSL* ssl, SSL_SESSION* session) {
    Stream& stream = of(ssl);
    if (!stream.settings_.reports_sessions) return 0;
    Result<Bytes> der = ossl::to_der(session, i2d_SSL_SESSION);
    if (!der) return 0;
    unsigned size = 0;
    const uint8_t* id = SSL_SESSION_get_id(session, &size);
    stream.pauses_ += SSL_is_server(ssl);
    stream.notices_.emplace_back(
        [id = std::string(as_text(ByteView(id, size))), der = std::move(*der)](Observer& observer) {
          observer.on_session(as_bytes(id), der.span());
        });
    return 0;
  }

  static SSL_SESSION* find_session(SSL* ssl, const uint8_t* /*id*/, int /*size*/,
                                   int* is_borrowed) {
    const ossl::IgnoreErrors ignored;
    const std::string der = std::exchange(of(ssl).settings_.session_to_resume, {});
    const uint8_t* next = ossl::data_of(der);
    *is_borrowed = 0;
    return der.empty() ? nullptr : d2i_SSL_SESSION(nullptr, &next, static_cast<long>(der.size()));
  }

  // A ticket that works is not replaced, as on Node.
  static SSL_TICKET_RETURN on_ticket(SSL* /*ssl*/, SSL_SESSION* /*session*/,
                                     const uint8_t* /*name*/, size_t /*size*/,
                                     SSL_TICKET_STATUS status, void* /*argument*/) {
    const bool is_valid = status == SSL_TICKET_SUCCESS || status == SSL_TICKET_SUCCESS_RENEW;
    return is_valid ? SSL_TICKET_RETURN_USE : SSL_TICKET_RETURN_IGNORE_RENEW;
  }

  static void on_key_log(const SSL* ssl, const char* line) {
    Stream& stream = of(ssl);
    if (!stream.settings_.reports_keys) return;
    stream.notices_.emplace_back(
        [text = std::string(line) + '\n'](Observer& observer) { observer.on_key_log(text); });
  }

  static int on_ocsp(SSL* ssl, void* /*argument*/) {
    Stream& stream = of(ssl);
    if (SSL_is_server(ssl) == 1) {
      const std::string& response = stream.settings_.ocsp_response;
      if (response.empty()) return SSL_TLSEXT_ERR_NOACK;
      SSL_set_tlsext_status_ocsp_resp(ssl, OPENSSL_memdup(response.data(), response.size()),
                                      static_cast<long>(response.size()));
      return SSL_TLSEXT_ERR_OK;
    }
    const uint8_t* data = nullptr;
    const long size = SSL_get_tlsext_status_ocsp_resp(ssl, static_cast<void*>(&data));
    stream.notices_.emplace_back(
        [response = std::string(as_text(ByteView(data, std::max(size, 0L))))](Observer& observer) {
          observer.on_ocsp_response(response.empty() ? std::nullopt
                                                     : std::optional(as_bytes(response)));
        });
    return 1;
  }

  // A server passes no room for an identity.
  static unsigned supply_key(SSL* ssl, const char* given, char* identity, unsigned identity_room,
                             uint8_t* key, unsigned key_room) {
    Stream& stream = of(ssl);
    if (stream.observer_ == nullptr) return 0;
    const auto found = stream.observer_->find_key(
        given != nullptr ? std::optional<std::string_view>(given) : std::nullopt);
    if (!found || found->key.size() > key_room || found->identity.size() > identity_room) return 0;
    if (identity != nullptr) identity[found->identity.copy(identity, identity_room)] = '\0';
    std::ranges::copy(as_bytes(found->key), key);
    stream.has_used_preshared_key_ = true;
    return found->key.size();
  }
};

void Stream::install_callbacks(SSL_CTX* context) {
  // A read returns after each ticket, so that each is reported while it is the current one.
  SSL_CTX_clear_mode(context, SSL_MODE_AUTO_RETRY);
  SSL_CTX_set_session_ticket_cb(context, nullptr, Callbacks::on_ticket, nullptr);
  SSL_CTX_set_info_callback(context, Callbacks::on_progress);
  SSL_CTX_set_client_hello_cb(context, Callbacks::on_hello, nullptr);
  SSL_CTX_set_tlsext_servername_callback(context, Callbacks::on_server_name);
  SSL_CTX_set_alpn_select_cb(context, Callbacks::choose_protocol, nullptr);
  SSL_CTX_sess_set_new_cb(context, Callbacks::on_new_session);
  SSL_CTX_sess_set_get_cb(context, Callbacks::find_session);
  SSL_CTX_set_keylog_callback(context, Callbacks::on_key_log);
  SSL_CTX_set_tlsext_status_cb(context, Callbacks::on_ocsp);
}

Stream::Stream(Loop& loop, const Context& context, bool is_server, Observer& observer)
    : loop_(loop), observer_(&observer), ssl_(SSL_new(context.get())) {
  BIO* transport = BIO_new(Callbacks::transport());
  BIO_set_data(transport, this);
  BIO_set_init(transport, 1);
  SSL_set_bio(ssl(), transport, transport);
  SSL_set_app_data(ssl(), this);
  if (is_server)
    SSL_set_accept_state(ssl());
  else
    SSL_set_connect_state(ssl());
  request_certificate(false, false);
}

// A bad certificate does not end the handshake: the observer decides what to do about it.
void Stream::request_certificate(bool is_requested, bool is_required) {
  const int mode = SSL_VERIFY_PEER | (is_required ? SSL_VERIFY_FAIL_IF_NO_PEER_CERT : 0);
  SSL_set_verify(ssl(), is_requested ? mode : SSL_VERIFY_NONE,
                 [](int, X509_STORE_CTX*) { return 1; });
}

void Stream::use_preshared_keys() {
  SSL_set_psk_client_callback(ssl(), Callbacks::supply_key);
  SSL_set_psk_server_callback(ssl(),
                              [](SSL* ssl, const char* identity, uint8_t* key, unsigned room) {
                                return Callbacks::supply_key(ssl, identity, nullptr, 0, key, room);
                              });
}

void Stream::switch_context(const Context& context, std::string_view server_name) {
  // Not SSL_set_SSL_CTX, which would also replace the server's ciphers with the context's defaults.
  const ossl::IgnoreErrors ignored;
  SSL_CTX* source = context.get();
  if (SSL_CTX_get0_certificate(source) != nullptr) SSL_certs_clear(ssl());
  for (int step = SSL_CERT_SET_FIRST; SSL_CTX_set_current_cert(source, step) == 1;
       step = SSL_CERT_SET_NEXT) {
    STACK_OF(X509)* chain = nullptr;
    SSL_CTX_get0_chain_certs(source, &chain);
    SSL_use_cert_and_key(ssl(), SSL_CTX_get0_certificate(source), SSL_CTX_get0_privatekey(source),
                         chain, 1);
    SSL_set1_chain_cert_store(ssl(), SSL_CTX_get_cert_store(source));
  }
  SSL_set1_verify_cert_store(ssl(), SSL_CTX_get_cert_store(source));
  SSL_set_client_CA_list(ssl(), SSL_dup_CA_list(SSL_CTX_get_client_CA_list(source)));
  // A client that one name's authorities accepted must not resume its session under another name.
  std::array<uint8_t, SHA256_DIGEST_LENGTH> scope{};
  SHA256(ossl::data_of(server_name), server_name.size(), scope.data());
  SSL_set_session_id_context(ssl(), scope.data(), scope.size());
}

long Stream::verification_error() const {
  if (SSL_get0_peer_certificate(ssl()) != nullptr) return SSL_get_verify_result(ssl());
  // Knowing a pre-shared key is proof too. TLS 1.3 counts its use as a resumption.
  const SSL_CIPHER* cipher = SSL_get_current_cipher(ssl());
  const bool is_keyed = (cipher != nullptr && SSL_CIPHER_get_auth_nid(cipher) == NID_auth_psk) ||
                        (has_used_preshared_key_ && SSL_session_reused(ssl()) == 1);
  return is_keyed ? X509_V_OK : X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT;
}

}  // namespace spindle::tls
