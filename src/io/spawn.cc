// The start of a child process. Between `clone` and `execve` the child shares our memory, so all
// that it needs is prepared beforehand, and it only makes system calls.
#include <fcntl.h>
#include <sched.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <span>

#include "io/child.h"
#include "io/descriptor.h"

namespace spindle::io {
namespace {

constexpr size_t kStandardDescriptors = 3;
constexpr size_t kStackSize = size_t{32} * 1024;
constexpr int kFailedToStart = 127;
constexpr const char* kShell = "/bin/sh";

// TSan takes every clone for a fork. Under it, a program that cannot start shows only as an exit
// code.
#ifdef __SANITIZE_THREAD__
constexpr int kSharesMemory = 0;
#else
constexpr int kSharesMemory = CLONE_VM;
#endif

struct Plan {
  const Launch& launch;
  std::vector<std::string> candidates;
  std::vector<const char*> arguments;  // Begins with a spare place, for running a script.
  std::vector<const char*> environment;
  std::vector<int> sources;
  int failure = 0;  // The child's errno.
};

std::vector<const char*> as_vector(const std::vector<std::string>& strings, size_t spare) {
  std::vector<const char*> pointers(spare);
  for (const std::string& text : strings) pointers.push_back(text.c_str());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> candidates_for(const Launch& launch) {
  if (launch.file.contains('/')) return {launch.file};
  constexpr std::string_view kPrefix = "PATH=";
  std::string_view path = "/bin:/usr/bin";
  for (const std::string_view entry : launch.environment) {
    if (entry.starts_with(kPrefix)) path = entry.substr(kPrefix.size());
  }
  std::vector<std::string> candidates;
  for (size_t start = 0; start <= path.size();) {
    const size_t end = std::min(path.find(':', start), path.size());
    std::string& candidate = candidates.emplace_back(path.substr(start, end - start));
    candidate.append(end == start ? "" : "/").append(launch.file);
    start = end + 1;
  }
  return candidates;
}

bool place_descriptors(std::span<int> sources) {
  const auto count = static_cast<int>(sources.size());
  // A source must be out of the way before another takes its number.
  for (int target = 0; target < count; ++target) {
    int& source = sources[target];
    if (source >= 0 && source < target && (source = fcntl(source, F_DUPFD_CLOEXEC, count)) < 0) {
      return false;
    }
  }
  for (int target = 0; target < count; ++target) {
    const int source = sources[target];
    if (source < 0) continue;
    if ((source == target ? fcntl(target, F_SETFD, 0) : dup2(source, target)) < 0) return false;
  }
  return true;
}

// The C library's own functions would try to change the identity of all of our threads.
bool assume_identity(const Launch& launch) {
  if (launch.user || launch.group) syscall(SYS_setgroups, 0, nullptr);  // Only root may.
  return (!launch.group || syscall(SYS_setgid, *launch.group) == 0) &&
         (!launch.user || syscall(SYS_setuid, *launch.user) == 0);
}

void reset_signals() {
  const struct sigaction by_default{};
  for (int number = 1; number < NSIG; ++number) sigaction(number, &by_default, nullptr);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

// Tries each candidate as `execvp` does, and returns the errno if none can be run.
int execute(Plan& plan) {
  const auto run = [&](const char* file, size_t first) {
    execve(file, const_cast<char**>(&plan.arguments[first]),
           const_cast<char**>(plan.environment.data()));
  };
  bool was_denied = false;
  for (const std::string& candidate : plan.candidates) {
    run(candidate.c_str(), 1);
    if (errno == ENOEXEC) {
      plan.arguments[0] = kShell;
      plan.arguments[1] = candidate.c_str();
      run(kShell, 0);
      break;
    }
    was_denied = was_denied || errno == EACCES;
    if (errno != EACCES && errno != ENOENT && errno != ENOTDIR) return errno;
  }
  return was_denied ? EACCES : errno;
}

int become_program(void* context) {
  Plan& plan = *static_cast<Plan*>(context);
  const Launch& launch = plan.launch;
  if (launch.is_detached) setsid();
  if (place_descriptors(plan.sources) &&
      (!launch.directory || chdir(launch.directory->c_str()) == 0) && assume_identity(launch)) {
    reset_signals();
    plan.failure = execute(plan);
  } else {
    plan.failure = errno;
  }
  _exit(kFailedToStart);
}

// A program expects its standard descriptors to block. Our own calls on a connected socket say
// that they must not, so its flag can go.
void make_blocking_if_connected(int fd) {
  if (socket_option(fd, SOL_SOCKET, SO_ACCEPTCONN) != 0) return;
  fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) & ~O_NONBLOCK);
}

// Fills in `plan.sources`, and returns those of them that were opened for the child alone.
Result<std::vector<Fd>> open_sources(Plan& plan, std::vector<Fd>& pipes) {
  plan.sources = plan.launch.stdio;
  plan.sources.resize(std::max(plan.sources.size(), kStandardDescriptors), Launch::kNothing);
  pipes.resize(plan.sources.size());
  std::vector<Fd> opened;
  for (size_t index = 0; index < plan.sources.size(); ++index) {
    int& source = plan.sources[index];
    if (source == Launch::kPipe) {
      std::array<int, 2> ends{};
      if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        return fail_errno("spawn");
      }
      pipes[index].reset(ends[0]);
      source = opened.emplace_back(ends[1]).get();
    } else if (index < kStandardDescriptors && source < 0) {
      source = opened.emplace_back(open("/dev/null", O_RDWR | O_CLOEXEC)).get();
      if (source < 0) return fail_errno("spawn");
    } else if (index < kStandardDescriptors && source > STDERR_FILENO) {
      make_blocking_if_connected(source);
    }
  }
  return opened;
}

}  // namespace

Result<Process> Process::spawn(const Launch& launch, std::vector<Fd>& pipes) {
  Plan plan{.launch = launch,
            .candidates = candidates_for(launch),
            .arguments = as_vector(launch.arguments, 1),
            .environment = as_vector(launch.environment, 0),
            .sources = {}};
  plan.arguments.push_back(nullptr);  // With no arguments at all, a script's name needs the room.
  const Result<std::vector<Fd>> opened = open_sources(plan, pipes);
  if (!opened) {
    pipes.clear();
    return fail(opened.error());
  }

  // None of our signal handlers may run in the child, on our memory.
  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  const auto stack = std::make_unique_for_overwrite<char[]>(kStackSize);
  int pidfd = -1;
  const pid_t pid = clone(become_program, stack.get() + kStackSize,
                          kSharesMemory | CLONE_VFORK | CLONE_PIDFD | SIGCHLD, &plan, &pidfd);
  const int failure = pid < 0 ? errno : plan.failure;
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);

  Process process(pid, Fd(pidfd));
  if (failure == 0) return process;
  if (pid > 0) process.wait();
  return fail(Error::system(failure, "spawn"));
}

}  // namespace spindle::io
