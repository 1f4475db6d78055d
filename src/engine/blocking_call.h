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
    virtual void on_blocking_begin() = 0;
    virtual void on_blocking_end() = 0;

   protected:
    ~Observer() = default;
  };
  static void observe(Realm& realm, Observer* observer);

  explicit BlockingCall(Realm& realm);
  ~BlockingCall();

 private:
  struct State;
  State& state_;
};

}  // namespace spindle
