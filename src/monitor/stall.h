#pragma once

#include <span>

#include "base/clock.h"
#include "loop/heartbeat.h"
#include "monitor/sample.h"

namespace spindle::monitor {

// One time that a loop was held for too long.
struct Stall {
  enum class Kind : uint8_t {
    kJavaScript,
    kRegex,
    kJson,
    kSyncCall,
    kStarvation,
    kBuiltIn,  // Inside V8 or an addon, at a line that is not known.
    kCollection,
    kNotScheduled,
  };
  static constexpr std::array kKindNames{
      "javascript",         "regex",        "json", "sync-call", "microtask-starvation", "built-in",
      "garbage-collection", "not-scheduled"};

  // Fills in the kind, the place and the request from samples of it.
  void explain(std::span<const Sample> samples);
  const char* kind_name() const { return kKindNames[static_cast<size_t>(kind)]; }
  // Null where no line is to blame, or none is known.
  const Frame* culprit() const { return kind < Kind::kBuiltIn ? culprit_in(stack) : nullptr; }
  // Stalls with the same key are repeats of one another.
  std::string key() const { return culprit() != nullptr ? culprit()->site() : kind_name(); }
  std::string to_json(std::string_view event) const;

  Kind kind = Kind::kBuiltIn;
  std::string call;  // Such as "readFileSync" or "JSON.parse".
  Stack stack;
  std::string method;
  std::string path;
  std::string thread;
  Phase phase = Phase::kOutside;
  Nanos began_at = 0;  // On the wall clock.
  Nanos length = 0;
  uint64_t count = 0;  // Of stalls with this key, up to this one.
};

}  // namespace spindle::monitor
