#include <ranges>

#include "base/quota.h"
#include "engine/binding.h"
#include "modules/process/resource_usage.h"
#include "modules/v8/heap.h"
#include "modules/v8/profiles.h"
#include "modules/worker_threads/port.h"
#include "modules/worker_threads/running_worker.h"
#include "monitor/recorder.h"

namespace spindle {

struct WorkerOptions {
  std::optional<std::vector<std::string>> flags;
  std::optional<Environment::Entries> variables;  // None: a copy of the parent's.
  bool shares_variables = false;
  std::optional<double> old_mb, young_mb, code_mb;
  double stack_mb = 0;
  std::pair<bool, bool> captured;
};

template <>
constexpr auto js::kFields<WorkerOptions> =
    std::tuple{js::field("execArgv", &WorkerOptions::flags),
               js::field("env", &WorkerOptions::variables),
               js::field("sharesEnv", &WorkerOptions::shares_variables),
               js::field("maxOldGenerationSizeMb", &WorkerOptions::old_mb),
               js::field("maxYoungGenerationSizeMb", &WorkerOptions::young_mb),
               js::field("codeRangeSizeMb", &WorkerOptions::code_mb),
               js::field("stackSizeMb", &WorkerOptions::stack_mb),
               js::field("captured", &WorkerOptions::captured)};

namespace {

size_t bytes_of(std::optional<double> megabytes, double least) {
  constexpr double kMost = 1 << 20;
  if (!megabytes || !(*megabytes > 0)) return 0;
  return static_cast<size_t>(std::clamp(*megabytes, least, kMost) * (1 << 20));
}

bool is_for_whole_process(std::string_view word) {
  constexpr std::array<std::string_view, 7> kNames{
      "--title",         "--secure-heap",    "--secure-heap-min",  "--tls-cipher-list",
      "--disable-proto", "--use-openssl-ca", "--zero-fill-buffers"};
  return std::ranges::contains(kNames, word.substr(0, word.find('=')));
}

Result<CommandLine> command_line_for(Realm& realm, const WorkerOptions& options,
                                     const Environment& environment) {
  CommandLine line = realm.state<CommandLine>();
  line.script_words.clear();
  const auto refuse = [](const char* source, const std::string& words) {
    return fail(Error::plain("ERR_WORKER_INVALID_EXEC_ARGV",
                             "Initiated Worker with invalid " + (source + (": " + words))));
  };
  if (options.flags) line.values.clear();
  if (options.flags || options.variables) {
    const Result<void> taken = line.take_node_options(environment.get("NODE_OPTIONS").value_or(""));
    if (!taken) return refuse("NODE_OPTIONS env variable", taken.error().message());
    // V8's flags are the whole process's; those that the parent was given are in force already.
    const std::string inherited = Environment::of_process()->get("NODE_OPTIONS").value_or("");
    for (const std::string& word : std::exchange(line.unknown, {})) {
      if (inherited.contains(word)) continue;
      return refuse("NODE_OPTIONS env variable", word + " is not allowed in NODE_OPTIONS");
    }
  }
  if (!options.flags) return line;
  line.flag_words = *options.flags;
  const Result<size_t> taken = line.take_flags(line.flag_words, CommandLine::Source::kArguments);
  if (!taken) return refuse("execArgv flags", taken.error().message());
  line.flag_words.resize(*taken);
  for (const std::string& word : line.flag_words) {
    if (is_for_whole_process(word)) line.unknown.push_back(word);
  }
  if (line.unknown.empty()) return line;
  return refuse("execArgv flags", std::ranges::to<std::string>(
                                      std::views::join_with(line.unknown, std::string_view(", "))));
}

class WorkerHandle final : public js::Wrapped {
 public:
  static Result<WorkerHandle*> start(Realm& realm, uint64_t id, WorkerOptions options,
                                     js::Value greeting, const std::optional<Transfers>& transfers,
                                     js::Callback<> on_online, RunningWorker::OnExit on_exit) {
    monitor::Recorder::of(realm).note_caller("worker");
    auto shared = std::make_shared<WorkerThread>(id);
    const std::shared_ptr<Environment>& own = realm.state<RealmEnvironment>().variables;
    shared->environment =
        options.shares_variables
            ? own
            : std::make_shared<Environment>(options.variables.value_or(own->entries()));
    Result<CommandLine> line = command_line_for(realm, options, *shared->environment);
    if (!line) return fail(std::move(line.error()));
    shared->command_line = std::move(*line);
    // With less than these, V8 aborts before it can say that the heap is full.
    shared->limits.max_old_bytes = bytes_of(options.old_mb, 4);
    shared->limits.max_young_bytes = bytes_of(options.young_mb, 1);
    shared->limits.code_range_bytes = bytes_of(options.code_mb, 4);
    shared->limits.stack_bytes = bytes_of(std::max(options.stack_mb, 0.1), 0.1);
    shared->captured[0] = options.captured.first;
    shared->captured[1] = options.captured.second;
    Result<Message> message = pack(realm, greeting, transfers);
    if (!message) return fail(std::move(message.error()));
    shared->greeting = std::move(*message);

    const Lease<RunningWorker> lease = realm.resources().adopt(
        std::make_unique<RunningWorker>(realm, shared, std::move(on_online), std::move(on_exit)));
    if (const Result<void> started = realm.resources().find(lease)->start(lease); !started) {
      realm.resources().close(lease);
      return fail(Error::plain("ERR_WORKER_INIT_FAILED", "Worker initialization failure: " +
                                                             std::string(started.error().code())));
    }
    return js::make<WorkerHandle>(realm, shared, lease);
  }

  WorkerHandle(const std::shared_ptr<WorkerThread>& shared, Lease<RunningWorker> lease)
      : shared_(shared), lease_(lease) {}

  void terminate() const {
    if (const auto shared = shared_.lock()) shared->terminate();
  }

  void set_held(Realm& realm, bool held) const {
    if (RunningWorker* worker = realm.resources().find(lease_)) worker->hold().set(held);
  }

  void capture(bool is_stderr) const {
    if (const auto shared = shared_.lock()) shared->captured[is_stderr ? 1 : 0] = true;
  }

  // Milliseconds idle and active. It needs nothing of the worker, which may be stuck.
  std::pair<double, double> loop_times() const {
    const auto shared = shared_.lock();
    const auto heartbeat = shared ? shared->heartbeat() : nullptr;
    if (!heartbeat || heartbeat->started_at() == 0) return {0, 0};
    const Nanos idle = heartbeat->idle_time();
    return {to_milliseconds(idle),
            to_milliseconds(monotonic_now() - heartbeat->started_at() - idle)};
  }

  RunningWorker* running(Realm& realm) const { return realm.resources().find(lease_); }

 private:
  std::weak_ptr<WorkerThread> shared_;
  Lease<RunningWorker> lease_;
};

// Calls a function of a realm on a worker's realm, with an `(error, value)` callback.
template <auto Question, class T, class... Arguments>
struct Asking {
  static Result<void> call(Realm& realm, WorkerHandle& handle, js::Done<T> done,
                           Arguments... arguments) {
    RunningWorker* worker = handle.running(realm);
    if (worker == nullptr) return fail(RunningWorker::not_running());
    worker->ask([arguments...](Realm& own) { return Question(own, arguments...); },
                std::move(done));
    return {};
  }
};

std::vector<double> thread_usage(Realm& /*realm*/) { return resource_usage(true); }

// In megabytes: the young generation, the old one and the code range.
std::tuple<double, double, double> default_limits() {
  constexpr double kMegabyte = 1 << 20;
  v8::ResourceConstraints limits;
  limits.ConfigureDefaults(memory_quota(), 0);
  return {static_cast<double>(limits.max_young_generation_size_in_bytes()) / kMegabyte,
          static_cast<double>(limits.max_old_generation_size_in_bytes()) / kMegabyte,
          static_cast<double>(limits.code_range_size_in_bytes()) / kMegabyte};
}

// The rest is for a worker's own thread.
WorkerThread& own_thread(Realm& realm) { return *realm.state<OwnWorkerThread>().thread; }

js::Value take_greeting(Realm& realm) {
  return unpack_or_throw(realm, std::exchange(own_thread(realm).greeting, {}));
}

Result<void> leave_error(Realm& realm, js::Value description) {
  return pack(realm, description, std::nullopt).transform([&](Message message) {
    own_thread(realm).uncaught = std::move(message);
  });
}

bool is_captured(Realm& realm, bool is_stderr) {
  return own_thread(realm).captured[is_stderr ? 1 : 0];
}

constexpr js::Member kMembers[] = {
    js::function<&WorkerThread::next_id>("nextThreadId"),
    js::function<&WorkerThread::is_starting>("isStarting"),
    js::function<&default_limits>("defaultLimits"),
    js::function<&take_greeting>("takeGreeting"),
    js::function<&leave_error>("leaveError"),
    js::function<&is_captured>("isCaptured"),
    js::function<&WorkerHandle::start>("startWorker"),
    js::function<&Asking<&thread_usage, std::vector<double>>::call>("resourceUsage"),
    js::function<&Asking<&heap_statistics, Figures>::call>("heapStatistics"),
    js::function<&Asking<&take_snapshot, std::vector<Bytes>, SnapshotOptions>::call>(
        "takeSnapshot"),
    js::function<&Asking<&start_cpu_profile, uint32_t, CpuProfileOptions>::call>("startCpuProfile"),
    js::function<&Asking<&stop_cpu_profile, std::string, uint32_t>::call>("stopCpuProfile"),
    js::function<&Asking<&start_heap_profile, void, HeapProfileOptions>::call>("startHeapProfile"),
    js::function<&Asking<&stop_heap_profile, std::string>::call>("stopHeapProfile"),
    js::type<WorkerHandle>("WorkerHandle"),
    js::method<&WorkerHandle::terminate>("terminate"),
    js::method<&WorkerHandle::set_held>("setHeld"),
    js::method<&WorkerHandle::capture>("capture"),
    js::method<&WorkerHandle::loop_times>("loopTimes"),
};

}  // namespace

extern constexpr js::Module kWorkerBinding{"worker", kMembers};

}  // namespace spindle
