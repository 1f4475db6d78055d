#pragma once

#include <cstddef>
#include <cstdint>

// Block conversions for processors with AVX-512 VBMI2; on others they do nothing. Each advances its
// two cursors over well-formed text without surrogates, and stops short of anything else and of
// either end, which utf8.cc then takes a character at a time.
namespace spindle {

// `out` has room for a unit for each byte.
void decode_utf8_blocks(const uint8_t*& in, const uint8_t* end, uint16_t*& out);

// A unit is a Latin-1 byte or a UTF-16 unit.
template <class Unit>
void encode_utf8_blocks(const Unit*& in, const Unit* end, uint8_t*& out, const uint8_t* limit);

// Returns the bytes that the units passed over take.
size_t measure_utf8_blocks(const uint16_t*& in, const uint16_t* end);

}  // namespace spindle
