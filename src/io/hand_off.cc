#include "io/hand_off.h"

#include "io/descriptor.h"

namespace spindle::io {

HandOffTable::Ticket::Ticket(HandOffTable& table, int fd, std::string listener,
                             std::function<void()> on_taken)
    : table_(table),
      fd_(fd),
      listener_(std::move(listener)),
      on_taken_(std::move(on_taken)),
      list_(&table.open_) {
  const std::scoped_lock guard(table_.mutex_);
  place_ = list_->insert(list_->end(), this);
}

HandOffTable::Ticket::~Ticket() {
  const std::scoped_lock guard(table_.mutex_);
  list_->erase(place_);
}

std::vector<HandOffTable::Connection> HandOffTable::take(size_t most) {
  std::vector<Connection> connections;
  const std::scoped_lock guard(mutex_);
  for (; !arrivals_.empty() && connections.size() < most; arrivals_.pop_front()) {
    connections.push_back(std::move(arrivals_.front()));
  }
  for (auto next = open_.begin(); next != open_.end() && connections.size() < most;) {
    Ticket& ticket = **next++;
    auto offered = Ticket::State::kOffered;
    if (ticket.state_.load(std::memory_order_relaxed) != offered) continue;
    // The copy comes first: once taken, a connection cannot be given back.
    Result<Fd> copy = duplicate(ticket.fd_);
    if (!copy) break;
    if (!ticket.state_.compare_exchange_strong(offered, Ticket::State::kTaken)) continue;
    ticket.list_ = &taken_;
    taken_.splice(taken_.end(), open_, ticket.place_);
    connections.push_back({ticket.listener_, std::move(*copy)});
  }
  return connections;
}

void HandOffTable::put(Connection arrival) {
  const std::scoped_lock guard(mutex_);
  arrivals_.push_back(std::move(arrival));
}

size_t HandOffTable::size() const {
  const std::scoped_lock guard(mutex_);
  return open_.size() + arrivals_.size();
}

std::optional<HandOffTable::Connection> HandOffTable::collect() {
  const std::scoped_lock guard(mutex_);
  if (arrivals_.empty()) return std::nullopt;
  Connection first = std::move(arrivals_.front());
  arrivals_.pop_front();
  return first;
}

void HandOffTable::tell_taken() {
  for (std::unique_lock lock(mutex_); !taken_.empty(); lock.lock()) {
    Ticket& ticket = *taken_.front();
    ticket.list_ = &told_;
    told_.splice(told_.end(), taken_, ticket.place_);
    const std::function<void()> on_taken = ticket.on_taken_;
    lock.unlock();
    on_taken();
  }
}

}  // namespace spindle::io
