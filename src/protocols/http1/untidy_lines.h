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
Fault judge_chunk_size_line(std::string_view line);

// The offset is into `target`.
std::optional<Fault> check_target(std::string_view target, bool is_connect);

}  // namespace spindle::http1
