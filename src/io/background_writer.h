#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <string>

#include "base/clock.h"
#include "base/fd.h"

namespace spindle::io {

// Writes to a file, pipe or terminal from the thread pool, so that a reader who has stopped holds
// up nobody else. Text is written in order and never interleaved. Any thread may use it.
class BackgroundWriter : public std::enable_shared_from_this<BackgroundWriter> {
 public:
  // The same one for both, if they lead to the same place.
  static const std::shared_ptr<BackgroundWriter>& standard(int fd);
  explicit BackgroundWriter(Fd fd) : fd_(std::move(fd)) {}

  void write(std::string_view text);
  // Whether so much is waiting that the caller should hold back, or drop, what it has.
  bool is_behind() const;
  void flush(Nanos limit);

 private:
  void write_backlog();

  const Fd fd_;
  mutable std::mutex mutex_;
  std::condition_variable emptied_;
  std::string backlog_;
  bool is_writing_ = false;
};

}  // namespace spindle::io
