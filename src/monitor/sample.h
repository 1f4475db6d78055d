#pragma once

#include <v8-forward.h>

#include <optional>

#include "monitor/frame.h"

namespace spindle {
class Realm;
}

namespace spindle::monitor {

// What a loop's thread was running at one moment.
struct Sample {
  Stack stack;
  // The call that the innermost frame was making, such as "JSON.parse" or "test", if any.
  std::string callee;
  std::string method;  // Of the HTTP request being served, if any.
  std::string path;    // Without its query.
  bool in_blocking_call = false;
  // Taken after the moment that was asked about, so perhaps in innocent code.
  bool is_late = false;
  // Whether ticks or microtasks have come and gone since the sample before.
  bool queue_advanced = false;
};

// These read the realm's own thread, and run no JavaScript: they are safe inside an interrupt.
Sample take_sample(Realm& realm);
bool is_serving_request(Realm& realm);
// Where a function is defined, if a script defines it.
std::optional<Frame> frame_of(Realm& realm, v8::Local<v8::Function> function);

}  // namespace spindle::monitor
