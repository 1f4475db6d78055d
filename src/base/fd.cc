#include "base/fd.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <algorithm>

namespace spindle {

Result<void> write_fully(int fd, std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = retry_interrupted([&] { return ::write(fd, text.data(), text.size()); });
    if (count >= 0) {
      text.remove_prefix(count);
    } else if (errno == EAGAIN) {
      pollfd writable{.fd = fd, .events = POLLOUT, .revents = 0};
      ::poll(&writable, 1, -1);
    } else {
      return fail_errno("write");
    }
  }
  return {};
}

Result<std::string> read_whole_file(const std::string& path) {
  constexpr size_t kSmallestRead = 4096;
  const Fd file(retry_interrupted([&] { return ::open(path.c_str(), O_RDONLY | O_CLOEXEC); }));
  if (!file) return fail(Error::file(errno, "open", path));
  struct stat status{};
  if (::fstat(file.get(), &status) != 0) return fail(Error::file(errno, "fstat"));

  std::string text(std::max<size_t>(status.st_size + 1, kSmallestRead), '\0');
  size_t used = 0;
  for (;;) {
    const ssize_t count =
        retry_interrupted([&] { return ::read(file.get(), &text[used], text.size() - used); });
    if (count < 0) return fail(Error::file(errno, "read"));
    if (count == 0) break;
    used += count;
    if (used == text.size()) text.resize(2 * used);
  }
  text.resize(used);
  return text;
}

}  // namespace spindle
