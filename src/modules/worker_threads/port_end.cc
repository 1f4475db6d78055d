#include "modules/worker_threads/port_end.h"

#include <map>
#include <mutex>

namespace spindle {

struct PortEnd::Channel {
  SpinLock lock;
  std::vector<PortEnd*> members;
  bool is_pair = false;
  bool is_broken = false;
};

PortEnd::PortEnd(std::shared_ptr<Channel> channel) : channel_(std::move(channel)) {
  const std::scoped_lock guard(channel_->lock);
  channel_->members.push_back(this);
}

PortEnd::Pair PortEnd::make_pair() {
  const auto channel = std::make_shared<Channel>();
  channel->is_pair = true;
  return {std::make_shared<PortEnd>(channel), std::make_shared<PortEnd>(channel)};
}

std::shared_ptr<PortEnd> PortEnd::join(const std::string& name) {
  return std::make_shared<PortEnd>(group(name));
}

void PortEnd::post_to(const std::string& name, Message message) {
  deliver(*group(name), nullptr, std::move(message));
}

std::shared_ptr<PortEnd::Channel> PortEnd::group(const std::string& name) {
  static std::mutex mutex;
  static auto& groups = *new std::map<std::string, std::weak_ptr<Channel>>;
  static size_t sweep_at = 0;
  const std::scoped_lock guard(mutex);
  if (groups.size() > sweep_at) {
    std::erase_if(groups, [](const auto& entry) { return entry.second.expired(); });
    sweep_at = 2 * groups.size();
  }
  std::shared_ptr<Channel> channel = groups[name].lock();
  if (!channel) groups[name] = channel = std::make_shared<Channel>();
  return channel;
}

bool PortEnd::post(Message message) { return deliver(*channel_, this, std::move(message)); }

// An undelivered message is freed after the lock is released, as a parameter is.
bool PortEnd::deliver(Channel& channel, const PortEnd* sender, Message message) {
  const std::scoped_lock guard(channel.lock);
  if (sender != nullptr && sender->has_left_) return false;
  const size_t receivers = channel.members.size() - (sender != nullptr ? 1 : 0);
  size_t left = receivers;
  for (PortEnd* member : channel.members) {
    if (member == sender) continue;
    // NOLINTNEXTLINE(bugprone-use-after-move): only the last one gets the original.
    member->inbox_.push_back(--left == 0 ? std::move(message) : Message(message));
    member->announce();
  }
  return receivers > 0;
}

void PortEnd::leave() {
  std::vector<Message> dropped;  // Freed outside the lock: it may hold the other end.
  const std::scoped_lock guard(channel_->lock);
  if (std::exchange(has_left_, true)) return;
  std::erase(channel_->members, this);
  dropped.swap(inbox_);
  if (!channel_->is_pair) return;
  channel_->is_broken = true;
  for (PortEnd* member : channel_->members) member->announce();
}

void PortEnd::announce() {
  if (mailbox_ && !std::exchange(announced_, true)) mailbox_->post(on_news_);
}

void PortEnd::listen(std::shared_ptr<Mailbox> mailbox, std::function<void()> on_news) {
  const std::scoped_lock guard(channel_->lock);
  mailbox_ = std::move(mailbox);
  on_news_ = std::move(on_news);
  announced_ = false;
  if (!inbox_.empty() || channel_->is_broken) announce();
}

void PortEnd::stop_listening(std::span<Message> unread) {
  const std::scoped_lock guard(channel_->lock);
  mailbox_.reset();
  inbox_.insert(inbox_.begin(), std::move_iterator(unread.begin()),
                std::move_iterator(unread.end()));
}

bool PortEnd::collect(std::vector<Message>& batch, bool is_answering_news) {
  constexpr size_t kMostSpareRoom = 4096;
  batch.clear();
  if (batch.capacity() > kMostSpareRoom) batch.shrink_to_fit();
  const std::scoped_lock guard(channel_->lock);
  batch.swap(inbox_);
  if (is_answering_news) announced_ = false;
  return !channel_->is_broken;
}

}  // namespace spindle
