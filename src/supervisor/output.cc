#include "supervisor/output.h"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/paths.h"

namespace spindle::supervisor {
namespace {

constexpr size_t kLongestLine = size_t{4} << 20;
constexpr size_t kTailBytes = 8192;
constexpr Nanos kRetryInterval = 5 * kMillisecond;

}  // namespace

void say(const std::string& message) {
  const auto& writer = io::BackgroundWriter::standard(STDERR_FILENO);
  if (!writer->is_behind()) writer->write("spindle: " + message + "\n");
}

Result<Writers> open_writers(int fd, std::initializer_list<std::string> files) {
  Writers writers;
  for (const std::string& file : files) {
    if (file.empty()) continue;
    std::error_code reported_by_open;
    std::filesystem::create_directories(paths::parent(file), reported_by_open);
    Fd opened(::open(file.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0644));
    if (!opened) return fail(Error::file(errno, "open", file));
    writers.push_back(std::make_shared<io::BackgroundWriter>(std::move(opened)));
  }
  if (writers.empty()) writers.push_back(io::BackgroundWriter::standard(fd));
  return writers;
}

LineRelay::LineRelay(Loop& loop, Fd pipe, Writers writers)
    : writers_(std::move(writers)),
      stream_(loop, std::move(pipe)),
      retry_(loop.timers(), [this] { pace(); }) {
  stream_.set_reader(this);
  stream_.set_referenced(false);
  stream_.set_reading(true);
}

void LineRelay::on_data(ByteView bytes) {
  const size_t last_break = as_text(bytes).rfind('\n');
  const size_t before = unfinished_.size();
  unfinished_ += as_text(bytes);
  if (last_break != std::string_view::npos) pass_on(before + last_break + 1);
  if (unfinished_.size() > kLongestLine) pass_on(unfinished_.size());
  pace();
}

void LineRelay::pass_on(size_t size) {
  const std::string_view lines(unfinished_.data(), size);
  for (const auto& writer : writers_) writer->write(lines);
  tail_ += lines.substr(size - std::min(size, kTailBytes));
  tail_.erase(0, tail_.size() - std::min(tail_.size(), kTailBytes));
  unfinished_.erase(0, size);
}

void LineRelay::pace() {
  const bool is_behind = std::ranges::any_of(writers_, &io::BackgroundWriter::is_behind);
  stream_.set_reading(!is_behind);
  if (is_behind) retry_.start_after(kRetryInterval);
}

void LineRelay::finish() {
  // Bounded, since a process that the instance left behind may still be writing.
  constexpr int kMostReads = 64;
  std::array<uint8_t, 65536> piece;
  for (int round = 0; round < kMostReads; ++round) {
    const ssize_t count = recv(stream_.descriptor(), piece.data(), piece.size(), MSG_DONTWAIT);
    if (count <= 0) break;
    on_data({piece.data(), static_cast<size_t>(count)});
  }
  if (!unfinished_.empty()) pass_on((unfinished_ += '\n').size());
  retry_.stop();
  stream_.close();
}

}  // namespace spindle::supervisor
