#pragma once

#include <atomic>
#include <list>

#include "base/thread.h"
#include "io/address.h"
#include "loop/loop.h"

namespace spindle::doctor {

// Sends GET requests to one URL from a thread of its own, until it is destroyed. The rate is
// bounded, since any server is saturated by a client that never pauses.
class Load : Pinned {
 public:
  static Result<std::unique_ptr<Load>> start(const std::string& url, size_t connections,
                                             double rate);
  ~Load();

  uint64_t answered() const { return answered_; }
  // Answers with a status from 400 up.
  uint64_t refused() const { return refused_; }

 private:
  class Client;
  Load();

  std::vector<io::Address> addresses_;
  std::string request_;
  Nanos interval_ = 0;
  Nanos next_send_at_ = 0;
  std::atomic<uint64_t> answered_ = 0;
  std::atomic<uint64_t> refused_ = 0;
  std::unique_ptr<Loop> loop_;
  Thread thread_;
};

}  // namespace spindle::doctor
