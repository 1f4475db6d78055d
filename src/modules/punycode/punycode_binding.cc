// RFC 3492, over code points.
#include <set>

#include "engine/binding.h"

namespace spindle {
namespace {

using Points = std::vector<uint32_t>;

constexpr uint32_t kBase = 36;
constexpr uint32_t kFirstWide = 128;
constexpr uint32_t kFirstBias = 72;
constexpr uint64_t kLargest = INT32_MAX;

std::unexpected<Error> overflow() {
  return fail(Error::range("", "Overflow: input needs wider integers to process"));
}

uint32_t threshold(uint32_t weight_index, uint32_t bias) {
  return weight_index <= bias ? 1 : std::min(weight_index - bias, 26U);
}

uint32_t adapt(uint64_t delta, size_t count, bool is_first) {
  delta /= is_first ? 700 : 2;
  delta += delta / count;
  uint32_t bias = 0;
  for (; delta > (kBase - 1) * 26 / 2; bias += kBase) delta /= kBase - 1;
  return bias + (kBase * delta / (delta + 38));
}

void append_number(uint64_t number, uint32_t bias, std::string& to) {
  constexpr std::string_view kDigits = "abcdefghijklmnopqrstuvwxyz0123456789";
  for (uint32_t index = kBase; number >= threshold(index, bias); index += kBase) {
    const uint32_t least = threshold(index, bias);
    to += kDigits[least + ((number - least) % (kBase - least))];
    number = (number - least) / (kBase - least);
  }
  to += kDigits[number];
}

Result<std::string> encode(const Points& points) {
  std::string text;
  std::set<uint32_t> wide;
  for (const uint32_t point : points) {
    if (point < kFirstWide) {
      text += static_cast<char>(point);
    } else {
      wide.insert(point);
    }
  }
  const size_t basic = text.size();
  if (basic > 0) text += '-';
  size_t handled = basic;
  uint64_t delta = 0;
  uint32_t reached = kFirstWide;
  uint32_t bias = kFirstBias;
  for (const uint32_t next : wide) {
    delta += uint64_t{next - reached} * (handled + 1);
    for (const uint32_t point : points) {
      if (point < next) ++delta;
      if (delta > kLargest) return overflow();
      if (point != next) continue;
      append_number(delta, bias, text);
      bias = adapt(std::exchange(delta, 0), handled + 1, handled == basic);
      ++handled;
    }
    ++delta;
    reached = next + 1;
  }
  return text;
}

uint32_t digit_value(unsigned char c) {
  if (c >= '0' && c <= '9') return c - '0' + 26;
  return (c | 0x20) >= 'a' && (c | 0x20) <= 'z' ? (c | 0x20) - 'a' : kBase;
}

Result<Points> decode(std::string_view text) {
  const size_t basic = text.contains('-') ? text.rfind('-') : 0;
  Points points(text.begin(), text.begin() + basic);
  if (std::ranges::any_of(points, [](uint32_t point) { return point >= kFirstWide; })) {
    return fail(Error::range("", "Illegal input >= 0x80 (not a basic code point)"));
  }
  uint64_t point = kFirstWide;
  uint64_t position = 0;
  uint32_t bias = kFirstBias;
  for (size_t at = basic > 0 ? basic + 1 : 0; at < text.size(); ++position) {
    const uint64_t before = position;
    uint64_t weight = 1;
    for (uint32_t index = kBase;; index += kBase) {
      const uint32_t digit = at < text.size() ? digit_value(text[at++]) : kBase;
      if (digit == kBase) return fail(Error::range("", "Invalid input"));
      position += digit * weight;
      if (position > kLargest) return overflow();
      if (digit < threshold(index, bias)) break;
      weight *= kBase - threshold(index, bias);
    }
    bias = adapt(position - before, points.size() + 1, before == 0);
    point += position / (points.size() + 1);
    position %= points.size() + 1;
    if (point > kLargest) return overflow();
    points.insert(points.begin() + static_cast<ptrdiff_t>(position), point);
  }
  return points;
}

constexpr js::Member kMembers[] = {
    js::function<&encode>("encode"),
    js::function<&decode>("decode"),
};

}  // namespace

extern constexpr js::Module kPunycodeBinding{"punycode", kMembers};

}  // namespace spindle
