#include "io/terminal.h"

#include <sys/ioctl.h>
#include <termios.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <mutex>

#include "io/descriptor.h"

namespace spindle::io {
namespace {

// The first terminal that was made raw, through a descriptor of our own.
struct Original {
  std::mutex lock;
  termios mode{};
  std::atomic<int> fd = -1;
  std::atomic<bool> is_changed = false;
};
constinit Original original;

void restore_and_die(int signal) {
  restore_terminal();
  raise(signal);
}

void restore_before_fatal_signals() {
  for (const int signal : {SIGINT, SIGTERM}) {
    struct sigaction action{};
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action.sa_handler = restore_and_die;
    action.sa_flags = SA_RESETHAND;
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace

Result<std::pair<int, int>> terminal_size(int fd) {
  winsize size{};
  if (ioctl(fd, TIOCGWINSZ, &size) != 0) return fail_errno("getWindowSize");
  return std::pair<int, int>(size.ws_col, size.ws_row);
}

Result<void> set_terminal_raw(int fd, bool raw) {
  const std::lock_guard guard(original.lock);
  if (original.fd < 0) {
    if (tcgetattr(fd, &original.mode) != 0) return fail_errno("setRawMode");
    Result<Fd> copy = duplicate(fd);
    if (!copy) return fail(std::move(copy.error()));
    original.fd = copy->release();
    std::at_quick_exit(restore_terminal);
  }
  termios mode = original.mode;
  if (raw) {
    cfmakeraw(&mode);
    mode.c_oflag = original.mode.c_oflag | ONLCR;  // A newline still returns the carriage.
    restore_before_fatal_signals();
  }
  if (retry_interrupted([&] { return tcsetattr(fd, TCSADRAIN, &mode); }) != 0) {
    return fail_errno("setRawMode");
  }
  original.is_changed = raw;
  return {};
}

void restore_terminal() {
  if (!original.is_changed.exchange(false)) return;
  // A background process that changes its terminal is stopped, unless it blocks this signal.
  sigset_t stop;
  sigemptyset(&stop);
  sigaddset(&stop, SIGTTOU);
  pthread_sigmask(SIG_BLOCK, &stop, nullptr);
  tcsetattr(original.fd, TCSANOW, &original.mode);
}

}  // namespace spindle::io
