#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace spindle {

// The built-in JavaScript, packed at build time and read in place: each unit's source and code
// cache, and the start-up snapshot. It is never stored, so its layout may change freely.
class Image {
 public:
  struct Unit {
    std::string_view id;  // Such as "#fs/index".
    std::string_view source;
    std::string_view cache;
  };

  // The snapshot is the cache of the unit with this id.
  static constexpr std::string_view kSnapshotId = "snapshot";

  static std::string pack(std::vector<Unit> units);

  // `packed` must be 8-byte aligned, and outlive every isolate.
  explicit Image(std::string_view packed) : packed_(packed) {}

  std::optional<Unit> find(std::string_view id) const;
  size_t size() const;
  Unit at(size_t index) const;

 private:
  std::string_view packed_;
};

}  // namespace spindle
