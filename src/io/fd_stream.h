#pragma once

#include <sys/uio.h>

#include <vector>

#include "io/address.h"
#include "io/hand_off.h"
#include "io/stream.h"
#include "loop/loop.h"

namespace spindle::io {

class WriteQueue;

// A stream on a TCP or Unix socket, a pipe or a terminal.
class FdStream final : public Stream, private Watcher {
 public:
  // `socket` must be a connected stream socket.
  FdStream(Loop& loop, Fd socket);
  ~FdStream() override;

  // Takes over a descriptor of any kind that can be polled. Descriptors 0 to 2 are shared with
  // other processes, so they are never closed and their flags are left alone.
  static Result<std::unique_ptr<FdStream>> adopt(Loop& loop, int fd);
  // Starts to connect, and reports to the writer's `on_connected`. Writes are queued meanwhile.
  // `socket` may be one that is already bound.
  static Result<std::unique_ptr<FdStream>> connect(Loop& loop, const Address& to, Fd socket = {});

  void set_reading(bool reading) override;
  Result<void> write(std::span<const Piece> pieces) override { return write(pieces, {}); }
  size_t queued() const override;
  void shut_down() override;
  void set_referenced(bool referenced) override;
  int descriptor() const override { return fd_.get(); }
  bool has_unread() const override;

  // Lets `offer` put the connection in `table`. If it is taken, it ends as if the peer had closed
  // it.
  void make_movable(HandOffTable& table, std::string listener);
  void offer() override;

  // While blocking, a write returns only when all of it has been sent. So does this.
  void set_blocking(bool blocking);
  bool holds_loop() const { return hold_.is_set(); }

  // On a Unix socket, sends `attached` along with the first byte.
  Result<void> write(std::span<const Piece> pieces, Fd attached);
  // From now on, descriptors that arrive are kept for `take_received`, oldest first.
  void accept_descriptors() { accepts_descriptors_ = true; }
  Fd take_received();

 private:
  void on_close() override;
  void on_readable() override;
  void on_writable() override;

  ssize_t receive(ByteSpan into);
  ssize_t receive_with_descriptors(ByteSpan into);
  Result<size_t> send(std::span<iovec> vectors, int attached);
  Result<void> flush();
  Result<void> flush_blocking();
  void finish_connecting();
  void finish_shutdown();
  void update_interest();
  void defer(Task task);
  bool is_ours() { return !ticket_ || ticket_->claim(); }

  Loop& loop_;
  std::unique_ptr<WriteQueue> queue_;  // Exists only while it holds something.
  std::unique_ptr<HandOffTable::Ticket> ticket_;
  std::vector<Fd> received_;
  std::shared_ptr<bool> open_token_;
  bool is_socket_ = true;
  bool is_blocking_ = false;
  bool is_reading_ = false;
  bool is_referenced_ = true;
  bool is_connecting_ = false;
  bool wants_shutdown_ = false;
  bool owes_flushed_ = false;
  bool accepts_descriptors_ = false;
  Fd fd_;
  Hold hold_;
  Watch watch_;
};

}  // namespace spindle::io
