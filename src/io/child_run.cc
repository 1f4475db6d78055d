#include "io/child_run.h"

#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <algorithm>
#include <climits>

namespace spindle::io {
namespace {

constexpr size_t kReadSize = size_t{64} * 1024;
constexpr int kCancelCheckMs = 50;

// Filling large output costs little but page faults, so it asks for huge pages.
bool grow(Bytes& bytes, size_t size) {
  constexpr size_t kHugePage = size_t{2} << 20;
  if (!bytes.resize(size)) return false;
  if (size < kHugePage) return true;
  const size_t offset = reinterpret_cast<uintptr_t>(bytes.data()) % getpagesize();
  madvise(bytes.data() - offset, size + offset, MADV_HUGEPAGE);
  return true;
}

class Run {
 public:
  Run(Process process, std::vector<Fd> pipes, ByteView input, const RunLimits& limits)
      : process_(std::move(process)),
        pipes_(std::move(pipes)),
        filled_(pipes_.size()),
        input_(input),
        limits_(limits),
        deadline_(limits.timeout > 0 ? monotonic_now() + limits.timeout : 0) {
    outcome_.pid = process_.pid();
    outcome_.outputs.resize(pipes_.size());
    for (size_t index = 1; index < pipes_.size(); ++index) {
      if (pipes_[index]) outcome_.outputs[index].emplace();
    }
    if (input_.empty()) pipes_[0].reset();
  }

  RunOutcome finish() && {
    while (process_.descriptor() >= 0 || std::ranges::any_of(pipes_, &Fd::operator bool)) turn();
    for (size_t index = 0; index < pipes_.size(); ++index) {
      if (auto& output = outcome_.outputs[index]) std::ignore = output->resize(filled_[index]);
    }
    return std::move(outcome_);
  }

 private:
  void turn() {
    std::vector<pollfd> waited;
    waited.reserve(pipes_.size() + 1);
    for (const Fd& pipe : pipes_) waited.push_back({pipe.get(), POLLIN, 0});
    waited[0].events = POLLOUT;
    waited.push_back({process_.descriptor(), POLLIN, 0});
    poll(waited.data(), waited.size(), patience_ms());

    if (waited.back().revents != 0) outcome_.status = process_.wait();
    if (waited[0].revents != 0) feed();
    for (size_t index = 1; index < pipes_.size(); ++index) {
      if (waited[index].revents != 0 && pipes_[index]) collect(index);
    }
    if (deadline_ != 0 && monotonic_now() >= deadline_) stop(ETIMEDOUT, limits_.kill_signal);
    if (limits_.is_cancelled && limits_.is_cancelled()) stop(ECANCELED, SIGKILL);
  }

  int patience_ms() const {
    const Nanos longest = limits_.is_cancelled ? kCancelCheckMs : INT_MAX;
    if (deadline_ == 0) return static_cast<int>(longest);
    const Nanos left = (deadline_ - monotonic_now() + kMillisecond - 1) / kMillisecond;
    return static_cast<int>(std::clamp<Nanos>(left, 0, longest));
  }

  void feed() {
    const ssize_t size =
        send(pipes_[0].get(), input_.data(), input_.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (size < 0) return settle_failure(0);
    input_ = input_.subspan(size);
    if (input_.empty()) pipes_[0].reset();
  }

  void collect(size_t index) {
    std::optional<Bytes>& output = outcome_.outputs[index];
    size_t& filled = filled_[index];
    if (!output ||
        (output->size() - filled < kReadSize && !grow(*output, 2 * filled + kReadSize))) {
      return stop(ENOMEM, limits_.kill_signal);
    }
    const size_t room =
        std::min(output->size() - filled, std::max(limits_.max_output - total_, kReadSize));
    const ssize_t size = recv(pipes_[index].get(), output->data() + filled, room, MSG_DONTWAIT);
    if (size < 0) return settle_failure(index);
    if (size == 0) pipes_[index].reset();
    filled += size;
    total_ += size;
    if (total_ > limits_.max_output) stop(ENOBUFS, limits_.kill_signal);
  }

  void settle_failure(size_t index) {
    if (errno == EAGAIN || errno == EINTR) return;
    if (outcome_.error_number == 0) outcome_.error_number = errno;
    pipes_[index].reset();
  }

  // The pipes are closed too, since the child's own children may hold them open.
  void stop(int error_number, int signal) {
    if (outcome_.error_number == 0) outcome_.error_number = error_number;
    deadline_ = 0;
    if (!process_.signal(signal)) std::ignore = process_.signal(SIGKILL);
    for (Fd& pipe : pipes_) pipe.reset();
  }

  Process process_;
  std::vector<Fd> pipes_;
  std::vector<size_t> filled_;
  size_t total_ = 0;
  ByteView input_;
  const RunLimits& limits_;
  Nanos deadline_;
  RunOutcome outcome_;
};

}  // namespace

Result<RunOutcome> run_to_end(const Launch& launch, ByteView input, const RunLimits& limits) {
  std::vector<Fd> pipes;
  return Process::spawn(launch, pipes).transform([&](Process process) {
    return Run(std::move(process), std::move(pipes), input, limits).finish();
  });
}

}  // namespace spindle::io
