#pragma once

#include <pthread.h>

#include <cstddef>
#include <functional>
#include <optional>
#include <utility>

#include "base/result.h"

namespace spindle {

// A named thread that takes no process-directed signals. Destroying it joins it.
class Thread {
 public:
  static constexpr size_t kDefaultStackBytes = size_t{8} << 20;

  // `name` is at most 15 characters.
  static Result<Thread> start(const char* name, std::move_only_function<void()> body,
                              size_t stack_bytes = kDefaultStackBytes);

  Thread() = default;
  Thread(Thread&& other) noexcept : handle_(std::exchange(other.handle_, std::nullopt)) {}
  Thread& operator=(Thread&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Thread() { join(); }

  void join();
  void detach();
  std::optional<pthread_t> handle() const { return handle_; }

 private:
  std::optional<pthread_t> handle_;
};

}  // namespace spindle
