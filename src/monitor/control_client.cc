#include "monitor/control_client.h"

#include <sys/stat.h>

#include <array>

#include "base/fd.h"

namespace spindle::monitor {

// Containers that share a network have the same process ids and may use the same names.
std::string control_prefix() {
  struct stat space{};
  ::stat("/proc/self/ns/pid", &space);
  return "spindle/" + std::to_string(space.st_ino) + "/";
}

io::Address control_address(pid_t process) {
  return *io::Address::from_path('\0' + control_prefix() + std::to_string(process));
}

Result<Answer> ask(const io::Address& at, std::string_view line, Nanos limit) {
  const Fd socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (!socket) return fail_errno("socket");
  const timeval patience{.tv_sec = limit / kSecond, .tv_usec = limit % kSecond / kMicrosecond};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
    setsockopt(socket.get(), SOL_SOCKET, option, &patience, sizeof patience);
  if (retry_interrupted([&] { return ::connect(socket.get(), at.data(), at.size()); }) != 0)
    return fail_errno("connect");

  ucred peer{};
  socklen_t size = sizeof peer;
  getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size);
  // The credentials are those of when it began to listen, and it may have given up root since.
  if (geteuid() != 0 && peer.uid != geteuid() && peer.uid != 0)
    return fail(Error::system(EACCES, "connect"));

  Answer answer{.process = peer.pid};
  const bool was_sent = write_fully(socket.get(), std::string(line) + "\n").has_value();
  for (std::array<char, 65536> piece; was_sent;) {
    const ssize_t count =
        retry_interrupted([&] { return ::read(socket.get(), piece.data(), piece.size()); });
    if (count < 0 && errno == EAGAIN) return fail(Error::system(ETIMEDOUT, "read"));
    if (count <= 0) break;
    answer.text.append(piece.data(), count);
  }
  // A server answers its owner with at least a line, and hangs up on anybody else.
  if (answer.text.empty())
    return fail(Error::system(peer.uid == geteuid() ? ECONNRESET : EACCES, "read"));
  return answer;
}

Result<std::string> ask_process(pid_t process, std::string_view line, Nanos limit) {
  return ask(control_address(process), line, limit)
      .and_then([&](Answer answer) -> Result<std::string> {
        if (answer.process != process) return fail(Error::system(ECONNREFUSED, "connect"));
        return std::move(answer.text);
      });
}

}  // namespace spindle::monitor
