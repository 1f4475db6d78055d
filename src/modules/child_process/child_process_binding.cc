#include "engine/binding.h"
#include "io/child.h"
#include "io/child_run.h"

namespace spindle {
namespace {

class ChildHandle final : public js::Wrapped {
 public:
  explicit ChildHandle(Lease<io::Child> lease) : lease_(lease) {}

  Result<void> kill(Realm& realm, int signal) const {
    const io::Child* child = realm.resources().find(lease_);
    if (child == nullptr) return fail(Error::system(ESRCH, "kill"));
    return child->process().signal(signal);
  }
  void ref(Realm& realm) const { set_referenced(realm, true); }
  void unref(Realm& realm) const { set_referenced(realm, false); }
  bool has_ref(Realm& realm) const {
    const io::Child* child = realm.resources().find(lease_);
    return child != nullptr && !child->active_name().empty();
  }
  void close(Realm& realm) const { realm.resources().close(lease_); }

 private:
  void set_referenced(Realm& realm, bool referenced) const {
    if (io::Child* child = realm.resources().find(lease_)) child->set_referenced(referenced);
  }

  Lease<io::Child> lease_;
};

struct Started {
  std::optional<Error> error;
  std::optional<ChildHandle*> handle;
  std::optional<pid_t> pid;
  std::vector<int> pipes;  // The script owns them. -1 where there is none.
};

struct Finished {
  std::optional<Error> error;
  pid_t pid;
  int code;
  int signal;
  std::vector<std::optional<Bytes>> outputs;
};

}  // namespace

template <>
constexpr auto js::kFields<io::Launch> = std::tuple{
    js::field("file", &io::Launch::file),       js::field("args", &io::Launch::arguments),
    js::field("env", &io::Launch::environment), js::field("stdio", &io::Launch::stdio),
    js::field("cwd", &io::Launch::directory),   js::field("uid", &io::Launch::user),
    js::field("gid", &io::Launch::group),       js::field("detached", &io::Launch::is_detached)};

template <>
constexpr auto js::kFields<Started> =
    std::tuple{js::field("error", &Started::error), js::field("handle", &Started::handle),
               js::field("pid", &Started::pid), js::field("pipes", &Started::pipes)};

template <>
constexpr auto js::kFields<Finished> =
    std::tuple{js::field("error", &Finished::error), js::field("pid", &Finished::pid),
               js::field("code", &Finished::code), js::field("signal", &Finished::signal),
               js::field("outputs", &Finished::outputs)};

namespace {

Started spawn(Realm& realm, const io::Launch& launch, js::Callback<int, int> on_exit) {
  std::vector<Fd> pipes;
  auto child = io::Process::spawn(launch, pipes).and_then([&](io::Process process) {
    return io::Child::watch(realm.loop(), std::move(process),
                            [on_exit = std::move(on_exit)](io::ExitStatus status) {
                              on_exit(status.code, status.signal);
                            });
  });
  Started started;
  for (Fd& pipe : pipes) started.pipes.push_back(pipe.release());
  if (child) {
    started.pid = (*child)->process().pid();
    started.handle = js::make<ChildHandle>(realm, realm.resources().adopt(std::move(*child)));
  } else {
    started.error = std::move(child.error());
  }
  return started;
}

Result<Finished> spawn_sync(Realm& realm, const io::Launch& launch, std::optional<ByteView> input,
                            double timeout_ms, double max_output, int kill_signal) {
  // Limits beyond these are as good as none, and would overflow.
  constexpr double kLongestMs = 1e12;
  constexpr double kMostBytes = 1e18;
  io::RunLimits limits{
      .timeout = static_cast<Nanos>(timeout_ms < kLongestMs ? timeout_ms : 0) * kMillisecond,
      .max_output = static_cast<size_t>(max_output < kMostBytes ? max_output : kMostBytes),
      .kill_signal = kill_signal,
      .is_cancelled = {}};
  if (!realm.is_main()) limits.is_cancelled = [&realm] { return realm.is_stopping(); };
  return io::run_to_end(launch, input.value_or(ByteView()), limits)
      .transform([](io::RunOutcome run) {
        Finished finished{{}, run.pid, run.status.code, run.status.signal, std::move(run.outputs)};
        if (run.error_number != 0) finished.error = Error::system(run.error_number, "spawnSync");
        return finished;
      });
}

Result<void> end_with_parent(int channel, uint32_t grace_ms) {
  return io::end_with_creator_of(channel, grace_ms * kMillisecond);
}

constexpr js::Member kMembers[] = {
    js::constant("NOTHING", io::Launch::kNothing),
    js::constant("PIPE", io::Launch::kPipe),
    js::function<&spawn>("spawn"),
    js::blocking<&spawn_sync>("spawnSync"),
    js::function<&end_with_parent>("endWithParent"),

    js::type<ChildHandle>("ChildHandle"),
    js::method<&ChildHandle::kill>("kill"),
    js::method<&ChildHandle::ref>("ref"),
    js::method<&ChildHandle::unref>("unref"),
    js::method<&ChildHandle::has_ref>("hasRef"),
    js::method<&ChildHandle::close>("close"),
};

}  // namespace

extern constexpr js::Module kChildProcessBinding{"child_process", kMembers};

}  // namespace spindle
