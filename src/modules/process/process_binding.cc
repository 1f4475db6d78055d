// What nearly every program needs of `process`. This binding is in the snapshot.
#include <cstring>

#include "base/start_time.h"
#include "engine/binding.h"
#include "modules/process/command_line.h"
#include "modules/process/env_object.h"
#include "modules/process/environment.h"
#include "modules/process/output.h"
#include "modules/process/title.h"
#include "modules/process/versions.h"

namespace spindle {
namespace {

using Words = std::vector<std::string>;

// The executable, argv0, execArgv, the script's words, the flags and the process's id.
auto launch(Realm& realm) {
  const CommandLine& line = realm.state<CommandLine>();
  std::vector<std::pair<std::string, Words>> flags(line.values.begin(), line.values.end());
  return std::tuple(executable_path(), line.program, line.flag_words, line.script_words,
                    std::move(flags), getpid());
}

std::optional<std::string> get_variable(Realm& realm, const std::string& name) {
  return realm.state<RealmEnvironment>().variables->get(name);
}

Result<std::string> current_folder() {
  const std::unique_ptr<char, void (*)(void*)> path(getcwd(nullptr, 0), std::free);
  if (path) return path.get();
  if (errno != ENOENT) return fail(Error::file(errno, "uv_cwd"));
  return fail(Error::plain("ENOENT",
                           "ENOENT: process.cwd failed with error no such file or directory, the "
                           "current working directory was likely removed without changing the "
                           "working directory, uv_cwd")
                  .with("errno", -ENOENT)
                  .with("syscall", "uv_cwd"));
}

// By this each thread knows whether the folder that it remembers is still the current one.
std::atomic<uint32_t> folder_changes = 0;
uint32_t count_folder_changes() { return folder_changes; }

Result<void> change_folder(const std::string& from, const std::string& to) {
  if (::chdir(to.c_str()) != 0) return fail(Error::file(errno, "chdir", from, to));
  ++folder_changes;
  return {};
}

// Seconds and nanoseconds.
void read_time(ByteSpan into) {
  const Nanos now = monotonic_now();
  const Nanos seconds = now / kSecond;
  const std::array parts{static_cast<double>(seconds), static_cast<double>(now % kSecond)};
  if (into.size() == sizeof parts) std::memcpy(into.data(), parts.data(), sizeof parts);
}

v8::Local<v8::BigInt> nanoseconds(Realm& realm) {
  return v8::BigInt::New(realm.isolate(), monotonic_now());
}

double milliseconds_since_start() {
  return to_milliseconds(monotonic_now() - kStartTime.monotonic);
}

constexpr js::Member kMembers[] = {
    js::function<&launch>("launch"),
    js::function<&make_env_object>("makeEnv"),
    js::function<&get_variable>("getVariable"),
    js::function<&current_folder>("cwd"),
    js::function<&count_folder_changes>("folderChanges"),
    js::function<&change_folder>("chdir"),
    js::function<&read_time>("readTime"),
    js::function<&nanoseconds>("nanoseconds"),
    js::function<&milliseconds_since_start>("millisecondsSinceStart"),
    js::function<&write_output>("write"),
    js::function<&offer_output>("offer"),
    js::function<&component_versions>("versions"),
    js::function<&process_title>("title"),
    js::function<&set_process_title>("setTitle"),
    js::function<&getppid>("parentId"),
};

}  // namespace

extern constexpr js::Module kProcessBinding{"process", kMembers};

}  // namespace spindle
