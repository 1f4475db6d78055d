#include "base/plain_text.h"

#include <unicode/utf8.h>

#include <array>
#include <charconv>
#include <cmath>
#include <cstdio>

namespace spindle {
namespace {

// Controls, line separators, and the marks that reorder what a reader sees.
bool is_invisible(UChar32 point) {
  return point < 0x20 || (point >= 0x7f && point <= 0x9f) || (point >= 0x2028 && point <= 0x202e) ||
         (point >= 0x2066 && point <= 0x2069);
}

std::string escaped(std::string_view text, std::string_view also) {
  constexpr UChar32 kReplacement = 0xfffd;
  std::string out;
  for (size_t at = 0; at < text.size();) {
    const size_t start = at;
    UChar32 point = 0;
    U8_NEXT(text.data(), at, text.size(), point);
    if (point >= 0 && !is_invisible(point) &&
        !(point < 0x80 && also.contains(static_cast<char>(point)))) {
      out += text.substr(start, at - start);
    } else if (point == '\n') {
      out += "\\n";
    } else if (point == '"' || point == '\\') {
      out += {'\\', static_cast<char>(point)};
    } else {
      std::array<char, 12> escape{};
      std::snprintf(escape.data(), escape.size(), "\\u%04x", point < 0 ? kReplacement : point);
      out += escape.data();
    }
  }
  return out;
}

}  // namespace

std::string printable(std::string_view text) { return escaped(text, ""); }
std::string json_string(std::string_view text) { return '"' + escaped(text, "\"\\<") + '"'; }

std::string number_text(double value) {
  std::array<char, 32> text{};
  // Left to itself it writes 100000 as 1e+05, which a reader that wants an integer refuses.
  const bool is_whole = std::abs(value) < 0x1p53 && value == std::trunc(value);
  return {text.data(), is_whole ? std::to_chars(text.begin(), text.end(), std::llround(value)).ptr
                                : std::to_chars(text.begin(), text.end(), value).ptr};
}

JsonObject& JsonObject::number(std::string_view key, double value) {
  return raw(key, std::isfinite(value) ? number_text(value) : "null");
}

JsonObject& JsonObject::raw(std::string_view key, std::string_view json) {
  members_.append(members_.empty() ? "" : ",").append(json_string(key)).append(":").append(json);
  return *this;
}

}  // namespace spindle
