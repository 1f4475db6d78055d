#include "io/child.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <csignal>

#include "base/thread.h"

namespace spindle::io {
namespace {

// A pipe reports its last bytes in one turn of the loop and its end in the next.
constexpr int kTurnsForLastOutput = 2;

}  // namespace

Result<void> Process::signal(int number) const {
  if (syscall(SYS_pidfd_send_signal, pidfd_.get(), number, nullptr, 0) != 0) {
    return fail_errno("kill");
  }
  return {};
}

ExitStatus Process::wait() {
  int status = 0;
  retry_interrupted([&] { return waitpid(pid_, &status, 0); });
  pidfd_.reset();
  if (WIFSIGNALED(status)) return {.signal = WTERMSIG(status)};
  return {.code = WEXITSTATUS(status)};
}

Child::Child(Loop& loop, Process process, OnExit on_exit)
    : on_exit_(std::move(on_exit)),
      hold_(loop, true),
      process_(std::move(process)),
      watch_(loop.poller(), process_.descriptor(), *this) {}

Result<std::unique_ptr<Child>> Child::watch(Loop& loop, Process process, OnExit on_exit) {
  std::unique_ptr<Child> child(new Child(loop, std::move(process), std::move(on_exit)));
  if (const Result<void> watched = child->watch_.want_readable(true); !watched) {
    std::ignore = child->process_.signal(SIGKILL);
    child->process_.wait();
    return fail(Error::system(watched.error().number(), "spawn"));
  }
  return child;
}

void Child::on_readable() {
  if (++wake_ups_ <= kTurnsForLastOutput) return;
  watch_.stop();
  on_exit_(process_.wait());
}

void Child::on_close() {
  watch_.stop();
  hold_.set(false);
  if (process_.descriptor() < 0) return;
  // The loop is going away, and the process would stay a zombie.
  auto reaper =
      Thread::start("reaper", [process = std::move(process_)]() mutable { process.wait(); });
  if (reaper) reaper->detach();
}

Result<void> end_with_creator_of(int channel, Nanos grace) {
  ucred creator{};
  socklen_t size = sizeof creator;
  if (getsockopt(channel, SOL_SOCKET, SO_PEERCRED, &creator, &size) != 0) {
    return fail_errno("getsockopt");
  }
  Fd pidfd(static_cast<int>(syscall(SYS_pidfd_open, creator.pid, 0)));
  if (!pidfd && errno != ESRCH) return fail_errno("pidfd_open");
  auto watch = [pidfd = std::move(pidfd), grace] {
    pollfd ended{.fd = pidfd.get(), .events = POLLIN, .revents = 0};
    if (pidfd) retry_interrupted([&] { return poll(&ended, 1, -1); });
    poll(nullptr, 0, static_cast<int>(grace / kMillisecond));
    kill(getpid(), SIGKILL);
  };
  return Thread::start("orphan-guard", std::move(watch)).transform([](Thread thread) {
    thread.detach();
  });
}

}  // namespace spindle::io
