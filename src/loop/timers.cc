#include "loop/timers.h"

namespace spindle {

std::optional<Nanos> TimerQueue::next_deadline() const {
  if (heap_.empty()) return std::nullopt;
  return heap_.front()->deadline_;
}

void TimerQueue::run_due(Nanos now) {
  const uint64_t first_newcomer = next_sequence_;
  while (!heap_.empty()) {
    Timer& timer = *heap_.front();
    if (timer.deadline_ > now || timer.sequence_ >= first_newcomer) return;
    remove(timer);
    timer.on_due_();
  }
}

void TimerQueue::insert(Timer& timer) {
  timer.sequence_ = next_sequence_++;
  heap_.push_back(&timer);
  settle(timer, heap_.size() - 1);
}

void TimerQueue::remove(Timer& timer) {
  Timer& last = *heap_.back();
  heap_.pop_back();
  if (&last != &timer) settle(last, timer.position_);
  timer.position_ = Timer::kInactive;
}

// Puts `timer` where it belongs, starting from the vacant `position`.
void TimerQueue::settle(Timer& timer, size_t position) {
  while (position > 0 && timer.fires_before(*heap_[(position - 1) / 2])) {
    place(*heap_[(position - 1) / 2], position);
    position = (position - 1) / 2;
  }
  for (size_t child = 2 * position + 1; child < heap_.size(); child = 2 * position + 1) {
    if (child + 1 < heap_.size() && heap_[child + 1]->fires_before(*heap_[child])) ++child;
    if (!heap_[child]->fires_before(timer)) break;
    place(*heap_[child], position);
    position = child;
  }
  place(timer, position);
}

void TimerQueue::place(Timer& timer, size_t position) {
  heap_[position] = &timer;
  timer.position_ = position;
}

void Timer::start_at(Nanos deadline) {
  stop();
  deadline_ = deadline;
  queue_.insert(*this);
}

void Timer::stop() {
  if (is_active()) queue_.remove(*this);
}

}  // namespace spindle
