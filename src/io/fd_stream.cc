#include "io/fd_stream.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "io/descriptor.h"
#include "io/write_queue.h"

namespace spindle::io {
namespace {

constexpr size_t kReadSize = 64 * 1024;
// A peer that keeps the buffer full must not starve the other descriptors.
constexpr int kReadsPerTurn = 16;
constexpr size_t kVectorsPerCall = 256;
constexpr size_t kDescriptorsPerRead = 16;

// A thread has one loop, and a read is delivered before the next begins.
ByteSpan shared_read_buffer() {
  thread_local const auto buffer = std::make_unique_for_overwrite<uint8_t[]>(kReadSize);
  return {buffer.get(), kReadSize};
}

}  // namespace

FdStream::FdStream(Loop& loop, Fd socket)
    : loop_(loop), fd_(std::move(socket)), hold_(loop), watch_(loop.poller(), fd_.get(), *this) {}

FdStream::~FdStream() { on_close(); }

Result<std::unique_ptr<FdStream>> FdStream::adopt(Loop& loop, int fd) {
  const int flags = fcntl(fd, F_GETFL);
  if (flags < 0) return fail_errno("open");
  auto stream = std::make_unique<FdStream>(loop, Fd(fd));
  stream->is_socket_ = socket_option(fd, SOL_SOCKET, SO_TYPE).has_value();
  if (!stream->is_socket_ && fd > STDERR_FILENO) fcntl(fd, F_SETFL, flags | O_NONBLOCK);
  return stream;
}

Result<std::unique_ptr<FdStream>> FdStream::connect(Loop& loop, const Address& to, Fd socket) {
  if (!socket) socket.reset(::socket(to.family(), SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!socket) return fail(to.error(errno, "connect"));
  if (::connect(socket.get(), to.data(), to.size()) != 0 && errno != EINPROGRESS) {
    return fail(to.error(errno, "connect"));
  }
  auto stream = std::make_unique<FdStream>(loop, std::move(socket));
  stream->is_connecting_ = true;
  stream->update_interest();
  return stream;
}

void FdStream::make_movable(HandOffTable& table, std::string listener) {
  ticket_ = std::make_unique<HandOffTable::Ticket>(table, fd_.get(), std::move(listener), [this] {
    set_reading(false);
    deliver_end({});
  });
}

void FdStream::offer() {
  if (ticket_ && is_reading_ && !queue_ && !wants_shutdown_) ticket_->offer();
}

void FdStream::on_close() {
  ticket_.reset();
  watch_.stop();
  hold_.set(false);
  queue_.reset();
  received_.clear();
  open_token_.reset();
  is_reading_ = false;
  if (fd_.get() <= STDERR_FILENO) fd_.release();
  fd_.reset();
}

// Runs `task` in the next pending phase, unless the stream is closed first.
void FdStream::defer(Task task) {
  if (!open_token_) open_token_ = std::make_shared<bool>();
  loop_.defer([token = std::weak_ptr(open_token_), task = std::move(task)]() mutable {
    if (!token.expired()) task();
  });
}

void FdStream::update_interest() {
  if (!fd_) return;
  const bool is_sending = is_connecting_ || queue_ != nullptr || owes_flushed_;
  hold_.set(is_sending || (is_reading_ && is_referenced_));
  Result<void> watched = watch_.want(is_reading_ && !is_connecting_, is_sending);
  if (watched) return;
  defer([this, error = Error::system(watched.error().number(), "read")]() mutable {
    set_reading(false);
    deliver_end(fail(std::move(error)));
  });
}

void FdStream::set_reading(bool reading) {
  if (std::exchange(is_reading_, reading) != reading) update_interest();
}

void FdStream::set_referenced(bool referenced) {
  is_referenced_ = referenced;
  update_interest();
}

bool FdStream::has_unread() const {
  int count = 0;
  return is_reading_ && ioctl(fd_.get(), FIONREAD, &count) == 0 && count > 0;
}

void FdStream::on_readable() {
  for (int round = 0; round < kReadsPerTurn && is_reading_; ++round) {
    const ByteSpan buffer = shared_read_buffer().first(std::min(kReadSize, reader()->read_limit()));
    if (buffer.empty() || (ticket_ && ticket_->is_leaving()) || !is_ours()) return;
    const ssize_t size = retry_interrupted([&] { return receive(buffer); });
    if (size <= 0) {
      if (size < 0 && errno == EAGAIN) return;
      Result<void> outcome = size == 0 ? Result<void>() : fail_errno("read");
      set_reading(false);
      return deliver_end(std::move(outcome));
    }
    deliver(buffer.first(size));
    // Only a socket can be asked again without the risk of blocking.
    if (static_cast<size_t>(size) < buffer.size() || !is_socket_) return;
  }
}

// The C library's `recv` and `send` are cancellation points, which costs two atomic operations
// each.
ssize_t FdStream::receive(ByteSpan into) {
  if (!is_socket_) return read(fd_.get(), into.data(), into.size());
  if (accepts_descriptors_) return receive_with_descriptors(into);
  return syscall(SYS_recvfrom, fd_.get(), into.data(), into.size(), MSG_DONTWAIT, nullptr, nullptr);
}

ssize_t FdStream::receive_with_descriptors(ByteSpan into) {
  alignas(cmsghdr) std::array<char, CMSG_SPACE(kDescriptorsPerRead * sizeof(int))> control{};
  iovec vector{into.data(), into.size()};
  msghdr message{.msg_iov = &vector,
                 .msg_iovlen = 1,
                 .msg_control = control.data(),
                 .msg_controllen = control.size()};
  const ssize_t size = recvmsg(fd_.get(), &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
  if (size < 0) return size;
  for (cmsghdr* part = CMSG_FIRSTHDR(&message); part != nullptr;
       part = CMSG_NXTHDR(&message, part)) {
    if (part->cmsg_level != SOL_SOCKET || part->cmsg_type != SCM_RIGHTS) continue;
    for (size_t offset = 0; CMSG_LEN(offset) < part->cmsg_len; offset += sizeof(int)) {
      int number = -1;
      std::memcpy(&number, CMSG_DATA(part) + offset, sizeof number);
      received_.emplace_back(number);
    }
  }
  // The kernel drops a descriptor that we have no room for. Its message must not take the next one.
  if ((message.msg_flags & MSG_CTRUNC) != 0) received_.emplace_back();
  return size;
}

Fd FdStream::take_received() {
  if (received_.empty()) return {};
  Fd oldest = std::move(received_.front());
  received_.erase(received_.begin());
  return oldest;
}

// A full descriptor takes zero bytes.
Result<size_t> FdStream::send(std::span<iovec> vectors, int attached) {
  constexpr int kFlags = MSG_DONTWAIT | MSG_NOSIGNAL;
  const ssize_t size = retry_interrupted([&] {
    if (!is_socket_ && !is_blocking_ && fd_.get() <= STDERR_FILENO)
      return write_without_waiting(fd_.get(), vectors);
    if (!is_socket_) return writev(fd_.get(), vectors.data(), static_cast<int>(vectors.size()));
    if (vectors.size() == 1 && attached < 0) {
      return syscall(SYS_sendto, fd_.get(), vectors[0].iov_base, vectors[0].iov_len, kFlags,
                     nullptr, 0);
    }
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof attached)> control{};
    msghdr message{.msg_iov = vectors.data(), .msg_iovlen = vectors.size()};
    if (attached >= 0) {
      message.msg_control = control.data();
      message.msg_controllen = control.size();
      cmsghdr* part = CMSG_FIRSTHDR(&message);
      part->cmsg_len = CMSG_LEN(sizeof attached);
      part->cmsg_level = SOL_SOCKET;
      part->cmsg_type = SCM_RIGHTS;
      std::memcpy(CMSG_DATA(part), &attached, sizeof attached);
    }
    return sendmsg(fd_.get(), &message, kFlags);
  });
  if (size >= 0) return size;
  if (errno == EAGAIN) return 0;
  return fail_errno("write");
}

Result<void> FdStream::write(std::span<const Piece> pieces, Fd attached) {
  if (!fd_) return fail(Error::system(EBADF, "write"));
  if (!is_ours()) return fail(Error::system(EPIPE, "write"));
  std::array<iovec, kVectorsPerCall> vectors;
  size_t count = 0;
  size_t total = 0;
  for (const Piece& piece : pieces) {
    total += piece.bytes.size();
    if (count == vectors.size()) continue;
    vectors[count++] = {const_cast<uint8_t*>(piece.bytes.data()), piece.bytes.size()};
  }
  count_written(total);
  if (total == 0) return {};

  size_t sent = 0;
  if (!queue_ && !is_connecting_) {
    Result<size_t> outcome = send({vectors.data(), count}, attached.get());
    if (!outcome) return fail(std::move(outcome.error()));
    if (*outcome == total) return {};
    sent = *outcome;
    if (sent > 0) attached.reset();
  }
  if (!queue_) queue_ = std::make_unique<WriteQueue>();
  Result<void> kept = queue_->add(pieces, sent, std::move(attached));
  if (!kept) queue_.reset();
  if (kept && is_blocking_ && !is_connecting_) kept = flush_blocking();
  owes_flushed_ = owes_flushed_ || queue_ != nullptr;
  update_interest();
  return kept;
}

size_t FdStream::queued() const { return queue_ ? queue_->size() : 0; }

// Sends until the queue is empty or the descriptor is full. A failure drops the queue.
Result<void> FdStream::flush() {
  while (queue_) {
    std::array<iovec, kVectorsPerCall> vectors;
    Result<size_t> sent = send(queue_->gather(vectors), queue_->attached());
    if (!sent) {
      queue_.reset();
      return fail(std::move(sent.error()));
    }
    if (*sent == 0) break;
    note_activity();
    queue_->consume(*sent);
    if (queue_->size() == 0) queue_.reset();
  }
  return {};
}

void FdStream::set_blocking(bool blocking) {
  is_blocking_ = blocking;
  // A failure shows again at the next write.
  if (blocking && !is_connecting_) std::ignore = flush_blocking();
}

Result<void> FdStream::flush_blocking() {
  Result<void> outcome;
  while ((outcome = flush()) && queue_) {
    pollfd waited{.fd = fd_.get(), .events = POLLOUT, .revents = 0};
    poll(&waited, 1, -1);
  }
  return outcome;
}

void FdStream::on_writable() {
  if (is_connecting_) return finish_connecting();
  Result<void> outcome = flush();
  if (queue_) return;
  owes_flushed_ = false;
  update_interest();
  if (writer() != nullptr) writer()->on_flushed(std::move(outcome));
  finish_shutdown();
}

void FdStream::finish_connecting() {
  const int number = socket_option(fd_.get(), SOL_SOCKET, SO_ERROR).value_or(EBADF);
  is_connecting_ = false;
  note_activity();
  update_interest();
  if (writer() != nullptr) {
    writer()->on_connected(number == 0 ? Result<void>() : fail(Error::system(number, "connect")));
  }
  finish_shutdown();
}

void FdStream::shut_down() {
  if (!fd_) return;
  wants_shutdown_ = true;
  if (is_ours()) ticket_.reset();
  finish_shutdown();
}

void FdStream::finish_shutdown() {
  if (!wants_shutdown_ || owes_flushed_ || is_connecting_ || !fd_) return;
  wants_shutdown_ = false;
  // A pipe has no halves, a connection that has moved goes on, and a peer that has gone needs no
  // telling.
  const bool is_done =
      !is_socket_ || !is_ours() || shutdown(fd_.get(), SHUT_WR) == 0 || errno == ENOTCONN;
  defer([this, outcome = is_done ? Result<void>() : fail_errno("shutdown")]() mutable {
    if (writer() != nullptr) writer()->on_shut_down(std::move(outcome));
  });
}

}  // namespace spindle::io
