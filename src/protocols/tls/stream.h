#pragma once

#include "io/stream.h"
#include "loop/loop.h"
#include "protocols/tls/context.h"

namespace spindle::tls {

// What a client asked for in its first message.
struct Hello {
  std::string server_name;
  std::vector<std::string> protocols;
  Bytes session_id;
  bool has_ticket = false;
  bool wants_ocsp = false;
};

struct PresharedKey {
  std::string identity;
  std::string key;
};

// Is told how a handshake goes. Any of these may close the stream.
class Observer {
 public:
  // The peer has not been judged: see `verification_error`. No data has been sent or delivered yet,
  // and none will be if this closes the stream.
  virtual void on_handshake_done() = 0;
  virtual void on_renegotiation() = 0;
  virtual void on_error(Error error) = 0;
  // On a server, the handshake waits for a `resume` after each of these two.
  virtual void on_hello(Hello hello) = 0;
  virtual void on_session(ByteView id, ByteView session) = 0;
  virtual void on_key_log(std::string_view line) = 0;
  virtual void on_ocsp_response(std::optional<ByteView> response) = 0;
  // `given` is the client's identity on a server, and the server's hint on a client.
  virtual std::optional<PresharedKey> find_key(std::optional<std::string_view> given) = 0;
  // Runs no script. It is the last call.
  virtual void on_stream_closed() = 0;
  // Held by each task that the stream has queued, for an observer that nothing else keeps.
  virtual std::shared_ptr<void> pin() { return nullptr; }

 protected:
  ~Observer() = default;
};

// Which of the observer's optional calls are wanted, and how the handshake should go.
struct Settings {
  bool reports_hello = false;
  bool reports_sessions = false;
  bool reports_keys = false;
  std::string protocols;  // ALPN's wire format. A server prefers the first.
  std::string ocsp_response;
  std::string session_to_resume;  // On a server.
};

// TLS on top of another stream. What is written before the handshake is done waits for it.
class Stream final : public io::Stream, private io::Stream::Reader, private io::Stream::Writer {
 public:
  Stream(Loop& loop, const Context& context, bool is_server, Observer& observer);
  static void install_callbacks(SSL_CTX* context);

  // One of these is called, once. A borrowed stream may be closed first by whoever owns it.
  void run_over(std::unique_ptr<io::Stream> below);
  void run_over(io::Stream& below);
  // Bytes that were read from the stream below before it was handed over.
  void inject(ByteView ciphertext);
  // A client says hello now, or else at its first write.
  void start();
  void resume();
  Result<void> renegotiate();

  Settings& settings() { return settings_; }
  void request_certificate(bool is_requested, bool is_required);
  void use_preshared_keys();
  // Takes the certificates and authorities of another context, during `on_hello`.
  void switch_context(const Context& context, std::string_view server_name);
  void forget_observer() { observer_ = nullptr; }
  // X509_V_OK if the peer proved who it is. Its name is for the caller to check.
  long verification_error() const;
  SSL* ssl() const { return ssl_.get(); }

  void set_reading(bool reading) override;
  Result<void> write(std::span<const io::Piece> pieces) override;
  size_t queued() const override;
  void shut_down() override;
  void set_referenced(bool referenced) override;
  int descriptor() const override { return below_ != nullptr ? below_->descriptor() : -1; }
  bool has_unread() const override;

 private:
  friend struct Callbacks;
  using Notice = std::move_only_function<void(Observer&)>;

  void on_close() override;
  void on_data(ByteView bytes) override;
  void on_end(Result<void> outcome) override;
  void on_stream_closed() override;
  void on_flushed(Result<void> outcome) override;
  void on_shut_down(Result<void> outcome) override;

  void schedule();
  void advance();
  bool read_record();
  void fail_with(Error error);
  void give_notices();
  void settle_writes();
  void settle_end();
  Result<void> encrypt(ByteView plaintext);
  Result<void> flush();
  void update_reading();
  bool can_encrypt() const;

  Loop& loop_;
  Observer* observer_;
  Owned<SSL, SSL_free> ssl_;
  Settings settings_;
  io::Stream* below_ = nullptr;
  std::unique_ptr<io::Stream> owned_below_;
  io::Stream::Writer* displaced_writer_ = nullptr;

  ByteView input_;  // What OpenSSL has yet to read: borrowed within `on_data`, else in `held_`.
  std::string held_;
  std::string output_;   // Ciphertext that the stream below has not been given.
  std::string waiting_;  // Plaintext that waits for a handshake.
  // OpenSSL's callbacks only note what happened, to be told once OpenSSL has returned.
  std::vector<Notice> notices_;
  std::optional<Result<void>> end_;  // How the incoming direction ended.
  std::shared_ptr<bool> is_open_ = std::make_shared<bool>(true);
  int pauses_ = 0;
  bool is_started_ = false;
  bool is_established_ = false;
  bool has_failed_ = false;
  bool has_reported_hello_ = false;
  bool has_used_preshared_key_ = false;
  bool is_scheduled_ = false;
  bool is_inside_openssl_ = false;
  bool is_reading_ = false;
  bool is_referenced_ = true;
  bool has_delivered_end_ = false;
  bool has_early_write_ = false;  // Even an empty one is not done until the handshake is.
  bool owes_flushed_ = false;
  bool wants_shutdown_ = false;
  bool is_shutting_down_ = false;
};

}  // namespace spindle::tls
