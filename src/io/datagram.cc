#include "io/datagram.h"

namespace spindle::io {
namespace {

constexpr size_t kLargestDatagram = size_t{64} * 1024;
// A flood must not starve the other descriptors.
constexpr int kReadsPerTurn = 32;

}  // namespace

Datagram::Datagram(Loop& loop, Fd socket, Listeners listeners)
    : listeners_(std::move(listeners)),
      hold_(loop),
      socket_(std::move(socket)),
      watch_(loop.poller(), socket_.get(), *this) {}

Result<std::unique_ptr<Datagram>> Datagram::open(Loop& loop, Fd socket, Listeners listeners) {
  std::unique_ptr<Datagram> datagram(new Datagram(loop, std::move(socket), std::move(listeners)));
  if (const Result<void> watched = datagram->update_interest(); !watched) {
    datagram->socket_.release();  // It is another socket's.
    return fail(Error::system(watched.error().number(), "open"));
  }
  return datagram;
}

Result<void> Datagram::update_interest() {
  hold_.set(is_referenced_ || !queue_.empty());
  return watch_.want(true, !queue_.empty());
}

void Datagram::set_referenced(bool referenced) {
  is_referenced_ = referenced;
  std::ignore = update_interest();
}

void Datagram::on_close() {
  watch_.stop();
  hold_.set(false);
  queue_.clear();
  socket_.reset();
}

void Datagram::on_readable() {
  thread_local const auto buffer = std::make_unique_for_overwrite<uint8_t[]>(kLargestDatagram);
  for (int round = 0; round < kReadsPerTurn && socket_; ++round) {
    sockaddr_storage storage{};
    auto* sender = reinterpret_cast<sockaddr*>(&storage);
    socklen_t sender_size = sizeof storage;
    const ssize_t size =
        recvfrom(socket_.get(), buffer.get(), kLargestDatagram, MSG_DONTWAIT, sender, &sender_size);
    if (size < 0) {
      if (errno != EAGAIN && errno != EINTR) listeners_.on_error(Error::system(errno, "recvmsg"));
      return;
    }
    listeners_.on_message({buffer.get(), static_cast<size_t>(size)}, Address(sender, sender_size));
  }
}

Result<bool> Datagram::try_send(ByteView bytes, const std::optional<Address>& to) {
  const ssize_t size = retry_interrupted([&] {
    return sendto(socket_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL,
                  to ? to->data() : nullptr, to ? to->size() : 0);
  });
  if (size >= 0 || errno == EAGAIN) return size >= 0;
  return fail_errno("send");
}

Result<bool> Datagram::send(ByteView bytes, const std::optional<Address>& to) {
  if (queue_.empty()) {
    if (Result<bool> sent = try_send(bytes, to); sent != false) return sent;
  }
  return Bytes::copy_of(bytes).transform([&](Bytes copy) {
    queued_bytes_ += copy.size();
    queue_.emplace_back(std::move(copy), to);
    std::ignore = update_interest();
    return false;
  });
}

void Datagram::on_writable() {
  while (!queue_.empty()) {
    Result<bool> sent = try_send(queue_.front().bytes.span(), queue_.front().to);
    if (sent == false) return;
    queued_bytes_ -= queue_.front().bytes.size();
    queue_.pop_front();
    std::ignore = update_interest();
    listeners_.on_sent(std::move(sent).transform([](bool) {}));
  }
}

}  // namespace spindle::io
