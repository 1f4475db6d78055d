#include "protocols/http2/fields.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "protocols/http1/grammar.h"

namespace spindle::http2 {
namespace {

constexpr auto kSingleValued = std::to_array<std::string_view>({":status",
                                                                ":method",
                                                                ":authority",
                                                                ":scheme",
                                                                ":path",
                                                                ":protocol",
                                                                "access-control-allow-credentials",
                                                                "access-control-max-age",
                                                                "access-control-request-method",
                                                                "age",
                                                                "authorization",
                                                                "content-encoding",
                                                                "content-language",
                                                                "content-length",
                                                                "content-location",
                                                                "content-md5",
                                                                "content-range",
                                                                "content-type",
                                                                "date",
                                                                "dnt",
                                                                "etag",
                                                                "expires",
                                                                "from",
                                                                "host",
                                                                "if-match",
                                                                "if-modified-since",
                                                                "if-none-match",
                                                                "if-range",
                                                                "if-unmodified-since",
                                                                "last-modified",
                                                                "location",
                                                                "max-forwards",
                                                                "proxy-authorization",
                                                                "range",
                                                                "referer",
                                                                "retry-after",
                                                                "tk",
                                                                "upgrade-insecure-requests",
                                                                "user-agent",
                                                                "x-content-type-options"});
static_assert(kSingleValued.size() <= 64, "each has a bit in `singles_seen_`");

// RFC 9113, 8.2.2.
constexpr auto kOfConnection =
    std::to_array<std::string_view>({"connection", "upgrade", "http2-settings", "transfer-encoding",
                                     "keep-alive", "proxy-connection"});

std::optional<size_t> single_index(std::string_view name) {
  const auto* found = std::ranges::find(kSingleValued, name);
  if (found == kSingleValued.end()) return std::nullopt;
  return found - kSingleValued.begin();
}

// Names are Latin-1, and messages UTF-8.
std::unexpected<Error> refuse(const char* code, std::string message, std::string_view name,
                              std::string_view ending) {
  for (const unsigned char byte : name) {
    if (byte >= 0x80) message += static_cast<char>(0xc0 | byte >> 6);
    message += static_cast<char>(byte >= 0x80 ? 0x80 | (byte & 0x3f) : byte);
  }
  return fail(Error::type(code, message.append(ending)));
}

uint8_t* bytes_for_nghttp2(std::string_view text) {
  return reinterpret_cast<uint8_t*>(const_cast<char*>(text.data()));
}

}  // namespace

void FieldList::add(const Field& field) {
  entries_.push_back({text_.size(), field.name.size(), field.value.size(), field.is_sensitive});
  text_.append(field.name).append(field.value);
}

void FieldList::clear() {
  constexpr size_t kMostKept = 16 * size_t{1024};
  text_.clear();
  entries_.clear();
  if (text_.capacity() > kMostKept) text_.shrink_to_fit();
}

FieldList::Field FieldList::operator[](size_t index) const {
  const Entry& entry = entries_[index];
  const char* start = text_.data() + entry.offset;
  return {
      {start, entry.name_size}, {start + entry.name_size, entry.value_size}, entry.is_sensitive};
}

Repeat repeat_rule(std::string_view name) {
  if (name == "set-cookie") return Repeat::kListed;
  if (name == "cookie") return Repeat::kJoinedBySemicolon;
  return single_index(name) ? Repeat::kIgnored : Repeat::kJoinedByComma;
}

void FieldWriter::begin(Block block, bool is_strict) {
  block_ = block;
  is_strict_ = is_strict;
  singles_seen_ = 0;
  status_ = 0;
  pseudo_.clear();
  regular_.clear();
}

Result<void> FieldWriter::check(std::string_view name, std::string_view value) {
  const std::optional<size_t> single = single_index(name);
  if (single && is_strict_) {
    const uint64_t bit = uint64_t{1} << *single;
    if ((singles_seen_ & bit) != 0) {
      return refuse("ERR_HTTP2_HEADER_SINGLE_VALUE", "Header field \"", name,
                    "\" must only have a single value");
    }
    singles_seen_ |= bit;
  }
  if (name.starts_with(':')) {
    if (block_ == Block::kRequest ? single.has_value()
                                  : block_ == Block::kResponse && name == ":status") {
      return {};
    }
    return refuse("ERR_HTTP2_INVALID_PSEUDOHEADER", "\"", name,
                  "\" is an invalid pseudoheader or is used incorrectly");
  }
  if (single) return {};
  if (http1::token_length(name) != name.size()) {
    return refuse("ERR_INVALID_HTTP_TOKEN", "Header name must be a valid HTTP token [\"", name,
                  "\"]");
  }
  if (name == "te" ? value != "trailers" : std::ranges::contains(kOfConnection, name)) {
    return refuse("ERR_HTTP2_INVALID_CONNECTION_HEADERS",
                  "HTTP/1 Connection specific headers are forbidden: \"", name, "\"");
  }
  return {};
}

Result<void> FieldWriter::add(std::string_view given_name, std::string_view value,
                              bool is_sensitive) {
  if (given_name.empty()) return {};
  name_ = given_name;
  for (char& letter : name_) {
    if (letter >= 'A' && letter <= 'Z') letter |= 0x20;
  }
  if (Result<void> checked = check(name_, value); !checked) return checked;
  if (name_ == ":status") std::from_chars(value.begin(), value.end(), status_);
  (name_.starts_with(':') ? pseudo_ : regular_).add({name_, value, is_sensitive});
  return {};
}

std::span<const nghttp2_nv> FieldWriter::finish() {
  pairs_.clear();
  for (const FieldList* list : {&pseudo_, &regular_}) {
    for (size_t index = 0; index < list->count(); ++index) {
      const auto [name, value, is_sensitive] = (*list)[index];
      const uint8_t flags = is_sensitive ? NGHTTP2_NV_FLAG_NO_INDEX : NGHTTP2_NV_FLAG_NONE;
      pairs_.push_back(
          {bytes_for_nghttp2(name), bytes_for_nghttp2(value), name.size(), value.size(), flags});
    }
  }
  return pairs_;
}

}  // namespace spindle::http2
