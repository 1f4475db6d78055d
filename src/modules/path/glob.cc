#include "modules/path/glob.h"

#include <fnmatch.h>

#include <algorithm>
#include <charconv>
#include <clocale>
#include <optional>

namespace spindle {
namespace {

constexpr size_t kLongestPattern = 65536;
// The C library matches extended groups by recursion: once for each, and for each letter of a name.
constexpr ptrdiff_t kMostGroups = 256;
constexpr size_t kLongestName = 4096;
constexpr size_t kMostAlternatives = 100000;
constexpr size_t kMostExpandedBytes = size_t{64} << 20;

std::optional<int> whole_number(std::string_view text) {
  int value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

// "1..9", "01..10..2" or "a..f". Empty for anything else.
std::vector<std::string> expand_sequence(std::string_view body) {
  const size_t dots = body.find("..");
  if (dots == std::string_view::npos) return {};
  const size_t more = body.find("..", dots + 2);
  const std::string_view first = body.substr(0, dots);
  const std::string_view last = body.substr(dots + 2, more - dots - 2);
  const std::optional<int> step =
      more == std::string_view::npos ? 1 : whole_number(body.substr(more + 2));
  const auto is_letter = [](std::string_view text) {
    return text.size() == 1 && std::isalpha(static_cast<unsigned char>(text[0])) != 0;
  };
  const bool letters = is_letter(first) && is_letter(last);
  const std::optional<int> from = letters ? first[0] : whole_number(first);
  const std::optional<int> to = letters ? last[0] : whole_number(last);
  if (!from || !to || !step) return {};

  const auto is_padded = [](std::string_view text) { return text.size() > 1 && text[0] == '0'; };
  const size_t width =
      is_padded(first) || is_padded(last) ? std::max(first.size(), last.size()) : 0;
  const int64_t stride = std::max<int64_t>(std::abs(int64_t{*step}), 1) * (*from <= *to ? 1 : -1);
  std::vector<std::string> items;
  for (int64_t value = *from;
       (stride > 0 ? value <= *to : value >= *to) && items.size() <= kMostAlternatives;
       value += stride) {
    std::string item = letters ? std::string(1, static_cast<char>(value)) : std::to_string(value);
    items.push_back(std::string(width - std::min(width, item.size()), '0') + item);
  }
  return items;
}

// What the first group that has alternatives expands to, with the text around it.
std::vector<std::string> expand_first_group(const std::string& pattern) {
  for (size_t open = pattern.find('{'); open != std::string::npos;
       open = pattern.find('{', open + 1)) {
    std::vector<std::string> items;
    size_t start = open + 1;
    size_t at = start;
    for (int depth = 0; at < pattern.size() && (depth > 0 || pattern[at] != '}'); ++at) {
      depth += int{pattern[at] == '{'} - int{pattern[at] == '}'};
      if (depth == 0 && pattern[at] == ',') {
        items.push_back(pattern.substr(start, at - start));
        start = at + 1;
      }
    }
    if (at == pattern.size()) continue;
    items.push_back(pattern.substr(start, at - start));
    if (items.size() == 1) items = expand_sequence(std::string(items[0]));
    for (std::string& item : items) item = pattern.substr(0, open) + item + pattern.substr(at + 1);
    if (!items.empty()) return items;
  }
  return {};
}

// Drops inner empty and `.` segments, and lets `..` cancel the name before it.
GlobSegments split(std::string_view text) {
  GlobSegments segments;
  for (size_t at = 0; at <= text.size();) {
    const size_t end = std::min(text.find('/', at), text.size());
    const std::string_view segment = text.substr(at, end - at);
    const bool is_inner = at > 0 && end < text.size();
    const std::string_view previous = segments.empty() ? "" : std::string_view(segments.back());
    at = end + 1;
    if (is_inner && (segment.empty() || segment == ".")) continue;
    if (segment == "**" && previous == "**") continue;
    if (segment == ".." && !previous.empty() && previous != "." && previous != ".." &&
        previous != "**") {
      segments.pop_back();
    } else {
      segments.emplace_back(segment);
    }
  }
  if (segments.empty()) segments.emplace_back(".");
  return segments;
}

bool matches_segments(const GlobSegments& names, const GlobSegments& pattern) {
  // reached[n]: the segments seen so far can match the first n names.
  std::vector<bool> reached(names.size() + 1);
  reached[0] = true;
  for (const std::string& segment : pattern) {
    const bool is_deep = segment == "**";
    std::vector<bool> next(reached.size());
    for (size_t count = 0; count < names.size(); ++count) {
      if (is_deep) {
        if (reached[count]) next[count] = true;
        next[count + 1] = next[count] && !names[count].starts_with('.');
      } else {
        next[count + 1] = reached[count] && matches_glob_segment(names[count], segment);
      }
    }
    reached = std::move(next);
  }
  return reached.back() || (names.size() > 1 && names.back().empty() && reached[names.size() - 1]);
}

}  // namespace

Result<std::vector<GlobSegments>> parse_glob(const std::string& pattern) {
  if (pattern.size() > kLongestPattern) return fail(Error::type("", "pattern is too long"));
  if (std::ranges::count_if(pattern, [](char sign) { return sign == '(' || sign == '{'; }) >
      kMostGroups) {
    return fail(Error::range("ERR_OUT_OF_RANGE", "The glob pattern has more than 256 groups"));
  }
  std::vector<GlobSegments> alternatives;
  std::vector<std::string> waiting{pattern};
  std::ranges::replace(waiting[0], '\\', '/');
  size_t expanded_bytes = 0;
  while (!waiting.empty()) {
    const std::string next = std::move(waiting.back());
    waiting.pop_back();
    const std::vector<std::string> items = expand_first_group(next);
    if (items.empty()) alternatives.push_back(split(next));
    waiting.insert(waiting.end(), items.rbegin(), items.rend());
    expanded_bytes += items.size() * next.size();
    if (alternatives.size() + waiting.size() > kMostAlternatives ||
        expanded_bytes > kMostExpandedBytes) {
      return fail(Error::range("ERR_OUT_OF_RANGE", "The glob pattern has too many alternatives"));
    }
  }
  return alternatives;
}

bool matches_glob_segment(const std::string& name, const std::string& segment) {
  if (name.empty() || name == "." || name == "..") return name == segment;
  // So that `?` and classes match characters, not bytes.
  static const locale_t kUnicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t previous = uselocale(kUnicode);
  const int flags = FNM_EXTMATCH | FNM_PERIOD | FNM_NOESCAPE;
  const bool is_hidden = name[0] == '.' && segment.starts_with("!(");
  const bool matches = !is_hidden && fnmatch(segment.c_str(), name.c_str(), flags) == 0;
  uselocale(previous);
  return matches;
}

Result<bool> matches_glob(const std::string& path, const std::string& pattern) {
  const GlobSegments names = split(path);
  if (pattern.contains('(') && std::ranges::any_of(names, [](const std::string& name) {
        return name.size() > kLongestName;
      })) {
    return fail(Error::range("ERR_OUT_OF_RANGE",
                             "A name of over 4096 bytes cannot be matched against groups"));
  }
  return parse_glob(pattern).transform([&](const std::vector<GlobSegments>& alternatives) {
    return std::ranges::any_of(
        alternatives, [&](const GlobSegments& one) { return matches_segments(names, one); });
  });
}

}  // namespace spindle
