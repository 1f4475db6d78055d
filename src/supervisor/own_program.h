#pragma once

#include <map>

#include "io/child.h"

namespace spindle::supervisor {

// A launch of spindle itself, with our environment and `variables` on top.
io::Launch own_program(std::vector<std::string> arguments,
                       std::map<std::string, std::string> variables = {});

// Runs it to its end, and returns what it wrote to descriptor 3. Blocks, for 30 seconds at most.
Result<std::string> output_of_own_program(std::vector<std::string> arguments);

}  // namespace spindle::supervisor
