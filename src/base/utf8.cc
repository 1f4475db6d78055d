#include "base/utf8.h"

#include <algorithm>
#include <cstring>

#include "base/utf8_vector.h"

namespace spindle {
namespace {

constexpr uint64_t kHighBits = 0x8080808080808080;
// How far to go a character at a time, once the block conversions have stopped.
constexpr ptrdiff_t kScalarRun = 64;
constexpr uint32_t kIllFormed = 0x110000;
constexpr uint32_t kUnfinished = 0x110001;

uint64_t word_at(const uint8_t* at) {
  uint64_t word = 0;
  std::memcpy(&word, at, sizeof word);
  return word;
}

// Consumes a character whose first byte is not ASCII, or else as much as could have begun one.
[[gnu::always_inline]] inline uint32_t take_wide(const uint8_t*& at, const uint8_t* end) {
  const uint32_t lead = *at++;
  if (lead < 0xc2 || lead > 0xf4) return kIllFormed;
  uint32_t point = 0;
  const auto extend = [&](uint8_t least, uint8_t most) {
    if (at == end || *at < least || *at > most) [[unlikely]] {
      point = at == end ? kUnfinished : kIllFormed;
      return false;
    }
    point = point << 6 | (*at++ & 0x3f);
    return true;
  };
  if (lead < 0xe0) {
    point = lead & 0x1f;
    extend(0x80, 0xbf);
  } else if (lead < 0xf0) {
    point = lead & 0x0f;
    if (extend(lead == 0xe0 ? 0xa0 : 0x80, lead == 0xed ? 0x9f : 0xbf)) extend(0x80, 0xbf);
  } else {
    point = lead & 0x07;
    if (extend(lead == 0xf0 ? 0x90 : 0x80, lead == 0xf4 ? 0x8f : 0xbf) && extend(0x80, 0xbf)) {
      extend(0x80, 0xbf);
    }
  }
  return point;
}

// Consumes one character, unless it does not fit.
template <class Unit>
[[gnu::always_inline]] inline bool put_utf8(const Unit*& at, const Unit* end, uint8_t*& out,
                                            const uint8_t* limit) {
  uint32_t point = *at;
  if (point < 0x80 && out < limit) {
    *out++ = *at++;
    return true;
  }
  if ((point & 0xf800) == 0xd800) {
    const bool is_pair = point < 0xdc00 && end - at > 1 && (at[1] & 0xfc00) == 0xdc00;
    point = is_pair ? ((point - 0xd7c0) << 10) | (at[1] & 0x3ff) : 0xfffd;
  }
  const int size = 2 + int{point >= 0x800} + int{point >= 0x10000};
  if (limit - out < size) return false;
  *out++ = (0xf00 >> size) | (point >> (6 * (size - 1)));
  if (size > 3) *out++ = 0x80 | (point >> 12 & 0x3f);
  if (size > 2) *out++ = 0x80 | (point >> 6 & 0x3f);
  *out++ = 0x80 | (point & 0x3f);
  at += size == 4 ? 2 : 1;
  return true;
}

template <class Unit>
size_t encode_utf8(std::span<const Unit> units, ByteSpan into) {
  const Unit* end = units.data() + units.size();
  const uint8_t* limit = into.data() + into.size();
  const Unit* reached = units.data();
  uint8_t* filled = into.data();
  while (reached < end) {
    encode_utf8_blocks(reached, end, filled, limit);
    // Copies, which the compiler can keep in registers.
    const Unit* at = reached;
    uint8_t* out = filled;
    for (const Unit* stop = at + std::min(kScalarRun, end - at); at < stop;) {
      if (!put_utf8(at, end, out, limit)) return out - into.data();
    }
    reached = at;
    filled = out;
  }
  return filled - into.data();
}

}  // namespace

size_t latin1_to_utf8(ByteView text, ByteSpan into) {
  // In pieces, so that each is still cached when it is copied.
  constexpr size_t kPiece = 8192;
  size_t done = 0;
  for (size_t plain = kPiece; plain == kPiece; done += plain) {
    plain = ascii_prefix(
        text.subspan(done, std::min({kPiece, text.size() - done, into.size() - done})));
    std::copy_n(text.data() + done, plain, into.data() + done);
  }
  return done == text.size() ? done : done + encode_utf8(text.subspan(done), into.subspan(done));
}

size_t utf16_to_utf8(std::span<const uint16_t> units, ByteSpan into) {
  return encode_utf8(units, into);
}

size_t ascii_prefix(ByteView bytes) {
  constexpr size_t kBlock = 128;
  size_t at = 0;
  for (; at + kBlock <= bytes.size(); at += kBlock) {
    uint64_t seen = 0;
#pragma GCC unroll 16
    for (size_t offset = 0; offset < kBlock; offset += 8) seen |= word_at(&bytes[at + offset]);
    if ((seen & kHighBits) != 0) break;
  }
  while (at + 8 <= bytes.size() && (word_at(&bytes[at]) & kHighBits) == 0) at += 8;
  while (at < bytes.size() && bytes[at] < 0x80) ++at;
  return at;
}

bool is_utf8(ByteView bytes) {
  const uint8_t* end = bytes.data() + bytes.size();
  for (const uint8_t* at = bytes.data() + ascii_prefix(bytes); at < end;) {
    if (*at < 0x80) {
      at += end - at >= 8 && (word_at(at) & kHighBits) == 0 ? 8 : 1;
    } else if (take_wide(at, end) >= kIllFormed) {
      return false;
    }
  }
  return true;
}

size_t utf8_to_utf16(ByteView bytes, uint16_t* units) {
  const uint8_t* end = bytes.data() + bytes.size();
  uint16_t* out = units;
  const uint8_t* retry_at = bytes.data();
  for (const uint8_t* at = bytes.data(); at < end;) {
    if (at >= retry_at) {
      const uint8_t* reached = at;
      uint16_t* filled = out;
      decode_utf8_blocks(reached, end, filled);
      at = reached;
      out = filled;
      retry_at = at + std::min(kScalarRun, end - at);
    } else if (*at >= 0x80) {
      const uint32_t point = take_wide(at, end);
      if (point < 0x10000) {
        *out++ = point;
      } else if (point >= kIllFormed) {
        *out++ = 0xfffd;
      } else {
        *out++ = 0xd7c0 + (point >> 10);
        *out++ = 0xdc00 | (point & 0x3ff);
      }
    } else if (end - at >= 8) {
      // All eight are widened, and those past the ASCII ones are overwritten later.
      uint8_t block[8];
      std::memcpy(block, at, sizeof block);
      for (size_t index = 0; index < 8; ++index) out[index] = block[index];
      const uint64_t high = word_at(block) & kHighBits;
      const int plain = high == 0 ? 8 : __builtin_ctzll(high) / 8;
      at += plain;
      out += plain;
    } else {
      *out++ = *at++;
    }
  }
  return out - units;
}

size_t unfinished_utf8_suffix(ByteView bytes) {
  const uint8_t* end = bytes.data() + bytes.size();
  for (size_t count = 1; count <= std::min<size_t>(3, bytes.size()); ++count) {
    const uint8_t* at = end - count;
    if (*at < 0x80) return 0;
    if (*at >= 0xc0) return take_wide(at, end) == kUnfinished ? count : 0;
  }
  return 0;
}

}  // namespace spindle
