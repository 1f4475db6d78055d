#include "protocols/tls/stream.h"

#include <algorithm>

namespace spindle::tls {

void Stream::run_over(std::unique_ptr<io::Stream> below) {
  owned_below_ = std::move(below);
  owned_below_->set_writer(nullptr);
  run_over(*owned_below_);
}

void Stream::run_over(io::Stream& below) {
  below_ = &below;
  if (io::Stream::Reader* displaced = below.set_reader(this)) displaced->on_stream_closed();
  displaced_writer_ = below.set_writer(this);
  if (!is_referenced_) below.set_referenced(false);
  update_reading();
  schedule();
}

void Stream::inject(ByteView ciphertext) {
  held_ = std::string(as_text(input_)).append(as_text(ciphertext));
  input_ = as_bytes(held_);
  is_started_ = true;
  schedule();
}

void Stream::start() {
  if (!std::exchange(is_started_, true)) schedule();
}

void Stream::resume() {
  pauses_ = std::max(pauses_ - 1, 0);
  schedule();
}

Result<void> Stream::renegotiate() {
  // A resumed session would skip the request for a certificate that a server renegotiates for.
  SSL_set_options(ssl(), SSL_OP_NO_SESSION_RESUMPTION_ON_RENEGOTIATION);
  if (is_inside_openssl_ || SSL_renegotiate(ssl()) != 1) return ossl::failure();
  schedule();
  return {};
}

void Stream::schedule() {
  if (below_ == nullptr || std::exchange(is_scheduled_, true)) return;
  loop_.defer([this, is_open = is_open_, pin = observer_ != nullptr ? observer_->pin() : nullptr] {
    if (!*is_open) return;
    is_scheduled_ = false;
    advance();
  });
}

void Stream::on_data(ByteView bytes) {
  is_started_ = true;
  if (has_failed_ || end_) return;
  if (input_.empty()) {
    input_ = bytes;
  } else {
    held_ = std::string(as_text(input_)).append(as_text(bytes));
    input_ = as_bytes(held_);
  }
  advance();
  held_ = std::string(as_text(input_));
  input_ = as_bytes(held_);
}

void Stream::on_end(Result<void> outcome) {
  if (!end_) end_ = std::move(outcome);
  advance();
}

void Stream::on_stream_closed() {
  below_ = nullptr;
  displaced_writer_ = nullptr;
}

// Does all that can be done now. It runs only from the loop, never inside a caller's call.
void Stream::advance() {
  bool has_more = is_started_;
  while (has_more && *is_open_ && pauses_ == 0 && !has_failed_) has_more = read_record();
  if (*is_open_) settle_writes();
  if (*is_open_) settle_end();
  if (*is_open_) update_reading();
}

// Takes one step of a handshake, or delivers one record. Returns whether to go on.
bool Stream::read_record() {
  const bool is_handshake = SSL_in_init(ssl()) == 1 || SSL_renegotiate_pending(ssl()) == 1;
  const bool has_input = !input_.empty() || SSL_has_pending(ssl()) == 1;
  if (!is_handshake && (!is_reading_ || !has_input || reader() == nullptr)) return false;
  uint8_t plaintext[SSL3_RT_MAX_PLAIN_LENGTH];
  const size_t room = is_established_ && reader() != nullptr
                          ? std::min(sizeof plaintext, reader()->read_limit())
                          : sizeof plaintext;
  if (room == 0) {
    schedule();
    return false;
  }

  size_t size = 0;
  // SSL_get_error would blame this connection for whatever other code left in the thread's queue.
  if (ERR_peek_error() != 0) ERR_clear_error();
  is_inside_openssl_ = true;
  // A renegotiation has to be begun by a handshake call, but data may still arrive in the midst of
  // it.
  const bool only_shakes = !is_established_ || (is_handshake && !has_input);
  const int outcome =
      only_shakes ? SSL_do_handshake(ssl()) : SSL_read_ex(ssl(), plaintext, room, &size);
  is_inside_openssl_ = false;
  const int problem = outcome == 1 ? SSL_ERROR_NONE : SSL_get_error(ssl(), outcome);
  if (problem == SSL_ERROR_ZERO_RETURN) {
    end_ = Result<void>();
    input_ = {};
  } else if (problem == SSL_ERROR_SSL || problem == SSL_ERROR_SYSCALL) {
    fail_with(ossl::take_connection_error());
  }
  give_notices();
  if (size > 0 && *is_open_) deliver(ByteView(plaintext, size));
  if (problem == SSL_ERROR_WANT_READ) return !input_.empty();
  return outcome == 1 &&
         !(only_shakes && is_handshake && !has_input && SSL_renegotiate_pending(ssl()) == 1);
}

// A write that was waiting for the handshake is the first to be told.
void Stream::fail_with(Error error) {
  has_failed_ = true;
  input_ = {};
  std::ignore = flush();  // The alert.
  const bool fails_write = std::exchange(owes_flushed_, false);
  waiting_.clear();
  notices_.emplace_back([this, fails_write, error = std::move(error)](Observer& observer) {
    if (!fails_write || writer() == nullptr) return observer.on_error(error);
    writer()->on_flushed(
        fail(Error::system(EPROTO, "write").with("message", "write EPROTO " + error.message())));
  });
}

void Stream::give_notices() {
  for (Notice& notice : std::exchange(notices_, {})) {
    if (observer_ != nullptr) notice(*observer_);
  }
}

bool Stream::can_encrypt() const {
  // A client's first write would begin the renegotiation that it has asked for, and then be stuck.
  const bool is_shaking =
      SSL_in_init(ssl()) == 1 || (SSL_renegotiate_pending(ssl()) == 1 && SSL_is_server(ssl()) == 0);
  return is_established_ && !is_inside_openssl_ && pauses_ == 0 && !is_shaking;
}

Result<void> Stream::encrypt(ByteView plaintext) {
  // Sent in slices, so that the ciphertext is still in the cache when the kernel copies it.
  constexpr size_t kSlice = 8 * size_t{SSL3_RT_MAX_PLAIN_LENGTH};
  while (!plaintext.empty()) {
    if (output_.size() >= kSlice) {
      if (Result<void> sent = flush(); !sent) return sent;
    }
    const size_t size = std::min(plaintext.size(), kSlice);
    constexpr size_t kRecordOverheads = 1024;
    output_.reserve(output_.size() + size + std::min(size + 64, kRecordOverheads));
    size_t taken = 0;
    if (SSL_write_ex(ssl(), plaintext.data(), size, &taken) != 1)
      return ossl::instead(Error::system(EPROTO, "write"));
    plaintext = plaintext.subspan(taken);
  }
  return {};
}

Result<void> Stream::flush() {
  if (output_.empty()) return {};
  const std::string sent = std::exchange(output_, {});
  if (below_ == nullptr) return fail(Error::system(EPIPE, "write"));
  const io::Piece piece{as_bytes(sent)};
  return below_->write({&piece, 1});
}

Result<void> Stream::write(std::span<const io::Piece> pieces) {
  if (has_failed_) return fail(Error::system(EPROTO, "write"));
  if (wants_shutdown_) return fail(Error::system(EPIPE, "write"));
  start();
  const bool is_direct = waiting_.empty() && can_encrypt();
  has_early_write_ = !is_established_;
  for (const io::Piece& piece : pieces) {
    count_written(piece.bytes.size());
    if (!is_direct)
      waiting_ += as_text(piece.bytes);
    else if (Result<void> encrypted = encrypt(piece.bytes); !encrypted)
      return encrypted;
  }
  Result<void> sent = is_direct ? flush() : Result<void>();
  owes_flushed_ = sent && queued() > 0;
  return sent;
}

size_t Stream::queued() const {
  if (!is_established_) return std::max(waiting_.size(), size_t{has_early_write_ && !has_failed_});
  return waiting_.size() + (below_ != nullptr ? below_->queued() : 0);
}

void Stream::shut_down() {
  wants_shutdown_ = true;
  schedule();
}

void Stream::settle_writes() {
  if (pauses_ > 0 || below_ == nullptr) return;
  Result<void> outcome =
      can_encrypt() ? encrypt(as_bytes(std::exchange(waiting_, {}))) : Result<void>();
  // Ending in the midst of a handshake would only make it fail, so that is finished first.
  const bool can_end =
      waiting_.empty() && (can_encrypt() || has_failed_ || end_ || SSL_in_before(ssl()) == 1);
  const bool ends = wants_shutdown_ && !is_shutting_down_ && can_end;
  if (ends && can_encrypt() && !has_failed_ && SSL_shutdown(ssl()) < 0) ERR_clear_error();
  // If only TLS's own messages could not be sent, reading will find out why.
  if (Result<void> sent = flush(); outcome) outcome = std::move(sent);
  if (ends) {
    is_shutting_down_ = true;
    below_->shut_down();
  }
  if (!outcome) waiting_.clear();
  if (owes_flushed_ && (!outcome || queued() == 0)) {
    owes_flushed_ = false;
    if (writer() != nullptr) writer()->on_flushed(std::move(outcome));
  }
}

void Stream::settle_end() {
  const bool has_input = !has_failed_ && (!input_.empty() || SSL_pending(ssl()) > 0);
  if (!end_ || has_delivered_end_ || (is_established_ && (has_input || !is_reading_) && *end_))
    return;
  has_delivered_end_ = true;
  is_reading_ = false;
  deliver_end(*end_);
  if (!*is_open_ || (is_established_ ? waiting_.size() : queued()) == 0) return;
  // The handshake that these bytes wait for can no longer finish.
  waiting_.clear();
  has_failed_ = true;
  on_flushed(fail(Error::system(EPIPE, "write")));
}

void Stream::on_flushed(Result<void> outcome) {
  note_activity();
  if (displaced_writer_ != nullptr) displaced_writer_->on_flushed({});
  if (!*is_open_ || !owes_flushed_ || (outcome && queued() > 0)) return;
  owes_flushed_ = false;
  if (writer() != nullptr) writer()->on_flushed(std::move(outcome));
}

void Stream::on_shut_down(Result<void> outcome) {
  io::Stream::Writer* asker = is_shutting_down_ ? writer() : displaced_writer_;
  if (asker != nullptr) asker->on_shut_down(std::move(outcome));
}

void Stream::set_reading(bool reading) {
  if (std::exchange(is_reading_, reading) == reading) return;
  if (reading && (end_ || !input_.empty() || SSL_has_pending(ssl()) == 1)) schedule();
  update_reading();
}

// A handshake goes on whether or not anybody is reading. While one is paused, reading goes on only
// to notice that the peer has left.
void Stream::update_reading() {
  constexpr size_t kMostHeld = 64 * size_t{1024};
  const bool is_wanted = is_reading_ || !is_established_ || !waiting_.empty();
  if (below_ != nullptr)
    below_->set_reading(is_wanted && !end_ && (pauses_ == 0 || input_.size() < kMostHeld));
}

void Stream::set_referenced(bool referenced) {
  is_referenced_ = referenced;
  if (below_ != nullptr) below_->set_referenced(referenced);
}

bool Stream::has_unread() const {
  return is_reading_ && (SSL_pending(ssl()) > 0 || (below_ != nullptr && below_->has_unread()));
}

void Stream::on_close() {
  *is_open_ = false;
  input_ = {};
  if (io::Stream* below = std::exchange(below_, nullptr)) {
    below->set_reading(false);
    below->set_reader(nullptr);
    below->set_writer(displaced_writer_);
  }
  if (owned_below_) owned_below_->close();
  if (Observer* observer = std::exchange(observer_, nullptr)) observer->on_stream_closed();
}

}  // namespace spindle::tls
