#include "modules/util/env_file.h"

#include <algorithm>
#include <map>

namespace spindle {
namespace {

constexpr size_t kNone = std::string_view::npos;

std::string_view trim(std::string_view text) {
  const size_t first = text.find_first_not_of(" \t\n");
  if (first == kNone) return {};
  return text.substr(first, text.find_last_not_of(" \t\n") - first + 1);
}

std::string_view take_line(std::string_view& rest) {
  const std::string_view line = rest.substr(0, rest.find('\n'));
  rest.remove_prefix(std::min(rest.size(), line.size() + 1));
  return line;
}

std::string with_line_breaks(std::string_view text) {
  std::string value;
  for (size_t at = text.find("\\n"); at != kNone; at = text.find("\\n")) {
    value.append(text.substr(0, at)).push_back('\n');
    text.remove_prefix(at + 2);
  }
  return value.append(text);
}

// Only a quoted value may span lines or hold a '#'. A quote that never closes is ordinary text.
std::string take_value(std::string_view& rest) {
  rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(" \t")));
  if (rest.empty() || !std::string_view("\"'`").contains(rest[0])) {
    const std::string_view line = take_line(rest);
    return std::string(trim(line.substr(0, line.find('#'))));
  }
  const char quote = rest[0];
  const size_t end = rest.find(quote, 1);
  if (end == kNone) return std::string(take_line(rest));
  const std::string_view quoted = rest.substr(1, end - 1);
  rest.remove_prefix(end);
  take_line(rest);
  return quote == '"' ? with_line_breaks(quoted) : std::string(quoted);
}

}  // namespace

std::vector<std::pair<std::string, std::string>> parse_env_file(std::string text) {
  if (!text.contains('\n')) std::ranges::replace(text, '\r', '\n');
  std::erase(text, '\r');
  std::string_view rest = text;
  if (rest.starts_with("\xEF\xBB\xBF")) rest.remove_prefix(3);
  std::map<std::string, std::string> variables;
  while (!rest.empty()) {
    const size_t end = rest.find_first_of("=\n");
    std::string_view name = trim(rest.substr(0, end));
    if (end == kNone || rest[end] == '\n' || name.empty() || name[0] == '#') {
      take_line(rest);
      continue;
    }
    if (name.starts_with("export ")) name = trim(name.substr(name.find(' ')));
    rest.remove_prefix(end + 1);
    variables[std::string(name)] = take_value(rest);
  }
  return {variables.begin(), variables.end()};
}

}  // namespace spindle
