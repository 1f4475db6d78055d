#include "base/radix_text.h"

#include <algorithm>
#include <array>

namespace spindle {
namespace {

constexpr std::string_view kPaddedAlphabet =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr std::string_view kUrlAlphabet =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

constexpr auto kSextets = [] {
  std::array<int8_t, 256> values{};
  values.fill(-1);
  for (int8_t value = 0; value < 64; ++value) {
    values[kPaddedAlphabet[value]] = values[kUrlAlphabet[value]] = value;
  }
  return values;
}();

constexpr auto kNibbles = [] {
  std::array<int8_t, 256> values{};
  for (uint32_t byte = 0; byte < 256; ++byte) {
    values[byte] = static_cast<int8_t>(hex_digit_value(byte));
  }
  return values;
}();

}  // namespace

void encode_base64(ByteView bytes, Base64 dialect, uint8_t* text) {
  const char* alphabet = (dialect == Base64::kPadded ? kPaddedAlphabet : kUrlAlphabet).begin();
  size_t at = 0;
  for (; at + 3 <= bytes.size(); at += 3) {
    const uint32_t group = bytes[at] << 16 | bytes[at + 1] << 8 | bytes[at + 2];
    *text++ = alphabet[group >> 18];
    *text++ = alphabet[group >> 12 & 63];
    *text++ = alphabet[group >> 6 & 63];
    *text++ = alphabet[group & 63];
  }
  const size_t left = bytes.size() - at;
  if (left == 0) return;
  const uint32_t group = bytes[at] << 16 | (left == 2 ? bytes[at + 1] << 8 : 0);
  *text++ = alphabet[group >> 18];
  *text++ = alphabet[group >> 12 & 63];
  if (left == 2) *text++ = alphabet[group >> 6 & 63];
  if (dialect == Base64::kPadded) std::fill_n(text, 3 - left, '=');
}

void encode_hex(ByteView bytes, uint8_t* text) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  for (const uint8_t byte : bytes) {
    *text++ = kDigits[byte >> 4];
    *text++ = kDigits[byte & 15];
  }
}

size_t decode_base64(ByteView text, ByteSpan into) {
  size_t at = 0;
  size_t written = 0;
  uint32_t pending = 0;
  int pending_bits = 0;
  while (true) {
    while (pending_bits == 0 && at + 4 <= text.size() && written + 3 <= into.size()) {
      const int group = kSextets[text[at]] << 18 | kSextets[text[at + 1]] << 12 |
                        kSextets[text[at + 2]] << 6 | kSextets[text[at + 3]];
      if (group < 0) break;
      into[written++] = group >> 16;
      into[written++] = group >> 8;
      into[written++] = group;
      at += 4;
    }
    if (at == text.size() || written == into.size() || text[at] == '=') return written;
    const int8_t sextet = kSextets[text[at++]];
    if (sextet < 0) continue;
    pending = pending << 6 | sextet;
    pending_bits += 6;
    if (pending_bits >= 8) {
      pending_bits -= 8;
      into[written++] = pending >> pending_bits;
    }
  }
}

size_t decode_hex(ByteView text, ByteSpan into) {
  const size_t most = std::min(text.size() / 2, into.size());
  for (size_t at = 0; at < most; ++at) {
    const int byte = kNibbles[text[at * 2]] << 4 | kNibbles[text[(at * 2) + 1]];
    if (byte < 0) return at;
    into[at] = byte;
  }
  return most;
}

}  // namespace spindle
