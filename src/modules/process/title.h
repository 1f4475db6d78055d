#pragma once

#include <span>
#include <string>
#include <string_view>

namespace spindle {

// Gives over the memory of `main`'s arguments, which is what `ps` shows. Nothing else may read it.
void adopt_title_space(std::span<char*> arguments);

// As it was at the first call, even if the file has been replaced since.
std::string executable_path();

std::string process_title();
// A title longer than the original command line is cut short.
void set_process_title(std::string_view title);

}  // namespace spindle
