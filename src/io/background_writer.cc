#include "io/background_writer.h"

#include <sys/stat.h>

#include <array>

#include "loop/thread_pool.h"

namespace spindle::io {
namespace {

constexpr size_t kComfortableBacklog = size_t{1} << 20;

bool is_same_file(int first, int second) {
  struct stat one{};
  struct stat other{};
  return fstat(first, &one) == 0 && fstat(second, &other) == 0 && one.st_dev == other.st_dev &&
         one.st_ino == other.st_ino;
}

}  // namespace

const std::shared_ptr<BackgroundWriter>& BackgroundWriter::standard(int fd) {
  // Never destroyed, so the descriptors are never closed.
  static const auto& writers = *new std::array([] {
    const auto errors = std::make_shared<BackgroundWriter>(Fd(STDERR_FILENO));
    const bool is_shared = is_same_file(STDOUT_FILENO, STDERR_FILENO);
    return std::array{is_shared ? errors : std::make_shared<BackgroundWriter>(Fd(STDOUT_FILENO)),
                      errors};
  }());
  return writers[fd == STDOUT_FILENO ? 0 : 1];
}

void BackgroundWriter::write(std::string_view text) {
  struct WriteBacklog final : Job {
    explicit WriteBacklog(std::shared_ptr<BackgroundWriter> owner) : writer(std::move(owner)) {}
    void work() override { writer->write_backlog(); }
    std::shared_ptr<BackgroundWriter> writer;
  };
  const std::scoped_lock guard(mutex_);
  backlog_ += text;
  if (!std::exchange(is_writing_, true))
    thread_pool::submit(Work::kFile, std::make_unique<WriteBacklog>(shared_from_this()));
}

void BackgroundWriter::write_backlog() {
  std::unique_lock lock(mutex_);
  while (!backlog_.empty()) {
    const std::string text = std::exchange(backlog_, {});
    lock.unlock();
    std::ignore = write_fully(fd_.get(), text);
    lock.lock();
  }
  is_writing_ = false;
  emptied_.notify_all();
}

bool BackgroundWriter::is_behind() const {
  const std::scoped_lock guard(mutex_);
  return backlog_.size() > kComfortableBacklog;
}

void BackgroundWriter::flush(Nanos limit) {
  std::unique_lock lock(mutex_);
  emptied_.wait_for(lock, std::chrono::nanoseconds(limit), [this] { return !is_writing_; });
}

}  // namespace spindle::io
