#pragma once

#include <string_view>
#include <utility>
#include <vector>

namespace spindle {

// The decoded `mappings` of a source map. Lines and columns count from zero.
class SourceMappings {
 public:
  struct Entry {
    std::pair<int, int> generated;  // Line and column.
    int source = -1;                // -1 where the code has no original.
    int line = 0;
    int column = 0;
    int name = -1;
  };

  // A map of several sections adds each with its own offsets.
  void add(std::string_view text, int first_line = 0, int first_column = 0, int first_source = 0,
           int first_name = 0);
  // The last entry at or before a generated place, or null.
  const Entry* find(int line, int column) const;

 private:
  std::vector<Entry> entries_;
};

}  // namespace spindle
