#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace spindle {

// The release of Node whose behaviour spindle matches.
constexpr std::string_view kNodeVersion = "26.10.0";

std::string_view spindle_version();

// The entries of `process.versions`.
std::vector<std::pair<std::string_view, std::string>> component_versions();

}  // namespace spindle
