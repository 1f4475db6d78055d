#include "base/utf8_vector.h"

#include <bit>
#include <utility>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace spindle {

#ifdef __x86_64__
namespace {

#define VECTORISED [[gnu::target("avx512f,avx512bw,avx512vl,avx512vbmi2,popcnt,bmi2")]]

using Words = uint16_t __attribute__((vector_size(64)));
using Quads = uint32_t __attribute__((vector_size(64)));

template <class To, class From>
VECTORISED To as(From vector) {
  return __builtin_bit_cast(To, vector);
}

VECTORISED Words widened(const uint8_t* bytes) {
  return as<Words>(_mm512_cvtepu8_epi16(_mm256_loadu_epi8(bytes)));
}

// A bit for each lane that is from `least` to `most`.
VECTORISED uint64_t within(Words lanes, uint16_t least, uint16_t most) {
  return _mm512_cmple_epu16_mask(as<__m512i>(lanes - least),
                                 _mm512_set1_epi16(static_cast<int16_t>(most - least)));
}

// Decodes a character at each of 32 positions, and keeps those where one really begins.
VECTORISED void decode_blocks(const uint8_t*& in, const uint8_t* end, uint16_t*& out) {
  constexpr uint64_t kAll = UINT32_MAX;
  const uint8_t* at = in;
  uint16_t* to = out;
  uint64_t owed = 0;  // The continuation bytes that the last block's final character reached.
  for (; end - at >= 34; at += 32) {
    const Words first = widened(at);
    const Words second = widened(at + 1);
    const Words third = widened(at + 2);
    const uint64_t twos = within(first, 0xc2, 0xdf);
    const uint64_t threes = within(first, 0xe0, 0xef);
    const uint64_t starts = within(first, 0, 0x7f) | twos | threes;
    const uint64_t tails = within(first, 0x80, 0xbf) | within(third, 0x80, 0xbf) << 2;
    const uint64_t expected = owed | twos << 1 | threes << 1 | threes << 2;
    const Words pair = (first & 0x1f) << 6 | (second & 0x3f);
    const Words triple = pair << 6 | (third & 0x3f);
    const uint64_t forbidden = within(triple, 0, 0x7ff) | within(triple, 0xd800, 0xdfff);
    if ((expected & ~tails) != 0 || ((starts | expected) & kAll) != kAll ||
        (threes & forbidden) != 0) {
      break;
    }
    __m512i points = _mm512_mask_mov_epi16(as<__m512i>(first), twos, as<__m512i>(pair));
    points = _mm512_mask_mov_epi16(points, threes, as<__m512i>(triple));
    _mm512_storeu_si512(to, _mm512_maskz_compress_epi16(starts, points));
    to += std::popcount(starts);
    owed = expected >> 32;
  }
  in = at + std::popcount(owed);
  out = to;
}

// Spells each of 16 characters in a lane of four bytes, and squeezes out the unused ones.
template <class Unit>
VECTORISED void encode_blocks(const Unit*& in, const Unit* end, uint8_t*& out,
                              const uint8_t* limit) {
  constexpr uint64_t kFirstBytes = 0x1111111111111111;
  const Unit* at = in;
  uint8_t* to = out;
  for (; end - at >= 16 && limit - to >= 48; at += 16) {
    const auto points =
        as<Quads>(sizeof(Unit) == 1 ? _mm512_maskz_cvtepu8_epi32(0xffff, _mm_loadu_epi8(at))
                                    : _mm512_maskz_cvtepu16_epi32(0xffff, _mm256_loadu_epi16(at)));
    if (within(as<Words>(points), 0xd800, 0xdfff) != 0) break;
    const Quads pair = 0x80c0 | points >> 6 | (points & 0x3f) << 8;
    const Quads triple = 0x8080e0 | points >> 12 | (points & 0xfc0) << 2 | (points & 0x3f) << 16;
    const auto spelled = as<__m512i>(points < 0x80 ? points : (points < 0x800 ? pair : triple));
    const uint64_t used = _mm512_movepi8_mask(spelled) | kFirstBytes;
    const int count = std::popcount(used);
    _mm512_mask_storeu_epi8(to, (uint64_t{1} << count) - 1,
                            _mm512_maskz_compress_epi8(used, spelled));
    to += count;
  }
  in = at;
  out = to;
}

VECTORISED size_t measure_blocks(const uint16_t*& in, const uint16_t* end) {
  const uint16_t* at = in;
  size_t extra = 0;
  for (; end - at >= 32; at += 32) {
    const auto units = as<Words>(_mm512_loadu_si512(at));
    if (within(units, 0xd800, 0xdfff) != 0) break;
    extra += std::popcount(within(units, 0x80, 0xffff) << 32 | within(units, 0x800, 0xffff));
  }
  return extra + (at - std::exchange(in, at));
}

bool is_supported() {
  static const bool kHasVbmi2 = __builtin_cpu_supports("avx512vbmi2");
  return kHasVbmi2;
}

}  // namespace

void decode_utf8_blocks(const uint8_t*& in, const uint8_t* end, uint16_t*& out) {
  if (is_supported()) decode_blocks(in, end, out);
}

template <class Unit>
void encode_utf8_blocks(const Unit*& in, const Unit* end, uint8_t*& out, const uint8_t* limit) {
  if (is_supported()) encode_blocks(in, end, out, limit);
}

size_t measure_utf8_blocks(const uint16_t*& in, const uint16_t* end) {
  return is_supported() ? measure_blocks(in, end) : 0;
}

#else

size_t measure_utf8_blocks(const uint16_t*&, const uint16_t*) { return 0; }

void decode_utf8_blocks(const uint8_t*&, const uint8_t*, uint16_t*&) {}

template <class Unit>
void encode_utf8_blocks(const Unit*&, const Unit*, uint8_t*&, const uint8_t*) {}

#endif

template void encode_utf8_blocks(const uint8_t*&, const uint8_t*, uint8_t*&, const uint8_t*);
template void encode_utf8_blocks(const uint16_t*&, const uint16_t*, uint8_t*&, const uint8_t*);

}  // namespace spindle
