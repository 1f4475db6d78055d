// The shortest edit script between two sequences, by Myers's algorithm.
#include "engine/binding.h"

namespace spindle {
namespace {

enum Edit : int8_t { kOnlyInSecond = -1, kInBoth = 0, kOnlyInFirst = 1 };

// The search keeps a row for each edit, so its memory is quadratic in their number. Beyond this
// many, what remains is reported as wholly different: still a true script, if not the shortest.
constexpr int kMostEdits = 4096;

// Row d holds, for the diagonals -d, -d + 2, ... d, how far into `first` d edits can reach.
using Row = std::vector<int>;

bool comes_from_next_diagonal(const Row& previous, size_t slot) {
  return slot == 0 || (slot < previous.size() && previous[slot - 1] < previous[slot]);
}

std::vector<Edit> trace_back(const std::vector<Row>& rows, size_t slot) {
  std::vector<Edit> edits;
  for (size_t depth = rows.size() - 1; depth > 0; --depth) {
    const Row& previous = rows[depth - 1];
    const bool skips_second = comes_from_next_diagonal(previous, slot);
    const int start = skips_second ? previous[slot] : previous[slot - 1] + 1;
    edits.insert(edits.end(), rows[depth][slot] - start, kInBoth);
    edits.push_back(skips_second ? kOnlyInSecond : kOnlyInFirst);
    if (!skips_second) --slot;
  }
  edits.insert(edits.end(), rows[0][0], kInBoth);
  std::ranges::reverse(edits);
  return edits;
}

// Equal numbers stand for equal items.
std::vector<Edit> edit_script(const std::vector<int>& first, const std::vector<int>& second) {
  const auto first_size = static_cast<int>(first.size());
  const auto second_size = static_cast<int>(second.size());
  std::vector<Row> rows;
  for (int depth = 0; depth <= kMostEdits; ++depth) {
    Row& row = rows.emplace_back();
    for (int slot = 0; slot <= depth; ++slot) {
      int x = 0;
      if (depth > 0) {
        const Row& previous = rows[depth - 1];
        x = comes_from_next_diagonal(previous, slot) ? previous[slot] : previous[slot - 1] + 1;
      }
      int y = x - ((2 * slot) - depth);
      for (; x < first_size && y < second_size && first[x] == second[y]; ++y) ++x;
      row.push_back(x);
      if (x >= first_size && y >= second_size) return trace_back(rows, slot);
    }
  }
  const auto shared = static_cast<size_t>(rows[0][0]);
  std::vector<Edit> edits(shared, kInBoth);
  edits.insert(edits.end(), first.size() - shared, kOnlyInFirst);
  edits.insert(edits.end(), second.size() - shared, kOnlyInSecond);
  return edits;
}

constexpr js::Member kMembers[] = {js::function<&edit_script>("editScript")};

}  // namespace

extern constexpr js::Module kDiffBinding{"diff", kMembers};

}  // namespace spindle
