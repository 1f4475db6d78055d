#include "loop/signals.h"

#include <fcntl.h>

#include <array>
#include <atomic>

namespace spindle {
namespace {

// A handler has no argument to find its pipe by.
std::atomic<int> signal_pipe = -1;

void forward_signal(int number) {
  const int saved_errno = errno;
  const auto byte = static_cast<uint8_t>(number);
  [[maybe_unused]] const ssize_t written = ::write(signal_pipe.load(), &byte, 1);
  errno = saved_errno;
}

}  // namespace

Result<std::unique_ptr<Signals>> Signals::open(Loop& loop, OnSignal on_signal) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0) return fail_errno("pipe");
  std::unique_ptr<Signals> signals(
      new Signals(loop, Fd(ends[0]), Fd(ends[1]), std::move(on_signal)));
  return signals->watch_.want_readable(true).transform([&] { return std::move(signals); });
}

Signals::Signals(Loop& loop, Fd reader, Fd writer, OnSignal on_signal)
    : on_signal_(std::move(on_signal)),
      reader_(std::move(reader)),
      writer_(std::move(writer)),
      watch_(loop.poller(), reader_.get(), *this) {
  signal_pipe = writer_.get();
}

Signals::~Signals() {
  while (!previous_.empty()) unsubscribe(previous_.begin()->first);
  signal_pipe = -1;
}

Result<void> Signals::subscribe(int number) {
  if (previous_.contains(number)) return {};
  struct sigaction action{};
  struct sigaction previous{};
  action.sa_handler = forward_signal;
  action.sa_flags = SA_RESTART;
  if (sigaction(number, &action, &previous) != 0) return fail_errno("uv_signal_start");
  previous_.emplace(number, previous);
  return {};
}

void Signals::unsubscribe(int number) {
  if (auto entry = previous_.extract(number)) sigaction(number, &entry.mapped(), nullptr);
}

void Signals::on_readable() {
  std::array<uint8_t, 64> numbers{};
  const ssize_t count = ::read(reader_.get(), numbers.data(), numbers.size());
  for (ssize_t index = 0; index < count; ++index) on_signal_(numbers[index]);
}

}  // namespace spindle
