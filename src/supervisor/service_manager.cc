#include "supervisor/service_manager.h"

#include <cstdlib>

#include "base/fd.h"
#include "io/address.h"

namespace spindle::supervisor::service_manager {

void notify(const std::string& state) {
  const char* given = std::getenv("NOTIFY_SOCKET");
  if (given == nullptr) return;
  std::string path = given;
  if (path.starts_with('@')) path[0] = '\0';
  const Result<io::Address> address = io::Address::from_path(path);
  const Fd socket(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (address && socket)
    sendto(socket.get(), state.data(), state.size(), MSG_NOSIGNAL, address->data(),
           address->size());
}

void notify_reloading() {
  notify("RELOADING=1\nMONOTONIC_USEC=" + std::to_string(monotonic_now() / kMicrosecond));
}

std::optional<Nanos> watchdog_interval() {
  const char* limit = std::getenv("WATCHDOG_USEC");
  const char* process = std::getenv("WATCHDOG_PID");
  if (limit == nullptr || (process != nullptr && std::strtol(process, nullptr, 10) != getpid()))
    return std::nullopt;
  const Nanos interval = std::strtoll(limit, nullptr, 10) * kMicrosecond / 2;
  return interval > 0 ? std::optional(interval) : std::nullopt;
}

}  // namespace spindle::supervisor::service_manager
