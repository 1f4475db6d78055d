#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

// The part of V8's wire format, version 15, that the plain reader and writer know.
namespace spindle::plain {

// Past this, V8's fixed costs no longer matter, and giving up half way would.
constexpr size_t kLargestPayload = 2048;

constexpr std::array<uint8_t, 2> kHeader{0xFF, 15};
enum Tag : uint8_t {
  kUndefined = '_',
  kNull = '0',
  kTrue = 'T',
  kFalse = 'F',
  kInt32 = 'I',
  kDouble = 'N',
  kOneByteString = '"',
  kBeginObject = 'o',
  kEndObject = '{',
  kBeginDenseArray = 'A',
  kEndDenseArray = '$',
};

}  // namespace spindle::plain
