#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "cli/commands.h"
#include "cli/process_setup.h"
#include "cli/run.h"
#include "io/background_writer.h"
#include "modules/process/title.h"

namespace spindle {
namespace {

int run_subcommand(const Command& command, std::span<const std::string> words) {
  const std::string usage =
      "Usage: spindle " + std::string(command.name) + " " + std::string(command.usage) + "\n";
  Arguments arguments(words);
  if (arguments.has("--help") || arguments.has("-h")) {
    std::printf("%s\n%s.\n%s", usage.c_str(), command.summary.data(), command.details.data());
    return 0;
  }
  const Result<int> outcome = command.run(arguments);
  for (const int fd : {STDOUT_FILENO, STDERR_FILENO})
    io::BackgroundWriter::standard(fd)->flush(10 * kSecond);
  if (outcome) return *outcome;
  const bool is_misuse = outcome.error().code() == kUsageError;
  std::fprintf(stderr, "spindle %s: %s\n%s", command.name.data(), outcome.error().message().c_str(),
               is_misuse ? usage.c_str() : "");
  return is_misuse ? kInvalidArgumentExitCode : EXIT_FAILURE;
}

}  // namespace
}  // namespace spindle

int main(int count, char** arguments) {
  using namespace spindle;
  const std::vector<std::string> words(arguments, arguments + count);
  adopt_title_space({arguments, words.size()});
  prepare_process();
  const auto* command = std::ranges::find(kCommands, count > 1 ? words[1] : "", &Command::name);
  const int exit_code = command != kCommands.end()
                            ? run_subcommand(**command, std::span(words).subspan(2))
                            : run_command(words);
  std::fflush(stdout);
  std::quick_exit(exit_code);  // Other threads are still running.
}
