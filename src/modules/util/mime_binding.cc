// MIME types, as the WHATWG MIME Sniffing standard parses them.
#include "engine/binding.h"

namespace spindle {
namespace {

using Parameters = std::vector<std::pair<std::string, std::string>>;
constexpr std::string_view kWhitespace = " \t\r\n";
constexpr size_t kNone = std::string_view::npos;

bool is_token_char(char c) {
  return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') ||
         std::string_view("!#$%&'*+-.^_`|~").contains(c);
}

// The index of the first character that a token may not hold, or -1.
int first_non_token(std::string_view text) {
  const auto found = std::ranges::find_if_not(text, is_token_char);
  return found == text.end() ? -1 : static_cast<int>(found - text.begin());
}

// The same for a value, which may hold tabs and printable Latin-1.
int first_non_value(std::string_view text) {
  int index = 0;
  for (const uint8_t byte : as_bytes(text)) {
    if ((byte < 0x20 && byte != '\t') || byte == 0x7F || byte > 0xC3) return index;
    if (byte < 0x80 || byte >= 0xC0) ++index;
  }
  return -1;
}

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  for (char& c : lowered) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c | 0x20) : c;
  return lowered;
}

std::string_view trim_end(std::string_view text) {
  return text.substr(0, text.find_last_not_of(kWhitespace) + 1);
}

void skip_whitespace(std::string_view& rest) {
  rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(kWhitespace)));
}

std::string_view take_until(std::string_view& rest, std::string_view stops) {
  const std::string_view taken = rest.substr(0, rest.find_first_of(stops));
  rest.remove_prefix(taken.size());
  return taken;
}

std::string take_quoted(std::string_view& rest) {
  std::string value;
  size_t at = 1;
  for (; at < rest.size() && rest[at] != '"'; ++at) {
    if (rest[at] == '\\' && at + 1 < rest.size()) ++at;
    value += rest[at];
  }
  rest.remove_prefix(at);
  take_until(rest, ";");
  return value;
}

// `rest` is empty or starts with ';'. Malformed parameters are skipped; repeated ones are kept.
Parameters parse_parameters(std::string_view rest) {
  Parameters parameters;
  while (!rest.empty()) {
    rest.remove_prefix(1);
    skip_whitespace(rest);
    const std::string_view name = take_until(rest, ";=");
    if (!rest.starts_with('=')) continue;
    rest.remove_prefix(1);
    const bool is_quoted = rest.starts_with('"');
    std::string value =
        is_quoted ? take_quoted(rest) : std::string(trim_end(take_until(rest, ";")));
    if (name.empty() || first_non_token(name) >= 0 || first_non_value(value) >= 0) continue;
    if (is_quoted || !value.empty()) parameters.emplace_back(lower_case(name), std::move(value));
  }
  return parameters;
}

Error invalid(std::string_view part, std::string_view whole, int index) {
  std::string message = "The MIME syntax for a ";
  message.append(part).append(" in \"").append(whole).append("\" is invalid");
  if (index >= 0) message += " at " + std::to_string(index);
  return Error::type("ERR_INVALID_MIME_SYNTAX", message);
}

// Returns the token in lower case. `whole` is what a failure quotes.
Result<std::string> check_token(std::string_view part, std::string_view token,
                                std::string_view whole) {
  const int index = first_non_token(token);
  if (token.empty() || index >= 0) return fail(invalid(part, whole, index));
  return lower_case(token);
}

Result<void> check_value(std::string_view value) {
  const int index = first_non_value(value);
  if (index >= 0) return fail(invalid("parameter value", value, index));
  return {};
}

Result<std::tuple<std::string, std::string, Parameters>> parse(std::string_view whole) {
  std::string_view rest = trim_end(whole);
  skip_whitespace(rest);
  const bool has_slash = rest.find('/') != kNone;
  auto type = check_token("type", take_until(rest, "/"), whole);
  if (!type) return fail(type.error());
  if (!has_slash) return fail(invalid("type", whole, -1));
  rest.remove_prefix(1);
  auto subtype = check_token("subtype", trim_end(take_until(rest, ";")), whole);
  if (!subtype) return fail(subtype.error());
  return std::tuple{*type, *subtype, parse_parameters(rest)};
}

std::string quote_if_needed(std::string_view value) {
  if (!value.empty() && first_non_token(value) < 0) return std::string(value);
  std::string quoted = "\"";
  for (const char c : value) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c;
  }
  return quoted + '"';
}

constexpr js::Member kMembers[] = {
    js::function<&parse>("parse"),
    js::function<&check_token>("checkToken"),
    js::function<&check_value>("checkValue"),
    js::function<&quote_if_needed>("quoteIfNeeded"),
};

}  // namespace

extern constexpr js::Module kMimeBinding{"mime", kMembers};

}  // namespace spindle
