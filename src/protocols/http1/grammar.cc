#include "protocols/http1/grammar.h"

#include <algorithm>

namespace spindle::http1 {
namespace {

constexpr auto kIsTokenByte = [] {
  std::array<bool, 256> table{};
  for (const char byte : std::string_view("!#$%&'*+-.^_`|~0123456789")) table[byte] = true;
  for (int letter = 0; letter < 26; ++letter) table['a' + letter] = table['A' + letter] = true;
  return table;
}();

}  // namespace

std::optional<uint8_t> method_index(std::string_view name) {
  const auto* found = std::ranges::find(kMethods, name);
  if (found == kMethods.end()) return std::nullopt;
  return found - kMethods.begin();
}

size_t token_length(std::string_view text) {
  return std::ranges::find_if(text, [](uint8_t byte) { return !kIsTokenByte[byte]; }) -
         text.begin();
}

size_t field_value_length(std::string_view text, Strictness strictness) {
  const auto is_refused = [strictness](uint8_t byte) {
    if (byte >= ' ' && byte != 0x7f) return false;
    return strictness == Strictness::kStrict ? byte != '\t'
                                             : byte == '\0' || byte == '\r' || byte == '\n';
  };
  return std::ranges::find_if(text, is_refused) - text.begin();
}

std::string_view trim(std::string_view text) {
  while (text.starts_with(' ') || text.starts_with('\t')) text.remove_prefix(1);
  while (text.ends_with(' ') || text.ends_with('\t')) text.remove_suffix(1);
  return text;
}

bool list_has(std::string_view list, std::string_view lower) {
  for (size_t start = 0; start < list.size();) {
    const size_t end = std::min(list.find(',', start), list.size());
    if (equals_ignoring_case(trim(list.substr(start, end - start)), lower)) return true;
    start = end + 1;
  }
  return false;
}

std::string_view last_of_list(std::string_view list) {
  return trim(list.substr(list.rfind(',') + 1));
}

}  // namespace spindle::http1
