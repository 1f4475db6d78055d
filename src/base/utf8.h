#pragma once

#include "base/bytes.h"

namespace spindle {

// The number of leading bytes below 0x80.
size_t ascii_prefix(ByteView bytes);
inline bool is_ascii(ByteView bytes) { return ascii_prefix(bytes) == bytes.size(); }
bool is_utf8(ByteView bytes);

// Each maximal ill-formed part becomes one U+FFFD, as the Encoding Standard says. `units` has room
// for one unit for each byte. Returns the number of units.
size_t utf8_to_utf16(ByteView bytes, uint16_t* units);

// These write the whole characters that fit, and return the number of bytes. A lone surrogate
// becomes U+FFFD.
size_t latin1_to_utf8(ByteView text, ByteSpan into);
size_t utf16_to_utf8(std::span<const uint16_t> units, ByteSpan into);

// The number of final bytes that begin a character which further bytes could complete.
size_t unfinished_utf8_suffix(ByteView bytes);

}  // namespace spindle
