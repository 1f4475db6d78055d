#pragma once

#include <string>
#include <vector>

namespace spindle {

// The .env format: NAME=value lines, with comments, an optional `export`, and three kinds of quote.
// The result is sorted by name. The last value for a name wins.
std::vector<std::pair<std::string, std::string>> parse_env_file(std::string text);

}  // namespace spindle
