#pragma once

#include <cstdint>
#include <string_view>

namespace spindle {

// An encoding of the Encoding Standard.
struct Charset {
  std::string_view name;
  const char* converter;  // ICU's name for it, or null if it has none.
  std::string_view labels;
  char16_t (*decode_byte)(uint8_t) = nullptr;  // In place of a converter.
  // For an encoding of single bytes, where ICU departs from the Standard: a byte, then its unit.
  std::u16string_view corrections{};
};

// Null for a label that names none. Case and surrounding white space do not count.
const Charset* find_charset(std::string_view label);

}  // namespace spindle
