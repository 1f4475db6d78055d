#include <sys/stat.h>

#include "base/paths.h"
#include "cli/commands.h"
#include "cli/monitor_flags.h"
#include "supervisor/supervisor.h"

namespace spindle {
namespace {

// The shell's name for the current folder keeps a `current` link in it, to be followed at each
// reload.
std::string folder_as_typed() {
  const char* typed = std::getenv("PWD");
  struct stat named{};
  struct stat actual{};
  const bool is_true = typed != nullptr && typed[0] == '/' && ::stat(typed, &named) == 0 &&
                       ::stat(".", &actual) == 0 && named.st_dev == actual.st_dev &&
                       named.st_ino == actual.st_ino;
  return is_true ? typed : paths::absolute(".");
}

Result<int> serve(Arguments& arguments) {
  supervisor::Request request{
      .folder = folder_as_typed(),
      .name = arguments.text("--name"),
      .instances = arguments.text("--instances").or_else([&] { return arguments.text("-i"); }),
      .environment = arguments.text("--env"),
      .hang_timeout = arguments.duration("--hang-timeout", kMillisecond),
      .kill_timeout = arguments.duration("--kill-timeout", kMillisecond),
      .waits_for_ready = arguments.has("--wait-ready")};
  if (request.instances && !supervisor::parse_instances(*request.instances)) {
    arguments.reject("--instances must be a whole number up to 1024, or max");
  }
  const std::optional<std::string> admin = arguments.text("--admin");
  CommandLine line = arguments.runtime_flags();
  request.flags = line.flag_words;
  if (admin) line.values["--admin"] = {*admin};
  const Result<monitor::Settings> settings = monitor_settings(line);
  if (!settings) arguments.reject(settings.error().message());

  return arguments.finish(1, SIZE_MAX).and_then([&](const std::vector<std::string>& words) {
    // Above a link, ".." means what the kernel takes it to mean.
    request.file = words[0].contains("..") ? paths::absolute(words[0])
                                           : paths::resolve(request.folder, words[0]);
    request.arguments.assign(words.begin() + 1, words.end());
    return supervisor::supervise(request, *settings);
  });
}

}  // namespace

const Command kServeCommand{"serve", "SCRIPT|ECOSYSTEM_FILE [flags] [-- arguments]",
                            "Run an app on every core, with restarts and reloads",
                            R"(
  --instances N         How many (default: one for each CPU of the quota)
  --name NAME           What the other commands call it (default: the script's name)
  --env NAME            Use each app's env_NAME section of an ecosystem file
  --admin [HOST:]PORT   Serve /metrics, /readyz and /livez for all the instances
  --wait-ready          Count an instance as ready once it calls process.send('ready')
  --kill-timeout MS     The deadline for draining an instance (default 15000)
  --hang-timeout MS     Replace an instance that is blocked this long (default 30000)

Any other flag of spindle's goes to the instances. SIGHUP reloads, and SIGTERM drains.
)",
                            serve};

}  // namespace spindle
