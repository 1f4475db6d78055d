#include "protocols/http1/head_writer.h"

#include <array>
#include <charconv>
#include <cstdio>
#include <cstring>

#include "base/clock.h"
#include "protocols/http1/grammar.h"

namespace spindle::http1 {
namespace {

// The fields that the script has set itself.
struct Present {
  bool connection = false;
  bool length = false;
  bool encoding = false;
  bool file_name = false;
};

std::string_view date_line() {
  thread_local time_t cached_second = 0;
  thread_local std::array<char, 64> line;
  thread_local int size = 0;
  const time_t second = read_clock(CLOCK_REALTIME_COARSE) / kSecond;
  if (second != cached_second) {
    cached_second = second;
    tm parts{};
    gmtime_r(&second, &parts);
    // Not strftime, whose names follow the locale.
    size =
        std::snprintf(line.data(), line.size(), "Date: %.3s, %02d %.3s %04d %02d:%02d:%02d GMT\r\n",
                      &"SunMonTueWedThuFriSat"[3L * parts.tm_wday], parts.tm_mday,
                      &"JanFebMarAprMayJunJulAugSepOctNovDec"[3L * parts.tm_mon],
                      parts.tm_year + 1900, parts.tm_hour, parts.tm_min, parts.tm_sec);
  }
  return {line.data(), static_cast<size_t>(size)};
}

void append_number(std::string& text, uint64_t number) {
  std::array<char, 20> digits;
  text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
}

bool is_ascii(std::string_view text) {
  uint64_t seen = 0;
  for (uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    seen |= word;
  }
  for (const uint8_t byte : text) seen |= byte;
  return (seen & 0x8080808080808080) == 0;
}

Present survey(std::string_view head, uint32_t& flags) {
  Present present;
  for (size_t start = head.find('\n') + 1, end = 0; start != 0 && start < head.size();
       start = end + 1) {
    end = head.find('\n', start);
    const std::string_view line = head.substr(start, end - start - 1);
    const auto is = [&](std::string_view name) {
      return line.size() > name.size() && line[name.size()] == ':' &&
             equals_ignoring_case(line.substr(0, name.size()), name);
    };
    const auto lists = [&](std::string_view item) {
      return list_has(line.substr(line.find(':') + 1), item);
    };
    if (is("content-length")) {
      present.length = true;
    } else if (is("connection")) {
      present.connection = true;
      flags |= lists("close") ? kIsLast : kKeepsAlive;
    } else if (is("transfer-encoding")) {
      present.encoding = true;
      if (lists("chunked")) flags |= kIsChunked;
    } else if (is("date")) {
      flags &= ~kSendsDate;
    } else if (is("keep-alive")) {
      flags &= ~kOffersKeepAliveHint;
    } else if (is("expect")) {
      flags |= kExpects;
    } else if (is("trailer")) {
      flags |= kPromisesTrailers;
    } else if (is("content-disposition")) {
      present.file_name = true;
    }
  }
  return present;
}

void add_connection(std::string& head, HeadFacts& facts, const Present& present) {
  uint32_t& flags = facts.flags;
  const bool keeps_alive = (flags & kKeepsAlive) != 0;
  if ((flags & kOmitsConnection) != 0) {
    if (!keeps_alive) flags |= kIsLast;
    return;
  }
  const bool can_persist =
      keeps_alive && (present.length || (flags & (kMayChunk | kHasAgent)) != 0);
  if (!can_persist) flags |= kIsLast;
  if (!can_persist || (flags & kReachedRequestLimit) != 0) {
    head.append("Connection: close\r\n");
    return;
  }
  head.append("Connection: keep-alive\r\n");
  if ((flags & kOffersKeepAliveHint) == 0) return;
  append_number(head.append("Keep-Alive: timeout="), facts.keep_alive_seconds);
  if (facts.request_limit > 0) append_number(head.append(", max="), facts.request_limit);
  head.append("\r\n");
}

void add_framing(std::string& head, HeadFacts& facts) {
  uint32_t& flags = facts.flags;
  const bool may_frame = (flags & kMayChunk) != 0;
  if ((flags & kHasBody) == 0) {
    flags &= ~kIsChunked;
  } else if (may_frame && facts.body_size >= 0 &&
             (flags & (kPromisesTrailers | kOmitsLength)) == 0) {
    append_number(head.append("Content-Length: "), facts.body_size);
    head.append("\r\n");
  } else if (may_frame && (flags & kOmitsEncoding) == 0) {
    head.append("Transfer-Encoding: chunked\r\n");
    flags |= kIsChunked;
  } else {
    flags |= kIsLast;  // Only the close can end this body.
  }
}

}  // namespace

uint32_t complete_head(std::string& head, HeadFacts facts) {
  uint32_t& flags = facts.flags;
  const Present present = survey(head, flags);
  if (!present.file_name && !is_ascii(head)) flags |= kFollowsBodyEncoding;
  if ((flags & kSendsDate) != 0) head.append(date_line());
  // A peer may or may not wait for the last chunk of a message that cannot have a body.
  if ((flags & kIsChunked) != 0 && (flags & kForbidsChunks) != 0)
    flags &= ~(kIsChunked | kKeepsAlive);
  if (!present.connection) add_connection(head, facts, present);
  if (!present.length && !present.encoding) add_framing(head, facts);
  head.append("\r\n");
  return flags;
}

}  // namespace spindle::http1
