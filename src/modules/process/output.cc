#include "modules/process/output.h"

#include "engine/realm.h"
#include "io/descriptor.h"

namespace spindle {
namespace {

bool has_reader(int fd) {
  const std::string_view kind = io::descriptor_kind(fd);
  return kind == "PIPE" || kind == "TCP";
}

}  // namespace

Result<void> write_output(Realm& realm, int fd, std::string_view text) {
  const OutputWait wait(realm, fd, text.size());
  return write_fully(fd, text);
}

Result<std::optional<Bytes>> offer_output(Realm& realm, int fd, std::string_view text) {
  constexpr int kPatienceMs = 10;
  static const bool kOutputHasReader = has_reader(STDOUT_FILENO);
  static const bool kErrorHasReader = has_reader(STDERR_FILENO);
  if (!realm.is_main() || !(fd == STDOUT_FILENO ? kOutputHasReader : kErrorHasReader))
    return write_output(realm, fd, text).transform([] { return std::optional<Bytes>(); });
  std::optional<BlockingCall> call;
  while (!text.empty()) {
    const iovec vector{const_cast<char*>(text.data()), text.size()};
    const ssize_t size =
        retry_interrupted([&] { return io::write_without_waiting(fd, {&vector, 1}); });
    if (size >= 0) {
      text.remove_prefix(size);
      continue;
    }
    if (errno != EAGAIN) return fail_errno("write");
    if (!call) call.emplace(realm);
    pollfd output{.fd = fd, .events = POLLOUT, .revents = 0};
    if (poll(&output, 1, kPatienceMs) == 0) return Bytes::copy_of(as_bytes(text));
  }
  return std::nullopt;
}

}  // namespace spindle
