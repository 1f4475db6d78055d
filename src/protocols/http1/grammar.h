#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

// The small words of HTTP (RFC 9110), for messages in both directions.
namespace spindle::http1 {

// The methods that Node accepts, in the order of `http.METHODS`.
inline constexpr auto kMethods = std::to_array<std::string_view>(
    {"ACL",       "BIND",      "CHECKOUT", "CONNECT",  "COPY",   "DELETE",     "GET",
     "HEAD",      "LINK",      "LOCK",     "M-SEARCH", "MERGE",  "MKACTIVITY", "MKCALENDAR",
     "MKCOL",     "MOVE",      "NOTIFY",   "OPTIONS",  "PATCH",  "POST",       "PROPFIND",
     "PROPPATCH", "PURGE",     "PUT",      "QUERY",    "REBIND", "REPORT",     "SEARCH",
     "SOURCE",    "SUBSCRIBE", "TRACE",    "UNBIND",   "UNLINK", "UNLOCK",     "UNSUBSCRIBE"});

std::optional<uint8_t> method_index(std::string_view name);

// How much is let through. `kRelaxed` adds control characters in field values, and `kInsecure`
// also bare line feeds, folded fields and any version. No level accepts a request whose
// framing is ambiguous.
enum class Strictness : uint8_t { kStrict, kRelaxed, kInsecure };

// These give the length of the longest valid prefix.
size_t token_length(std::string_view text);
size_t field_value_length(std::string_view text, Strictness strictness);

// `lower` is in lower case.
inline bool equals_ignoring_case(std::string_view text, std::string_view lower) {
  if (text.size() != lower.size()) return false;
  for (size_t index = 0; index < text.size(); ++index) {
    const char letter = text[index];
    if ((letter >= 'A' && letter <= 'Z' ? letter + ('a' - 'A') : letter) != lower[index])
      return false;
  }
  return true;
}

std::string_view trim(std::string_view text);
// Whether a comma-separated list has the element `lower`.
bool list_has(std::string_view list, std::string_view lower);
std::string_view last_of_list(std::string_view list);

}  // namespace spindle::http1
