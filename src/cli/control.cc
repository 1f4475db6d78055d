// The commands that send one line to a control socket.
#include <cstdio>

#include "base/plain_text.h"
#include "cli/commands.h"
#include "doctor/targets.h"
#include "monitor/control_client.h"
#include "supervisor/config.h"
#include "supervisor/service_client.h"

namespace spindle {
namespace {

// The supervisor keeps the deadlines.
constexpr Nanos kNoLimit = 0;

Result<int> order(const std::string& name, const std::string& command, const std::string& success) {
  return supervisor::ask_service(name, command, kNoLimit)
      .and_then([&](std::string answer) -> Result<int> {
        if (answer != "ok\n") return fail(answer.erase(answer.find_last_not_of('\n') + 1));
        std::printf("%s %s\n", name.c_str(), success.c_str());
        return 0;
      });
}

Result<int> reload(Arguments& arguments) {
  return arguments.finish(1, 1).and_then(
      [](const auto& words) { return order(words[0], "reload", "is serving the new code"); });
}

Result<int> stop(Arguments& arguments) {
  return arguments.finish(1, 1).and_then(
      [](const auto& words) { return order(words[0], "stop", "has stopped"); });
}

Result<int> scale(Arguments& arguments) {
  return arguments.finish(2, 2).and_then([](const auto& words) -> Result<int> {
    const std::optional<size_t> count = supervisor::parse_instances(words[1]);
    if (!count || words[1] == "0" || words[1].starts_with('+')) {
      return fail(Error::plain(
          kUsageError, "the count must be from 1 to 1024, or max, not " + json_string(words[1])));
    }
    const std::string number = std::to_string(*count);
    return order(words[0], "scale " + number,
                 "has " + number + (*count == 1 ? " instance" : " instances"));
  });
}

Result<int> ask(Arguments& arguments) {
  return arguments.finish(2, 3).and_then([](const auto& words) {
    const std::string question = words[1] + (words.size() > 2 ? " " + words[2] : "");
    return doctor::check_process(words[0])
        .and_then(
            [&](pid_t process) { return monitor::ask_process(process, question, 60 * kSecond); })
        .transform([](const std::string& answer) {
          std::fputs(answer.c_str(), stdout);
          return answer.starts_with("{\"error\"") ? 1 : 0;
        });
  });
}

}  // namespace

const Command kReloadCommand{
    "reload", "NAME", "Replace a service's instances with the code now on disk",
    "If that code fails to start, the old instances go on and this exits with 1.\n", reload};
const Command kScaleCommand{"scale", "NAME COUNT", "Change how many instances a service has", "",
                            scale};
const Command kStopCommand{"stop", "NAME", "Drain a service and wait for its end", "", stop};
const Command kAskCommand{"ask", "PID QUESTION",
                          "Ask a running process what it is doing, even a blocked one",
                          R"(
  stalls            Recent stalls, and their totals by place
  stack [text]      What each thread is running now
  alive             What keeps each thread's loop alive
  metrics           Prometheus metrics
  profile SECONDS   A CPU profile of each thread

Answers are JSON, apart from metrics and `stack text`.
)",
                          ask};

}  // namespace spindle
