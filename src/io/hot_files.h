#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "base/bytes.h"
#include "base/clock.h"

namespace spindle {

// Lets a loop read small files again without a trip to the pool, and without blocking.
//
// Opening cannot be made non-blocking in general: a network or FUSE file system is asked, and a
// device may do anything. So a path qualifies only for a second after the pool has found a small
// regular file on a local file system there, and then only what the kernel has cached is used.
class HotFiles {
 public:
  // Runs on the pool. The file's device, if it qualifies.
  static std::optional<dev_t> assess(int fd, size_t size);

  void remember(const std::string& path, dev_t device, Nanos now);
  bool knows(const std::string& path, Nanos now) const;
  // Nothing if the pool must do it.
  std::optional<Bytes> try_read(const std::string& path, Nanos now);

 private:
  struct Entry {
    dev_t device = 0;
    Nanos expiry = 0;
    bool has_failed = false;  // It is then left to the pool until it expires.
  };

  std::unordered_map<std::string, Entry> entries_;
};

}  // namespace spindle
