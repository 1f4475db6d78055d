#pragma once

#include <span>
#include <string>

namespace spindle {

// `spindle [flags] [script] [arguments]`. `words` begins with the program's name.
int run_command(std::span<const std::string> words);

}  // namespace spindle
