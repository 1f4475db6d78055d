#pragma once

#include <algorithm>
#include <array>
#include <atomic>

#include "base/clock.h"

namespace spindle {

// A number that one thread changes, without the cost of a locked instruction, and any may read.
template <class T>
class Published {
 public:
  T get() const { return value_.load(std::memory_order_relaxed); }
  void set(T value) { value_.store(value, std::memory_order_relaxed); }
  void add(T amount) { set(get() + amount); }

 private:
  std::atomic<T> value_{};
};

// Counts durations in fixed buckets. One thread records; any may read.
class DurationHistogram {
 public:
  static constexpr std::array<Nanos, 14> kBounds{kMillisecond,       5 * kMillisecond / 2,
                                                 5 * kMillisecond,   10 * kMillisecond,
                                                 25 * kMillisecond,  50 * kMillisecond,
                                                 100 * kMillisecond, 250 * kMillisecond,
                                                 500 * kMillisecond, kSecond,
                                                 5 * kSecond / 2,    5 * kSecond,
                                                 10 * kSecond,       30 * kSecond};

  // The bucket after the last bound holds all that is longer.
  struct Bucket {
    Published<int64_t> count;
    Published<Nanos> total;
  };

  void record(Nanos duration) {
    size_t index = 0;
    while (index < kBounds.size() && duration > kBounds[index]) ++index;
    buckets[index].count.add(1);
    buckets[index].total.add(duration);
    squared_seconds.add(to_seconds(duration) * to_seconds(duration));
  }

  std::array<Bucket, kBounds.size() + 1> buckets;
  Published<double> squared_seconds;
};

}  // namespace spindle
