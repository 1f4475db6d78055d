#include "io/fd_stream.h"

#include <fcntl.h>
#include <gtest/gtest.h>

namespace spindle::io {
namespace {

// One end of a pair of sockets, which notes all that happens to it.
struct End final : Stream::Reader, Stream::Writer {
  End(Loop& loop, int fd) : stream(loop, Fd(fd)) {
    stream.set_reader(this);
    stream.set_writer(this);
  }
  void on_data(ByteView bytes) override { received += as_text(bytes); }
  void on_end(Result<void> outcome) override { events += outcome ? "end " : "broken "; }
  void on_flushed(Result<void> outcome) override { events += outcome ? "flushed " : "lost "; }
  void on_shut_down(Result<void> /*outcome*/) override { events += "shut "; }
  bool write(std::string_view text, Fd attached = {}) {
    const Piece piece{as_bytes(text)};
    return stream.write({&piece, 1}, std::move(attached)).has_value();
  }

  FdStream stream;
  std::string received;
  std::string events;
};

std::array<int, 2> socket_pair() {
  std::array<int, 2> fds{};
  EXPECT_EQ(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds.data()), 0);
  return fds;
}

class FdStreamTest : public testing::Test {
 protected:
  const std::string large_ = std::string(4 << 20, 'x');
  std::unique_ptr<Loop> loop_ = std::move(*Loop::create());
  std::array<int, 2> fds_ = socket_pair();
  End near_{*loop_, fds_[0]};
  End far_{*loop_, fds_[1]};
};

TEST_F(FdStreamTest, QueuedBytesAndADescriptorArriveBeforeTheEnd) {
  ASSERT_TRUE(near_.write(large_));
  ASSERT_GT(near_.stream.queued(), 0U);
  ASSERT_TRUE(near_.write("tail", Fd(open("/dev/null", O_RDONLY | O_CLOEXEC))));
  near_.stream.shut_down();
  far_.stream.accept_descriptors();
  far_.stream.set_reading(true);
  loop_->run();

  EXPECT_TRUE(far_.received == large_ + "tail");
  EXPECT_TRUE(far_.stream.take_received());
  EXPECT_FALSE(far_.stream.take_received());
  EXPECT_EQ(near_.events, "flushed shut ");
  EXPECT_EQ(far_.events, "end ");
}

TEST_F(FdStreamTest, TheWriterLearnsThatQueuedBytesAreLost) {
  ASSERT_TRUE(near_.write(large_));
  far_.stream.close();
  loop_->run();
  EXPECT_EQ(near_.events, "lost ");
}

}  // namespace
}  // namespace spindle::io
