#pragma once

#include <string>

#include "engine/convert.h"

// CPU and heap profiles of a realm, as JSON. None of these runs JavaScript, so an interrupt may
// call them.
namespace spindle {

struct CpuProfileOptions {
  double interval_ms = 0;  // Zero leaves it to V8.
  uint32_t most_samples = 0;
};

struct HeapProfileOptions {
  uint64_t interval_bytes = 0;
  int depth = 0;
  bool collects_first = false;
  bool includes_major_garbage = false;
  bool includes_minor_garbage = false;
};

template <>
inline constexpr auto js::kFields<CpuProfileOptions> =
    std::tuple{js::field("sampleInterval", &CpuProfileOptions::interval_ms),
               js::field("maxBufferSize", &CpuProfileOptions::most_samples)};

template <>
inline constexpr auto js::kFields<HeapProfileOptions> = std::tuple{
    js::field("sampleInterval", &HeapProfileOptions::interval_bytes),
    js::field("stackDepth", &HeapProfileOptions::depth),
    js::field("forceGC", &HeapProfileOptions::collects_first),
    js::field("includeObjectsCollectedByMajorGC", &HeapProfileOptions::includes_major_garbage),
    js::field("includeObjectsCollectedByMinorGC", &HeapProfileOptions::includes_minor_garbage)};

// Several may run at once, each with its id.
Result<uint32_t> start_cpu_profile(Realm& realm, CpuProfileOptions options);
std::string stop_cpu_profile(Realm& realm, uint32_t id);

Result<void> start_heap_profile(Realm& realm, HeapProfileOptions options);
Result<std::string> stop_heap_profile(Realm& realm);

}  // namespace spindle
