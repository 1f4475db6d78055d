#include "loop/poller.h"

#include <algorithm>

namespace spindle {
namespace {

// An event names its watch by descriptor and serial number, so a stale one names nothing.
constexpr unsigned kSerialShift = 32;
constexpr uint64_t kDoorbellToken = ~uint64_t{0};

}  // namespace

Result<Fd> Poller::open_epoll(int doorbell) {
  Fd epoll(epoll_create1(EPOLL_CLOEXEC));
  if (!epoll) return fail_errno("epoll_create1");
  epoll_event event{.events = EPOLLIN | EPOLLET, .data = {.u64 = kDoorbellToken}};
  if (epoll_ctl(epoll.get(), EPOLL_CTL_ADD, doorbell, &event) != 0) return fail_errno("epoll_ctl");
  return epoll;
}

bool Poller::wait(int timeout_ms) {
  ready_ = std::max(0, epoll_wait(epoll_.get(), events_.data(), kBatch, timeout_ms));
  return ready_ > 0;
}

Watch* Poller::current_watch(uint64_t token) const {
  const auto fd = static_cast<uint32_t>(token);
  Watch* watch = fd < by_descriptor_.size() ? by_descriptor_[fd] : nullptr;
  return watch != nullptr && watch->serial_ == token >> kSerialShift ? watch : nullptr;
}

void Poller::dispatch() {
  const int count = std::exchange(ready_, 0);
  for (int index = 0; index < count; ++index) {
    const uint64_t token = events_[index].data.u64;
    uint32_t events = events_[index].events;
    if ((events & (EPOLLERR | EPOLLHUP)) != 0) events |= EPOLLIN | EPOLLOUT;

    Watch* watch = current_watch(token);
    if (watch != nullptr && (events & watch->events_ & EPOLLIN) != 0) watch->watcher_.on_readable();
    if ((events & EPOLLOUT) == 0) continue;
    watch = current_watch(token);
    if (watch != nullptr && watch->wants_writable()) watch->watcher_.on_writable();
  }
}

Result<void> Watch::want(bool readable, bool writable) {
  const uint32_t events = (readable ? EPOLLIN : 0U) | (writable ? EPOLLOUT : 0U);
  if (events == events_) return {};
  if (events == 0) {
    stop();  // Left in the set, it would report a hang-up on every turn.
    return {};
  }
  const bool joining = events_ == 0;
  if (joining) serial_ = ++poller_.last_serial_;
  const uint64_t token = uint64_t{serial_} << kSerialShift | static_cast<uint32_t>(fd_);
  epoll_event event{.events = events, .data = {.u64 = token}};
  if (epoll_ctl(poller_.epoll_.get(), joining ? EPOLL_CTL_ADD : EPOLL_CTL_MOD, fd_, &event) != 0) {
    return fail_errno("epoll_ctl");
  }
  if (joining) {
    auto& table = poller_.by_descriptor_;
    table.resize(std::max<size_t>(table.size(), fd_ + 1));
    table[fd_] = this;
    ++poller_.watched_;
  }
  events_ = events;
  return {};
}

void Watch::stop() {
  if (std::exchange(events_, 0) == 0) return;
  --poller_.watched_;
  // A script may have closed the descriptor under us, and its number may be another watch's now.
  if (poller_.by_descriptor_[fd_] != this) return;
  poller_.by_descriptor_[fd_] = nullptr;
  epoll_ctl(poller_.epoll_.get(), EPOLL_CTL_DEL, fd_, nullptr);
}

}  // namespace spindle
