#pragma once

#include <functional>

#include "io/background_writer.h"
#include "io/fd_stream.h"

namespace spindle::supervisor {

using Writers = std::vector<std::shared_ptr<io::BackgroundWriter>>;

// One of the supervisor's own messages, on stderr.
void say(const std::string& message);

// Where one of an app's outputs goes: its files, or with none the supervisor's own `fd`.
Result<Writers> open_writers(int fd, std::initializer_list<std::string> files);

// Passes on what comes through a pipe in whole lines, so that instances never cut into each
// other's. While a writer is behind it stops reading, and the instance waits as it would on a full
// pipe.
class LineRelay final : private io::Stream::Reader, Pinned {
 public:
  LineRelay(Loop& loop, Fd pipe, Writers writers);
  ~LineRelay() { stream_.close(); }

  // Passes on all that is left, once the other end has gone.
  void finish();
  // The last few kilobytes.
  const std::string& tail() const { return tail_; }

 private:
  void on_data(ByteView bytes) override;
  void on_end(Result<void> /*outcome*/) override {}
  void pass_on(size_t size);
  void pace();

  Writers writers_;
  std::string unfinished_;
  std::string tail_;
  io::FdStream stream_;
  Timer retry_;
};

}  // namespace spindle::supervisor
