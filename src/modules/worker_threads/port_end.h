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

  struct Channel;
  explicit PortEnd(std::shared_ptr<Channel> channel);
  ~PortEnd() { leave(); }

  // Returns whether anyone else was there.
  bool post(Message message);
  void leave();
  bool shares_channel_with(const PortEnd& other) const { return channel_ == other.channel_; }

  // `on_news` is posted to `mailbox` when there is something to collect, and not again until a
  // `collect` answers it. So a thread that only polls does not pile up news that it never reads.
  void listen(std::shared_ptr<Mailbox> mailbox, std::function<void()> on_news);
  // `unread` goes back to the front of the queue.
  void stop_listening(std::span<Message> unread);
  // Replaces `batch` with the waiting messages. The two trade memory, so that a stream of messages
  // allocates none. Returns false if no more can ever come.
  bool collect(std::vector<Message>& batch, bool is_answering_news);

 private:
  static std::shared_ptr<Channel> group(const std::string& name);
  static bool deliver(Channel& channel, const PortEnd* sender, Message message);
  void announce();

  const std::shared_ptr<Channel> channel_;
  // All of these are guarded by the channel's lock.
  std::vector<Message> inbox_;
  std::shared_ptr<Mailbox> mailbox_;
  std::function<void()> on_news_;
  bool announced_ = false;
  bool has_left_ = false;
};

}  // namespace spindle
