#pragma once

#include "engine/realm.h"

namespace spindle {

// The collector sees only a wrapper's few bytes, and so is in no hurry to free what OpenSSL holds
// behind it. This starts an incremental collection for each 32 MB of such objects that are made.
inline void note_native_memory(Realm& realm, size_t estimate) {
  struct Tally {
    size_t bytes = 0;
  };
  constexpr size_t kBetweenCollections = size_t{32} << 20U;
  size_t& bytes = realm.state<Tally>().bytes;
  bytes += estimate;
  if (bytes < kBetweenCollections) return;
  bytes = 0;
  realm.isolate()->MemoryPressureNotification(v8::MemoryPressureLevel::kModerate);
  realm.isolate()->MemoryPressureNotification(v8::MemoryPressureLevel::kNone);
}

}  // namespace spindle
