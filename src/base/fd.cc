#include "base/fd.h"

#include <poll.h>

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

}  // namespace spindle
