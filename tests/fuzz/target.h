#pragma once

#include <string_view>

#include "base/bytes.h"
#include "base/check.h"

namespace spindle {

// Each target defines this, and states with `check` what must hold for any input.
void fuzz(std::string_view input);

// Zero once the input has run out.
inline uint8_t take_byte(std::string_view& input) {
  const uint8_t first = input.empty() ? 0 : input[0];
  input.remove_prefix(input.empty() ? 0 : 1);
  return first;
}

inline std::string_view take_line(std::string_view& input) {
  const std::string_view line = input.substr(0, input.find('\n'));
  input.remove_prefix(std::min(input.size(), line.size() + 1));
  return line;
}

}  // namespace spindle

// NOLINTNEXTLINE(readability-identifier-naming,misc-definitions-in-headers)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  spindle::fuzz(spindle::as_text({data, size}));
  return 0;
}
