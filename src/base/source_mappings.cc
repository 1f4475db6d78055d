#include "base/source_mappings.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

namespace spindle {
namespace {

// Reads one base64 VLQ number off the front of `text`, unless a segment ends there.
std::optional<int> take_number(std::string_view& text) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  uint64_t bits = 0;
  for (unsigned shift = 0; !text.empty() && shift < 40; shift += 5) {
    const size_t digit = kDigits.find(text.front());
    if (digit == std::string_view::npos) break;
    text.remove_prefix(1);
    bits |= (digit & 31) << shift;
    if (digit < 32) return static_cast<int>((bits & 1) != 0 ? -(bits >> 1) : bits >> 1);
  }
  return std::nullopt;
}

}  // namespace

void SourceMappings::add(std::string_view text, int first_line, int first_column, int first_source,
                         int first_name) {
  // Generated column, source, line, column and name: each is relative to the last of its kind.
  std::array<uint32_t, 5> field{static_cast<uint32_t>(first_column),
                                static_cast<uint32_t>(first_source), 0, 0,
                                static_cast<uint32_t>(first_name)};
  for (int line = first_line; !text.empty();) {
    size_t count = 0;
    while (const std::optional<int> change = take_number(text)) {
      if (count < field.size()) field[count++] += *change;
    }
    const auto at = [&](size_t index) {
      return index < count ? static_cast<int>(field[index]) : -1;
    };
    if (count > 0)
      entries_.push_back({{line, at(0)}, count >= 4 ? at(1) : -1, at(2), at(3), at(4)});
    if (text.starts_with(';')) {
      ++line;
      field[0] = 0;
    }
    if (!text.empty()) text.remove_prefix(1);
  }
  std::ranges::stable_sort(entries_, {}, &Entry::generated);
}

const SourceMappings::Entry* SourceMappings::find(int line, int column) const {
  const auto after =
      std::ranges::upper_bound(entries_, std::pair(line, column), {}, &Entry::generated);
  return after != entries_.begin() ? &*std::prev(after) : nullptr;
}

}  // namespace spindle
