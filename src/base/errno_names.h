#pragma once

#include <span>
#include <string_view>

namespace spindle {

// An error number with the name and wording that Node reports, which is not strerror's.
struct ErrnoName {
  int number;
  std::string_view name;
  std::string_view wording;
};

std::span<const ErrnoName> errno_names();

// A number that Node has no name for is described as UNKNOWN.
const ErrnoName& describe_errno(int number);

}  // namespace spindle
