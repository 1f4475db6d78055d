#include "cli/process_setup.h"

#include <fcntl.h>
#include <linux/close_range.h>
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <initializer_list>

namespace spindle {
namespace {

// Otherwise the first socket would take a standard descriptor's number, and get the logs.
void open_missing_standard_descriptors() {
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(fd, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
}

// Inherited descriptors, such as an IPC channel, must not reach our own children.
void hide_inherited_descriptors() {
  if (close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC) == 0) return;
  // That flag came with Linux 5.11, and some container profiles refuse the call.
  constexpr int kUsualLimit = 1024;
  for (int fd = STDERR_FILENO + 1; fd < kUsualLimit; ++fd) fcntl(fd, F_SETFD, FD_CLOEXEC);
}

void reset_signals() {
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  for (int number = 1; number <= SIGSYS; ++number) {
    // These two are reported as EPIPE and EFBIG instead.
    signal(number, number == SIGPIPE || number == SIGXFSZ ? SIG_IGN : SIG_DFL);
  }
}

void raise_descriptor_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

// The collector frees buffers in bursts. If each burst went back to the kernel, faulting the pages
// in again would take a third of the time of a large upload.
void keep_freed_buffers() {
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
}

}  // namespace

void prepare_process() {
  open_missing_standard_descriptors();
  hide_inherited_descriptors();
  reset_signals();
  raise_descriptor_limit();
  keep_freed_buffers();
}

}  // namespace spindle
