#include "base/thread.h"

#include <csignal>
#include <memory>

namespace spindle {
namespace {

struct Launch {
  const char* name;
  std::move_only_function<void()> body;
};

void* run_launch(void* argument) {
  const std::unique_ptr<Launch> launch(static_cast<Launch*>(argument));
  pthread_setname_np(pthread_self(), launch->name);
  launch->body();
  return nullptr;
}

// Faults, and the profiler's samples, are aimed at one thread and must reach it.
sigset_t process_directed_signals() {
  sigset_t signals;
  sigfillset(&signals);
  for (const int own : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGPROF}) {
    sigdelset(&signals, own);
  }
  return signals;
}

}  // namespace

Result<Thread> Thread::start(const char* name, std::move_only_function<void()> body,
                             size_t stack_bytes) {
  auto* launch = new Launch{.name = name, .body = std::move(body)};
  const sigset_t blocked = process_directed_signals();
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  pthread_attr_setsigmask_np(&attributes, &blocked);
  pthread_t handle{};
  const int failure = pthread_create(&handle, &attributes, run_launch, launch);
  pthread_attr_destroy(&attributes);
  if (failure != 0) {
    delete launch;
    return fail(Error::system(failure, "pthread_create"));
  }
  Thread thread;
  thread.handle_ = handle;
  return thread;
}

void Thread::join() {
  if (const auto handle = std::exchange(handle_, std::nullopt)) pthread_join(*handle, nullptr);
}

void Thread::detach() {
  if (const auto handle = std::exchange(handle_, std::nullopt)) pthread_detach(*handle);
}

}  // namespace spindle
