#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "base/clock.h"
#include "base/pinned.h"

namespace spindle {

enum class Lane : uint8_t { kFiles, kLookups, kCompute, kEngine };
constexpr std::array kLaneNames{"files", "lookups", "compute", "engine"};

// What a job does, which decides its lane. Kinds that share a lane share it fairly.
enum class Work : uint8_t {
  kFile,
  kLookup,
  kCompression,
  kKeyDerivation,
  kKeyGeneration,
  kCrypto,
  kAddon,
  kEngine,
};

constexpr Lane lane_of(Work kind) {
  switch (kind) {
    case Work::kFile:
      return Lane::kFiles;
    case Work::kLookup:
      return Lane::kLookups;
    case Work::kEngine:
      return Lane::kEngine;
    default:
      return Lane::kCompute;
  }
}

// Runs on the thread pool. It owns all that it touches, and holds no V8 handle.
class Job : Pinned {
 public:
  virtual ~Job() = default;
  virtual void work() = 0;
  // Is handed its own ownership once the pool counts the thread as free again.
  virtual void finish(std::unique_ptr<Job> /*self*/) {}

 private:
  friend class PoolLane;
  Nanos queued_at_ = 0;
};

}  // namespace spindle
