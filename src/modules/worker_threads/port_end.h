#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "engine/message.h"
#include "loop/mailbox.h"

namespace spindle {

// One member of a channel: the part of a port that moves between threads. What one member posts,
// all the others receive, in order. Any thread may hold it; one loop at a time listens to it.
class PortEnd : Pinned {
 public:
  using Pair = std::pair<std::shared_ptr<PortEnd>, std::shared_ptr<PortEnd>>;

  // When either of a pair leaves, the other is closed once it has read what was posted.
  static Pair make_pair();
  // A member of the process-wide group with this name.
  static std::shared_ptr<PortEnd> join(const std::string& name);

  // Posts to the members of a group, without being one.
  static void post_to(const std::string& name, Message message);

  struct Inbox;
  struct Group;
  PortEnd(std::shared_ptr<Inbox> own, std::shared_ptr<Inbox> peer, std::shared_ptr<Group> group)
      : own_(std::move(own)), peer_(std::move(peer)), group_(std::move(group)) {}
  ~PortEnd() { leave(); }

  // Returns whether anyone else was there.
  bool post(Message message);
  void leave();
  bool shares_channel_with(const PortEnd& other) const {
    return own_ == other.own_ || peer_ == other.own_;
  }

  // `on_news` is posted to `mailbox` when there is something to collect, and not again until a
  // `collect` answers it. So a thread that only polls does not pile up news that it never reads.
  void listen(std::shared_ptr<Mailbox> mailbox, std::function<void()> on_news);
  // `unread` goes back to the front of the queue.
  void stop_listening(std::span<Message> unread);
  // Replaces `batch` with the waiting messages. The two trade memory, so that a stream of messages
  // allocates none. Returns false if no more can ever come.
  bool collect(std::vector<Message>& batch, bool is_answering_news);

 private:
  // Each direction of a pair has a lock of its own, so that the two do not hold each other up.
  const std::shared_ptr<Inbox> own_;
  const std::shared_ptr<Inbox> peer_;   // Of a pair.
  const std::shared_ptr<Group> group_;  // Otherwise.
  bool has_left_ = false;
};

}  // namespace spindle
