#pragma once

#include "base/bytes.h"

// Hex and base64, as lenient in decoding as Node's Buffer is.
namespace spindle {

enum class Base64 : uint8_t { kPadded, kUrl };

constexpr size_t base64_length(size_t bytes, Base64 dialect) {
  return dialect == Base64::kPadded ? (bytes + 2) / 3 * 4 : ((bytes * 4) + 2) / 3;
}

// `text` has room for the whole result.
void encode_base64(ByteView bytes, Base64 dialect, uint8_t* text);
void encode_hex(ByteView bytes, uint8_t* text);

// Takes either alphabet, skips other characters and stops at `=`. Returns the bytes written.
size_t decode_base64(ByteView text, ByteSpan into);
// Stops at the first pair that is not hex. Returns the bytes written.
size_t decode_hex(ByteView text, ByteSpan into);

// From 0 to 15, or -1.
constexpr int hex_digit_value(uint32_t character) {
  if (character - '0' < 10) return static_cast<int>(character - '0');
  const uint32_t letter = (character | 0x20) - 'a';
  return letter < 6 ? static_cast<int>(letter) + 10 : -1;
}

}  // namespace spindle
