#pragma once

#include <nghttp2/nghttp2.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace spindle::http2 {

// The fields of one header block, in order.
class FieldList {
 public:
  struct Field {
    std::string_view name;
    std::string_view value;
    bool is_sensitive;
  };

  void add(const Field& field);
  void clear();

  size_t count() const { return entries_.size(); }
  size_t text_size() const { return text_.size(); }
  // As SETTINGS_MAX_HEADER_LIST_SIZE counts it (RFC 9113, 6.5.2).
  size_t size() const { return text_.size() + 32 * entries_.size(); }
  // Valid until the list next changes.
  Field operator[](size_t index) const;

 private:
  struct Entry {
    size_t offset;
    size_t name_size;
    size_t value_size;
    bool is_sensitive;
  };

  std::string text_;
  std::vector<Entry> entries_;
};

// What becomes of a field that arrives more than once.
enum class Repeat : uint8_t { kIgnored, kListed, kJoinedBySemicolon, kJoinedByComma };
Repeat repeat_rule(std::string_view name);

// Checks the fields that a script wants to send, and puts them in the form that HTTP/2 needs.
class FieldWriter {
 public:
  // The order is shared with modules/http2/headers.ts.
  enum class Block : uint8_t { kRequest, kResponse, kTrailers };

  // If `is_strict`, a field that is defined to have one value may not be given several.
  void begin(Block block, bool is_strict);
  Result<void> add(std::string_view given_name, std::string_view value, bool is_sensitive);

  // With the pseudo-headers first. Valid until the next call.
  std::span<const nghttp2_nv> finish();
  // Zero if there is none.
  int status() const { return status_; }

 private:
  Result<void> check(std::string_view name, std::string_view value);

  Block block_ = Block::kRequest;
  bool is_strict_ = true;
  uint64_t singles_seen_ = 0;
  int status_ = 0;
  std::string name_;
  FieldList pseudo_;
  FieldList regular_;
  std::vector<nghttp2_nv> pairs_;
};

}  // namespace spindle::http2
