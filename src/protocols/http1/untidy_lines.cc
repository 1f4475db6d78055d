#include "protocols/http1/untidy_lines.h"

#include <algorithm>
#include <array>

namespace spindle::http1 {
namespace {

constexpr std::array<std::string_view, 3> kProtocols{"HTTP/", "RTSP/", "ICE/"};
constexpr const char* kExpectedProtocol = "Expected HTTP/, RTSP/ or ICE/";

std::unexpected<Fault> refuse(const char* code, const char* reason, size_t offset) {
  return std::unexpected(Fault{code, reason, offset});
}

size_t shared_prefix(std::string_view one, std::string_view other) {
  return std::ranges::mismatch(one, other).in1 - one.begin();
}

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

std::string_view without_ending(std::string_view line) {
  line.remove_suffix(line.ends_with("\r\n") ? 2 : 1);
  return line;
}

bool has_usable_ending(std::string_view line, Strictness strictness) {
  return line.ends_with("\r\n") || strictness == Strictness::kInsecure;
}

std::string_view nearest_protocol(std::string_view text) {
  return std::ranges::max(kProtocols, {}, [&](auto name) { return shared_prefix(text, name); });
}

std::optional<Fault> check_protocol(std::string_view method, std::string_view text, size_t at) {
  if (text.substr(at).starts_with("ICE/") && method != "SOURCE") {
    return Fault{"INVALID_CONSTANT", "Expected SOURCE method for ICE/x.x request", at + 3};
  }
  const bool is_shared = method == "GET" || method == "POST" || method == "OPTIONS";
  if (is_shared || !text.substr(at).starts_with("RTSP/")) return std::nullopt;
  return Fault{"INVALID_CONSTANT", "Invalid method for RTSP/x.x request", at + 4};
}

// Moves `at` over "HTTP/1.1", and gives the version that the scanner can take in its place.
std::expected<std::string_view, Fault> read_version(std::string_view text, size_t& at,
                                                    Strictness strictness, StandIn& stand_in) {
  const std::string_view protocol = nearest_protocol(text.substr(at));
  const size_t shared = shared_prefix(text.substr(at), protocol);
  at += shared;
  if (shared < protocol.size()) return refuse("INVALID_CONSTANT", kExpectedProtocol, at);
  const std::string_view number = text.substr(at, 3);
  const bool is_shaped =
      number.size() == 3 && is_digit(number[0]) && number[1] == '.' && is_digit(number[2]);
  const bool is_known = number == "0.9" || number == "1.0" || number == "1.1" || number == "2.0";
  if (number.size() > 1 && is_digit(number[0]) && number[1] != '.') {
    return refuse("INVALID_VERSION", "Expected dot", at + 1);
  }
  if (!is_shaped || !(is_known || strictness == Strictness::kInsecure)) {
    return refuse("INVALID_VERSION", "Invalid HTTP version", at + number.size());
  }
  at += number.size();
  stand_in.version = {number[0] - '0', number[2] - '0'};
  return number[0] > '0' && number[2] > '0' ? "HTTP/1.1" : "HTTP/1.0";
}

std::optional<Fault> check_length(std::string_view value, size_t at) {
  const size_t digits = std::ranges::find_if_not(value, is_digit) - value.begin();
  if (value.empty()) return Fault{"INVALID_CONTENT_LENGTH", "Empty Content-Length", at + 2};
  if (digits < value.size()) {
    return Fault{"INVALID_CONTENT_LENGTH", "Invalid character in Content-Length", at + digits};
  }
  if (digits < 20) return std::nullopt;
  return Fault{"INVALID_CONTENT_LENGTH", "Content-Length overflow", at + 20};
}

std::optional<Fault> check_authority(std::string_view target, size_t at) {
  const std::string_view authority = target.substr(at, target.find_first_of("/?", at) - at);
  const size_t odd = std::min(authority.find_first_of("\"#<>\\^`{|}"), authority.size());
  if (const size_t twice = authority.find("@@"); twice < odd) {
    return Fault{"INVALID_URL", "Double @ in url", at + twice + 2};
  }
  if (odd == authority.size()) return std::nullopt;
  return Fault{"INVALID_URL", "Unexpected char in url server", at + odd};
}

}  // namespace

std::optional<Fault> check_opening(std::string_view start, bool is_request) {
  if (!is_request) {
    const std::string_view protocol = nearest_protocol(start);
    const size_t shared = shared_prefix(start, protocol);
    if (shared == std::min(start.size(), protocol.size())) return std::nullopt;
    return Fault{"INVALID_CONSTANT", kExpectedProtocol, shared};
  }
  if (start.starts_with("PRI * HTTP/2.0")) {
    return Fault{"PAUSED_H2_UPGRADE", "Pause on PRI/Upgrade", 24};
  }
  size_t longest = shared_prefix(start, "PRI * HTTP/2.0");
  // Node reads RTSP's methods to their end before it refuses them, which shows in the offset.
  for (const std::string_view other :
       {"ANNOUNCE", "DESCRIBE", "FLUSH", "PAUSE", "PLAY", "TEARDOWN"}) {
    longest = std::max(longest, shared_prefix(start, other));
  }
  size_t whole = 0;
  for (const std::string_view method : kMethods) {
    const size_t shared = shared_prefix(start, method);
    if (shared == method.size() && start.substr(shared).starts_with(' ')) return std::nullopt;
    if (shared == method.size()) whole = shared;
    longest = std::max(longest, shared);
  }
  if (longest == start.size()) return std::nullopt;
  if (whole > 0 && whole == longest)
    return Fault{"INVALID_METHOD", "Expected space after method", longest};
  return Fault{"INVALID_METHOD", "Invalid method encountered", longest};
}

std::optional<Fault> check_target(std::string_view target, bool is_connect) {
  const auto* odd =
      std::ranges::find_if(target, [](uint8_t byte) { return byte <= ' ' || byte >= 0x7f; });
  if (odd != target.end()) {
    const auto at = static_cast<size_t>(odd - target.begin());
    const bool is_query = target.substr(0, at).contains('?');
    if (*odd == '\t' || *odd == '\f') return Fault{"INVALID_URL", "Invalid characters in url", at};
    return Fault{"INVALID_URL", is_query ? "Invalid char in url query" : "Invalid char in url path",
                 at};
  }
  if (target.starts_with('/') || target.starts_with('*')) return std::nullopt;
  if (is_connect) return check_authority(target, 0);
  const size_t scheme =
      std::ranges::find_if_not(target, [](uint8_t byte) { return std::isalpha(byte) != 0; }) -
      target.begin();
  if (scheme == 0) return Fault{"INVALID_URL", "Unexpected start char in url", 0};
  const size_t end = scheme + shared_prefix(target.substr(scheme), "://");
  if (end == scheme + 3) return check_authority(target, end);
  if (end == target.size()) return Fault{"INVALID_URL", "Invalid characters in url", end + 1};
  return Fault{"INVALID_URL", "Unexpected char in url schema", end};
}

Verdict judge_request_line(std::string_view line, Strictness strictness) {
  if (const auto fault = check_opening(line, true)) return std::unexpected(*fault);
  const std::string_view text = without_ending(line);
  const auto skip_spaces = [&](size_t at) {
    return std::min(text.find_first_not_of(' ', at), text.size());
  };
  const std::string_view method = text.substr(0, text.find(' '));
  const size_t target_at = skip_spaces(method.size());
  const std::string_view target = text.substr(target_at, text.find(' ', target_at) - target_at);
  if (const auto fault = check_target(target, method == "CONNECT")) {
    return refuse(fault->code, fault->reason, target_at + fault->offset);
  }

  StandIn stand_in{.version = {{0, 9}}};
  std::string_view version = "HTTP/1.0";
  size_t end = target_at + target.size();
  if (end < text.size()) {
    end = skip_spaces(end);
    if (const auto fault = check_protocol(method, text, end)) return std::unexpected(*fault);
    const auto read = read_version(text, end, strictness, stand_in);
    if (!read) return std::unexpected(read.error());
    version = *read;
  }
  if (end < text.size() || !has_usable_ending(line, strictness)) {
    return refuse("INVALID_VERSION", "Expected CRLF after version", end + 1);
  }
  stand_in.line.append(method).append(" ").append(target).append(" ").append(version).append(
      "\r\n");
  return stand_in;
}

Verdict judge_status_line(std::string_view line, Strictness strictness) {
  const std::string_view text = without_ending(line);
  StandIn stand_in;
  size_t version_end = 0;
  const auto version = read_version(text, version_end, strictness, stand_in);
  if (!version) return std::unexpected(version.error());
  if (!text.substr(version_end).starts_with(' ')) {
    return refuse("INVALID_VERSION", "Expected space after version", version_end);
  }
  const std::string_view rest = text.substr(version_end + 1);
  const size_t digits = std::ranges::find_if_not(rest, is_digit) - rest.begin();
  if (digits < 3) return refuse("INVALID_STATUS", "Invalid status code", version_end + 1 + digits);
  if (rest.size() > 3 && rest[3] != ' ') {
    return refuse("INVALID_STATUS", "Invalid response status", version_end + 5);
  }
  if (const size_t stray = text.find('\r'); stray != std::string_view::npos) {
    return refuse("STRICT", "Expected LF after CR", stray + 1);
  }
  if (!has_usable_ending(line, strictness)) {
    return refuse("CR_EXPECTED", "Missing expected CR after response line", line.size());
  }
  stand_in.value = rest.substr(std::min<size_t>(rest.size(), 4));
  stand_in.line.append(*version).append(" ").append(rest.substr(0, 3)).append(" \r\n");
  return stand_in;
}

Verdict judge_field_line(std::string_view line, Strictness strictness) {
  if (line == "\n") {
    if (strictness == Strictness::kInsecure) return StandIn{.line = "\r\n"};
    return refuse("INVALID_HEADER_TOKEN", "Invalid header field char", 1);
  }
  if (line.starts_with(' ') || line.starts_with('\t')) {
    return refuse("INVALID_HEADER_TOKEN", "Unexpected whitespace after header value", 0);
  }
  const std::string_view text = without_ending(line);
  const std::string_view name = text.substr(0, token_length(text));
  if (line[name.size()] == ' ' && (equals_ignoring_case(name, "content-length") ||
                                   equals_ignoring_case(name, "transfer-encoding"))) {
    return refuse("INVALID_HEADER_TOKEN", "Invalid header field char", name.size() + 1);
  }
  if (name.empty() || line[name.size()] != ':') {
    return refuse("INVALID_HEADER_TOKEN", "Invalid header token", name.size());
  }
  const std::string_view value = trim(text.substr(name.size() + 1));
  const size_t value_at = value.data() - line.data();
  if (const size_t valid = field_value_length(value, strictness); valid < value.size()) {
    if (value[valid] == '\r') {
      return refuse("LF_EXPECTED", "Missing expected LF after header value", value_at + valid + 1);
    }
    return refuse("INVALID_HEADER_TOKEN", "Invalid header value char", value_at + valid);
  }
  if (!has_usable_ending(line, strictness)) {
    return refuse("CR_EXPECTED", "Missing expected CR after header value", text.size());
  }

  StandIn stand_in{.line = std::string(name) + ": ", .value = value};
  if (equals_ignoring_case(name, "content-length")) {
    if (const auto fault = check_length(value, value_at)) return std::unexpected(*fault);
    stand_in.line.append(value);
  } else if (equals_ignoring_case(name, "transfer-encoding")) {
    stand_in.line.append(value);
  } else {
    // Of the other values, the scanner heeds only these options of a connection.
    stand_in.line.append("x");
    for (const std::string_view option : {"close", "keep-alive", "upgrade"}) {
      if (list_has(value, option)) stand_in.line.append(",").append(option);
    }
  }
  stand_in.line.append("\r\n");
  return stand_in;
}

size_t hex_length(std::string_view text) {
  return std::ranges::find_if_not(text, [](uint8_t byte) { return std::isxdigit(byte) != 0; }) -
         text.begin();
}

std::optional<Fault> check_chunk_size_line(std::string_view line, bool is_lenient) {
  constexpr size_t kMostDigits = 16;
  size_t at = hex_length(line);
  const auto sees = [&](std::string_view any) {
    return at < line.size() && any.contains(line[at]);
  };
  const size_t zeros = std::min(line.find_first_not_of('0'), at);
  if (at - zeros > kMostDigits) {
    return Fault{"INVALID_CHUNK_SIZE", "Chunk size overflow", zeros + kMostDigits + 1};
  }
  Fault stray{"INVALID_CHUNK_SIZE", "Invalid character in chunk size"};
  if (at == 0 && !line.empty()) return stray;
  const char* lacks_cr = "Missing expected CR after chunk size";
  while (is_lenient && sees(" \t")) ++at;
  while (sees(";")) {
    ++at;
    if (sees(" \r")) return Fault{"STRICT", "Invalid character in chunk extensions", at + 1};
    at += token_length(line.substr(at));
    stray = {"STRICT", "Invalid character in chunk extensions name"};
    lacks_cr = "Missing expected CR after chunk extension name";
    if (!sees("=")) continue;
    at += 1 + token_length(line.substr(at + 1));
    stray.reason = "Invalid character in chunk extensions value";
    lacks_cr = "Missing expected CR after chunk extension value";
    if (!sees("\"")) continue;
    const size_t valid = at + field_value_length(line.substr(at), Strictness::kStrict);
    for (++at; at < valid && !sees("\""); ++at) at += sees("\\") ? 1 : 0;
    if (at >= valid && valid < line.size()) {
      return Fault{"STRICT", "Invalid character in chunk extensions quoted value", valid + 1};
    }
    ++at;
  }
  if (at >= line.size()) return std::nullopt;
  if (sees("\n"))
    return is_lenient ? std::nullopt : std::optional(Fault{"CR_EXPECTED", lacks_cr, at + 1});
  if (!sees("\r")) return Fault{stray.code, stray.reason, at + 1};
  if (++at == line.size() || sees("\n")) return std::nullopt;
  return Fault{"STRICT", "Expected LF after chunk size", at};
}

}  // namespace spindle::http1
