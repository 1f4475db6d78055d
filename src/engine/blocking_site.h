#pragma once

namespace spindle {

// A realm's state: tells the native function that made the BlockingCall in progress from the
// others.
struct BlockingSite {
  const void* id = nullptr;
};

}  // namespace spindle
