#include "modules/url/percent.h"

#include "base/radix_text.h"

namespace spindle::url {

void append_encoded(std::string_view text, const EncodeSet& set, std::string& to) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  size_t start = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const unsigned char byte = text[at];
    if (!set.has(byte)) continue;
    to.append(text, start, at - start).append({'%', kDigits[byte >> 4], kDigits[byte & 15]});
    start = at + 1;
  }
  if (start < text.size()) to.append(text.substr(start));
}

std::string percent_decode(std::string_view text, bool plus_is_space) {
  std::string bytes;
  bytes.reserve(text.size());
  for (size_t at = 0; at < text.size(); ++at) {
    const int escaped = text[at] == '%' && at + 2 < text.size()
                            ? hex_digit_value(text[at + 1]) << 4 | hex_digit_value(text[at + 2])
                            : -1;
    if (escaped >= 0) {
      bytes += static_cast<char>(escaped);
      at += 2;
    } else {
      bytes += plus_is_space && text[at] == '+' ? ' ' : text[at];
    }
  }
  return bytes;
}

}  // namespace spindle::url
