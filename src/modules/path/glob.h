#pragma once

#include <string>
#include <vector>

#include "base/result.h"

namespace spindle {

// One part of a pattern between slashes: `**`, a literal name, or a wildcard.
using GlobSegments = std::vector<std::string>;

// Expands braces, and splits each alternative at slashes. An absolute pattern begins with an empty
// segment, and one that names only directories ends with one.
Result<std::vector<GlobSegments>> parse_glob(const std::string& pattern);

// Wildcards, classes and extended patterns. None of them matches a leading dot.
bool matches_glob_segment(const std::string& name, const std::string& segment);

Result<bool> matches_glob(const std::string& path, const std::string& pattern);

}  // namespace spindle
