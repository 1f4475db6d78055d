#pragma once

#include "base/pinned.h"

namespace spindle {

class Realm;

// Marks native work that holds the loop for as long as a disk, a child or a computation takes, so
// that a stall can be traced to its caller. `js::blocking` makes one around a whole call.
class BlockingCall : Pinned {
 public:
  // A realm has at most one, which is told of the outermost calls only.
  class Observer {
   public:
    // `site` tells one native function from another. Returns false, having thrown, to refuse.
    virtual bool on_blocking_begin(const void* site) = 0;
    virtual void on_blocking_end() = 0;

   protected:
    ~Observer() = default;
  };
  static void observe(Realm& realm, Observer* observer);

  explicit BlockingCall(Realm& realm);
  ~BlockingCall();

  // If so an exception is pending, and the work must not be done.
  bool is_refused() const { return is_refused_; }

 private:
  struct State;
  State& state_;
  bool is_refused_ = false;
};

}  // namespace spindle
