#pragma once

#include <span>
#include <string>
#include <string_view>

namespace spindle {

// A command-line flag. One without a value can be turned off as `--no-NAME`.
struct Flag {
  std::string_view name;
  std::string_view value_name;  // Empty if it takes no value.
  std::string_view help;        // Empty for one that `--help` leaves out.
  std::string_view alias;
  bool command_line_only = false;
};

std::span<const Flag> known_flags();

// "--no-NAME" for "--NAME", and the other way round.
std::string opposite_of(std::string_view name);

}  // namespace spindle
