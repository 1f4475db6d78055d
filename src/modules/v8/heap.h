#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "engine/convert.h"

// What a heap says of itself. None of these runs JavaScript, so an interrupt may call them.
namespace spindle {

using Figures = std::vector<std::pair<const char*, size_t>>;

struct SnapshotOptions {
  bool exposes_internals = false;
  bool exposes_numbers = false;
};

template <>
inline constexpr auto js::kFields<SnapshotOptions> =
    std::tuple{js::field("exposeInternals", &SnapshotOptions::exposes_internals),
               js::field("exposeNumericValues", &SnapshotOptions::exposes_numbers)};

Figures heap_statistics(Realm& realm);
// Each space's name and figures.
std::vector<std::pair<const char*, Figures>> space_statistics(Realm& realm);
// The JSON, in pieces.
Result<std::vector<Bytes>> take_snapshot(Realm& realm, SnapshotOptions options);

}  // namespace spindle
