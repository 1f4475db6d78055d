#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Parses the URLs that services meet, and leaves the Standard's odd corners (doubtful and
// numeric hosts, drive letters, backslashes, white space) to the whatwg-url package.
namespace spindle::url {

// Where the parts of a serialised URL lie. url.ts reads these in the same order.
struct Bounds {
  uint32_t scheme_end;  // After the colon.
  uint32_t host_start;  // Equal to `scheme_end` if there is no authority.
  uint32_t host_end;
  uint32_t path_start;
  uint32_t query_start;  // At the question mark, or equal to `fragment_start`.
  uint32_t fragment_start;
};

Bounds locate(std::string_view href);

// Recognises, in one pass, most http and https URLs that parsing would leave unchanged.
std::optional<Bounds> locate_if_canonical(std::string_view input);

enum class Verdict : uint8_t { kParsed, kInvalid, kUnusual };

// `base` is a serialised URL, or empty.
Verdict parse(std::string_view input, std::string_view base, std::string& href);

}  // namespace spindle::url
