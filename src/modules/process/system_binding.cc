// The rest of `process`: resource figures, signals, and calls that change the process.
#include <fcntl.h>
#include <sys/stat.h>
#include <v8-statistics.h>

#include <cstring>

#include "base/cgroup.h"
#include "base/process_memory.h"
#include "base/whole_file.h"
#include "engine/binding.h"
#include "engine/buffer_allocator.h"
#include "loop/signals.h"
#include "modules/process/flags.h"
#include "modules/process/resource_usage.h"

namespace spindle {
namespace {

constexpr Export kOnSignal{"#process/signals", "onSignal"};

uint64_t resident_bytes() { return process_memory().resident; }

// The heap's size and use, memory outside it, and the part of that in ArrayBuffers.
std::tuple<size_t, size_t, size_t, size_t> heap_usage(Realm& realm) {
  v8::HeapStatistics heap;
  realm.isolate()->GetHeapStatistics(&heap);
  // The statistics leave out what native objects have declared.
  const size_t declared = realm.isolate()->AdjustAmountOfExternalAllocatedMemory(0);
  return {heap.total_heap_size(), heap.used_heap_size(), std::max(heap.external_memory(), declared),
          BufferAllocator::of(realm.isolate()).bytes_in_use()};
}

double constrained_memory() {
  return Cgroup::of_this_process().memory_limit_in_bytes().value_or(0);
}

// Reading the mask by setting it would race with files being made on the pool.
mode_t file_mask(std::optional<mode_t> mask) {
  if (mask) return ::umask(*mask);
  const std::string status = read_whole_file("/proc/self/status").value_or("");
  if (const size_t at = status.find("Umask:"); at != std::string::npos) {
    return std::strtoul(&status[at + std::strlen("Umask:")], nullptr, 8);
  }
  const mode_t old = ::umask(0);
  ::umask(old);
  return old;
}

// Zero, or a negative errno.
int send_signal(int process, int number) { return ::kill(process, number) == 0 ? 0 : -errno; }

void abort_process() { std::abort(); }

Result<void> replace_process(const std::string& path, std::vector<std::string> words,
                             std::vector<std::string> variables) {
  const auto pointers = [](std::vector<std::string>& texts) {
    std::vector<char*> list;
    for (std::string& text : texts) list.push_back(text.data());
    list.push_back(nullptr);
    return list;
  };
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) fcntl(fd, F_SETFD, 0);
  execve(path.c_str(), pointers(words).data(), pointers(variables).data());
  return fail(Error::file(errno, "execve", path));
}

struct SignalState {
  std::unique_ptr<Signals> signals;
};

Result<void> watch_signal(Realm& realm, int number, bool wanted) {
  std::unique_ptr<Signals>& signals = realm.state<SignalState>().signals;
  if (!signals) {
    auto opened = Signals::open(realm.loop(), [&realm](int received) {
      const v8::HandleScope handles(realm.isolate());
      js::Value argument = js::to_js(realm, received);
      realm.enter(kOnSignal, {&argument, 1});
    });
    if (!opened) return fail(std::move(opened.error()));
    signals = std::move(*opened);
  }
  if (wanted) return signals->subscribe(number);
  signals->unsubscribe(number);
  return {};
}

std::vector<std::pair<std::string, int>> signal_table() {
  std::vector<std::pair<std::string, int>> table;
  for (int number = 1; number <= SIGSYS; ++number) {
    if (number == SIGIO) table.emplace_back("SIGIO", number);
    table.emplace_back(std::string("SIG") + sigabbrev_np(number), number);
    if (number == SIGABRT) table.emplace_back("SIGIOT", number);
  }
  return table;
}

std::vector<std::string_view> active_resources(Realm& realm) {
  std::vector<std::string_view> names(realm.loop().jobs_in_flight(), "FSReqCallback");
  names.append_range(realm.resources().active_names());
  std::erase(names, "Timers");  // The script counts them singly.
  return names;
}

std::vector<std::string> environment_flags() {
  std::vector<std::string> names;
  for (const Flag& flag : known_flags()) {
    if (flag.command_line_only) continue;
    names.emplace_back(flag.name);
    if (!flag.alias.empty()) names.emplace_back(flag.alias);
    if (flag.value_name.empty()) names.push_back(opposite_of(flag.name));
  }
  return names;
}

constexpr js::Member kMembers[] = {
    js::function<&resource_usage>("resourceUsage"),
    js::function<&resident_bytes>("residentBytes"),
    js::function<&heap_usage>("heapUsage"),
    js::function<&constrained_memory>("constrainedMemory"),
    js::function<&file_mask>("umask"),
    js::function<&send_signal>("kill"),
    js::function<&abort_process>("abort"),
    js::function<&replace_process>("execve"),
    js::function<&watch_signal>("watchSignal"),
    js::function<&signal_table>("signalTable"),
    js::function<&active_resources>("activeResources"),
    js::function<&environment_flags>("environmentFlags"),
};

}  // namespace

extern constexpr js::Module kSystemBinding{"system", kMembers};

}  // namespace spindle
