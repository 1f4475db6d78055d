#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

// A file at one go. Each of these blocks.
namespace spindle {

// Reads to the end, whatever size the file claims to have.
Result<std::string> read_whole_file(const std::string& path);

// A UTF-8 file that a person saved, without its byte order mark.
Result<std::string> read_text_file(const std::string& path);

// Makes or replaces the file.
Result<void> write_whole_file(const std::string& path, std::string_view text);

}  // namespace spindle
