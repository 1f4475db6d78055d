#include "supervisor/own_program.h"

#include <poll.h>

#include <array>
#include <csignal>

#include "modules/process/environment.h"
#include "modules/process/title.h"

namespace spindle::supervisor {

io::Launch own_program(std::vector<std::string> arguments,
                       std::map<std::string, std::string> variables) {
  for (auto& [name, value] : Environment::of_process()->entries()) {
    // These are the supervisor's own business with whoever started it.
    if (name == "NOTIFY_SOCKET" || name.starts_with("WATCHDOG_") ||
        name.starts_with("NODE_CHANNEL_"))
      continue;
    variables.try_emplace(name, value);
  }
  io::Launch launch{.file = executable_path(), .arguments = std::move(arguments)};
  launch.arguments.insert(launch.arguments.begin(), launch.file);
  for (const auto& [name, value] : variables) launch.environment.push_back(name + "=" + value);
  return launch;
}

Result<std::string> output_of_own_program(std::vector<std::string> arguments) {
  constexpr int kPatienceMs = 30000;
  io::Launch launch = own_program(std::move(arguments));
  launch.stdio = {io::Launch::kNothing, STDERR_FILENO, STDERR_FILENO, io::Launch::kPipe};
  std::vector<Fd> pipes;
  return io::Process::spawn(launch, pipes)
      .and_then([&](io::Process process) -> Result<std::string> {
        std::string output;
        pollfd waited{.fd = pipes[3].get(), .events = POLLIN, .revents = 0};
        std::array<char, 4096> piece{};
        ssize_t count = 1;
        while (count > 0 && retry_interrupted([&] { return poll(&waited, 1, kPatienceMs); }) > 0) {
          count = ::read(waited.fd, piece.data(), piece.size());
          output.append(piece.data(), std::max<ssize_t>(count, 0));
        }
        std::ignore = process.signal(SIGKILL);
        process.wait();
        if (count > 0) return fail("it did not finish loading in 30 seconds");
        return output;
      });
}

}  // namespace spindle::supervisor
