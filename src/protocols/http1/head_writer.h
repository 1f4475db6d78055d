#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace spindle::http1 {

// What is known of an outgoing message. modules/http/outgoing_headers.ts has the same bits.
enum Outgoing : uint32_t {
  // Both given and decided.
  kKeepsAlive = 1 << 0,
  kIsChunked = 1 << 1,
  // Given.
  kSendsDate = 1 << 2,
  kMayChunk = 1 << 3,
  kHasBody = 1 << 4,
  kHasAgent = 1 << 5,
  kOffersKeepAliveHint = 1 << 6,
  kReachedRequestLimit = 1 << 7,
  kForbidsChunks = 1 << 8,
  kOmitsConnection = 1 << 9,
  kOmitsLength = 1 << 10,
  kOmitsEncoding = 1 << 11,
  // Decided.
  kIsLast = 1 << 12,
  kExpects = 1 << 13,
  kPromisesTrailers = 1 << 14,
  // As on Node, a head that leaves together with UTF-8 text is UTF-8 too, unless it names a file.
  // This is set only where that makes a difference.
  kFollowsBodyEncoding = 1 << 15,
};

struct HeadFacts {
  uint32_t flags;
  int64_t body_size;  // Negative if it is not known.
  uint32_t keep_alive_seconds;
  uint32_t request_limit;
};

// `head` holds a start line and valid fields, each with its CRLF. Adds the date, the fields that
// frame the message and manage the connection, and the blank line. Returns the new flags.
uint32_t complete_head(std::string& head, HeadFacts facts);

}  // namespace spindle::http1
