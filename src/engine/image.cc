#include "engine/image.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <ranges>

namespace spindle {
namespace {

// The count, the index and the ids come first, so that a look-up touches few pages.
struct Extent {
  uint32_t offset;
  uint32_t size;
};
constexpr std::array kColumns{&Image::Unit::id, &Image::Unit::source, &Image::Unit::cache};
using Row = std::array<Extent, kColumns.size()>;
using Count = uint64_t;

// V8 copies a code cache that is not aligned.
constexpr size_t kAlignment = 8;

}  // namespace

std::string Image::pack(std::vector<Unit> units) {
  std::ranges::sort(units, {}, &Unit::id);
  const Count count = units.size();
  std::vector<Row> rows(count);
  std::string packed(sizeof count + count * sizeof(Row), '\0');
  for (size_t column = 0; column < kColumns.size(); ++column) {
    for (size_t index = 0; index < count; ++index) {
      const std::string_view text = units[index].*kColumns[column];
      packed.resize((packed.size() + kAlignment - 1) / kAlignment * kAlignment);
      rows[index][column] = {static_cast<uint32_t>(packed.size()),
                             static_cast<uint32_t>(text.size())};
      packed += text;
    }
  }
  std::memcpy(packed.data(), &count, sizeof count);
  std::memcpy(packed.data() + sizeof count, rows.data(), count * sizeof(Row));
  return packed;
}

size_t Image::size() const {
  Count count = 0;
  std::memcpy(&count, packed_.data(), sizeof count);
  return count;
}

Image::Unit Image::at(size_t index) const {
  Row row{};
  std::memcpy(&row, packed_.data() + sizeof(Count) + index * sizeof row, sizeof row);
  Unit unit;
  for (size_t column = 0; column < kColumns.size(); ++column) {
    unit.*kColumns[column] = packed_.substr(row[column].offset, row[column].size);
  }
  return unit;
}

std::optional<Image::Unit> Image::find(std::string_view id) const {
  const auto indices = std::views::iota(size_t{0}, size());
  const auto found =
      std::ranges::lower_bound(indices, id, {}, [this](size_t index) { return at(index).id; });
  if (found == indices.end() || at(*found).id != id) return std::nullopt;
  return at(*found);
}

}  // namespace spindle
