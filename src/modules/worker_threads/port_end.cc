#include "modules/worker_threads/port_end.h"

#include <map>
#include <mutex>

#include "loop/posting_lock.h"

namespace spindle {

struct alignas(64) PortEnd::Inbox {
  // Takes `message` unless the inbox's owner has left.
  bool put(Message& message) {
    const std::scoped_lock guard(lock);
    if (is_abandoned) return false;
    messages.push_back(std::move(message));
    announce();
    return true;
  }

  void announce() {
    if (mailbox && !std::exchange(is_announced, true))
      lock.post(mailbox, [news = on_news] { (*news)(); });
  }

  PostingLock lock;
  bool is_announced = false;
  bool is_abandoned = false;
  bool has_lost_peer = false;
  std::vector<Message> messages;
  std::shared_ptr<Mailbox> mailbox;
  std::shared_ptr<const std::function<void()>> on_news;
};

struct PortEnd::Group {
  static std::shared_ptr<Group> named(const std::string& name) {
    static std::mutex mutex;
    static auto& groups = *new std::map<std::string, std::weak_ptr<Group>>;
    static size_t sweep_at = 0;
    const std::scoped_lock guard(mutex);
    if (groups.size() > sweep_at) {
      std::erase_if(groups, [](const auto& entry) { return entry.second.expired(); });
      sweep_at = 2 * groups.size();
    }
    std::shared_ptr<Group> group = groups[name].lock();
    if (!group) groups[name] = group = std::make_shared<Group>();
    return group;
  }

  bool deliver(const Inbox* sender, const Message& message) {
    const std::scoped_lock guard(lock);
    bool has_receiver = false;
    for (Inbox* member : members) {
      if (member == sender) continue;
      Message copy = message;
      has_receiver |= member->put(copy);
    }
    return has_receiver;
  }

  std::mutex lock;
  std::vector<Inbox*> members;
};

PortEnd::Pair PortEnd::make_pair() {
  const auto first = std::make_shared<Inbox>();
  const auto second = std::make_shared<Inbox>();
  return {std::make_shared<PortEnd>(first, second, nullptr),
          std::make_shared<PortEnd>(second, first, nullptr)};
}

std::shared_ptr<PortEnd> PortEnd::join(const std::string& name) {
  auto end = std::make_shared<PortEnd>(std::make_shared<Inbox>(), nullptr, Group::named(name));
  const std::scoped_lock guard(end->group_->lock);
  end->group_->members.push_back(end->own_.get());
  return end;
}

void PortEnd::post_to(const std::string& name, Message message) {
  Group::named(name)->deliver(nullptr, message);
}

// An undelivered message is freed after the locks are released, as a parameter is.
bool PortEnd::post(Message message) {
  if (has_left_) return false;
  return peer_ ? peer_->put(message) : group_->deliver(own_.get(), message);
}

void PortEnd::leave() {
  if (std::exchange(has_left_, true)) return;
  std::vector<Message> dropped;  // Freed outside the locks: it may hold the other end.
  {
    const std::scoped_lock guard(own_->lock);
    own_->is_abandoned = true;
    own_->mailbox.reset();
    dropped.swap(own_->messages);
  }
  if (peer_) {
    const std::scoped_lock guard(peer_->lock);
    peer_->has_lost_peer = true;
    peer_->announce();
  } else {
    const std::scoped_lock guard(group_->lock);
    std::erase(group_->members, own_.get());
  }
}

void PortEnd::listen(std::shared_ptr<Mailbox> mailbox, std::function<void()> on_news) {
  const std::scoped_lock guard(own_->lock);
  own_->mailbox = std::move(mailbox);
  own_->on_news = std::make_shared<std::function<void()>>(std::move(on_news));
  own_->is_announced = false;
  if (!own_->messages.empty() || own_->has_lost_peer) own_->announce();
}

void PortEnd::stop_listening(std::span<Message> unread) {
  const std::scoped_lock guard(own_->lock);
  own_->mailbox.reset();
  own_->messages.insert(own_->messages.begin(), std::move_iterator(unread.begin()),
                        std::move_iterator(unread.end()));
}

bool PortEnd::collect(std::vector<Message>& batch, bool is_answering_news) {
  constexpr size_t kMostSpareRoom = 4096;
  batch.clear();
  if (batch.capacity() > kMostSpareRoom) batch.shrink_to_fit();
  const std::scoped_lock guard(own_->lock);
  batch.swap(own_->messages);
  if (is_answering_news) own_->is_announced = false;
  return !own_->has_lost_peer;
}

}  // namespace spindle
