#pragma once

#include <expected>
#include <string>

#include "protocols/http1/grammar.h"

// What Node makes of a line that the scanner has refused: it either refuses it too, by a name that
// scripts can see, or accepts it, and then a tidy line that means the same stands in for it.
namespace spindle::http1 {

struct Fault {
  const char* code;  // Without its "HPE_".
  const char* reason;
  size_t offset = 0;
};

struct StandIn {
  std::string line;
  // Where `line` could not carry the truth.
  std::optional<std::string_view> value;
  std::optional<std::pair<uint8_t, uint8_t>> version;
};

using Verdict = std::expected<StandIn, Fault>;

// For the first bytes of a message, however few.
std::optional<Fault> check_opening(std::string_view start, bool is_request);

// Each `line` ends in its line feed.
Verdict judge_request_line(std::string_view line, Strictness strictness);
Verdict judge_status_line(std::string_view line, Strictness strictness);
Verdict judge_field_line(std::string_view line, Strictness strictness);

size_t hex_length(std::string_view text);
// For as much of the line as has come. `is_lenient` allows spaces after the size, and a bare LF.
std::optional<Fault> check_chunk_size_line(std::string_view line, bool is_lenient);

// The offset is into `target`.
std::optional<Fault> check_target(std::string_view target, bool is_connect);

}  // namespace spindle::http1
