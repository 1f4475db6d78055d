#include "cli/cpu_prof.h"

#include <semaphore.h>

#include <csignal>
#include <filesystem>
#include <semaphore>

#include "base/paths.h"
#include "base/thread.h"
#include "base/whole_file.h"
#include "modules/process/diagnostic_file.h"
#include "monitor/agent.h"
#include "monitor/recorder.h"

namespace spindle {
namespace {

struct Session {
  void save() {
    if (profiler == nullptr) return;
    const v8::HandleScope handles(v8::Isolate::GetCurrent());
    const Result<void> written =
        write_whole_file(path, monitor::finish_profile(*std::exchange(profiler, nullptr), profile));
    if (!written)
      std::fprintf(stderr, "spindle: cannot write the CPU profile: %s\n",
                   written.error().message().c_str());
  }

  v8::CpuProfiler* profiler = nullptr;
  v8::ProfilerId profile = 0;
  std::string path;
  sem_t signalled{};
  std::atomic<int> signal_number = 0;
};

Session session;  // Signal and exit handlers take no argument.

// The loop may be stuck, so a thread waits for the signal and interrupts it.
void save_on_signal(const std::shared_ptr<monitor::Probe>& probe) {
  retry_interrupted([] { return sem_wait(&session.signalled); });
  const auto saved = std::make_shared<std::binary_semaphore>(0);
  probe->visit([saved](Realm& /*realm*/) {
    session.save();
    saved->release();
  });
  std::ignore = saved->try_acquire_for(std::chrono::seconds(5));
  signal(session.signal_number, SIG_DFL);
  kill(getpid(), session.signal_number);
}

}  // namespace

void start_cpu_prof(Realm& realm, const CommandLine& line) {
  const std::string folder = paths::absolute(
      line.last("--cpu-prof-dir").value_or(line.last("--diagnostic-dir").value_or(".")));
  std::error_code reported_on_saving;
  std::filesystem::create_directories(folder, reported_on_saving);
  session.path = paths::resolve(
      folder,
      line.last("--cpu-prof-name").value_or(diagnostic_file_name(realm, "CPU", "cpuprofile")));

  const v8::HandleScope handles(realm.isolate());
  session.profiler = v8::CpuProfiler::New(realm.isolate());
  session.profiler->SetSamplingInterval(
      std::max(50, std::atoi(line.last("--cpu-prof-interval").value_or("1000").c_str())));
  session.profile = session.profiler->Start(v8::CpuProfilingOptions()).id;
  std::at_quick_exit([] { session.save(); });

  sem_init(&session.signalled, 0, 0);
  Result<Thread> waiter = Thread::start(
      "spindle-profile", std::bind_front(save_on_signal, monitor::Agent::of(realm).probe()));
  if (!waiter) return;
  waiter->detach();
  // A script's own listener takes the place of this handler for as long as it is there.
  for (const int number : {SIGTERM, SIGINT}) {
    signal(number, [](int received) {
      session.signal_number = received;
      sem_post(&session.signalled);
    });
  }
}

}  // namespace spindle
