#pragma once

#include "base/fd.h"

namespace spindle {

// A UTF-8 file that a person saved, without its byte order mark. Blocks.
inline Result<std::string> read_text_file(const std::string& path) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  Result<std::string> text = read_whole_file(path);
  if (!text) return text;
  if (text->starts_with("\xFF\xFE") || text->starts_with("\xFE\xFF")) {
    return fail(Error::plain("ERR_ENCODING_NOT_SUPPORTED",
                             path + " is saved as UTF-16. Save it as UTF-8."));
  }
  if (text->starts_with(kMark)) text->erase(0, kMark.size());
  return text;
}

}  // namespace spindle
