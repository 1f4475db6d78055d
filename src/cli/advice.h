#pragma once

#include <optional>
#include <string>

// What to tell somebody who has typed what spindle does not have.
namespace spindle {

// For a flag of Node's that has no counterpart, a line that says what to do. Otherwise empty.
std::string advice_on_flag(std::string_view flag);

// A complaint, if the first word looks like a command but is neither that nor a script.
std::optional<std::string> mistaken_command(const std::string& word);

}  // namespace spindle
