#pragma once

#include "base/pinned.h"
#include "protocols/http1/scanner.h"
#include "protocols/http1/untidy_lines.h"

namespace spindle::http1 {

struct Limits {
  // Of the target or reason, and the names and values. Trailers have the same allowance again.
  uint32_t head_size = 16 * 1024;
  // Zero is no limit. A request with more is refused, and a response loses the rest.
  uint32_t field_count = 1000;
  Strictness strictness = Strictness::kStrict;
};

struct Head {
  enum Flag : uint8_t {
    kKeepsAlive = 1 << 0,
    kUpgrades = 1 << 1,
    // Nothing follows the head, and no `kComplete` will be reported.
    kIsWhole = 1 << 2,
    kHasHost = 1 << 3,
    kHasExpect = 1 << 4,
    kHasLength = 1 << 5,
    kHasEncoding = 1 << 6,
  };

  uint16_t method_or_status = 0;  // A method is an index into `kMethods`.
  uint8_t major = 1;
  uint8_t minor = 1;
  uint8_t flags = 0;
};

// Reads a connection's requests or responses as Node does: the strict layer over `Scanner`. What it
// reports does not depend on how the bytes are split, though a body may come in other pieces.
class Parser final : private Scanner::Sink, Pinned {
 public:
  enum class Event : uint8_t { kNeedMore, kHead, kBody, kComplete, kFault };

  Parser(bool reads_requests, Limits limits);

  // Takes from `input` up to the next event. At `kNeedMore` it has taken all. After `kFault` it
  // reports nothing else.
  Event next(std::string_view& input);
  // The peer has finished: gives `kComplete`, `kFault`, or `kNeedMore` between messages.
  Event finish();

  // The response that comes next has no body, whatever it claims.
  void expect_no_body() { skips_body_ = true; }
  // After `kHead`, gives up on the body: what follows is no longer HTTP.
  void abandon_message() { stage_ = Stage::kBetween; }

  bool is_between_messages() const { return stage_ == Stage::kBetween || stage_ == Stage::kClosed; }
  bool is_reading_head() const { return stage_ == Stage::kStartLine || stage_ == Stage::kFields; }

  // The views are good until the next call to `next`.
  const Head& head() const { return head_; }
  std::string_view target_or_reason() const {
    return std::string_view(text_).substr(0, target_size_);
  }
  // The head's fields, or at `kComplete` the trailers. Each is a byte for its id (see `Scanner`),
  // two for the length of its name and three for that of its value, lowest first, then those two.
  std::string_view fields() const { return std::string_view(text_).substr(target_size_); }
  std::string_view body() const { return body_; }
  // Its offset is from where `input` was left.
  const Fault& fault() const { return fault_; }

 private:
  enum class Stage : uint8_t {
    kBetween,
    kStartLine,
    kFields,
    kBody,
    kChunkSize,
    kTrailers,
    kUnframed,
    kClosed,
    kFailed,
  };

  bool on_request_line(std::string_view method, std::string_view target, int minor) override;
  bool on_status_line(int status, std::string_view reason, int minor) override;
  bool on_field(const Scanner::Field& field) override;
  void on_chunk_size(uint64_t size) override;
  void on_body(std::string_view bytes, bool ends_chunk) override;

  Event advance(std::string_view& input);
  Event advance_held(std::string_view& input);
  bool begin_message();
  Event scan_lines(std::string_view& input);
  Event scan_chunk_size(std::string_view& input);
  std::optional<Fault> scan_stand_in(std::string_view line);
  std::optional<Fault> framing_fault(Scanner::Role role, std::string_view value) const;
  // A response's framing may be untidy, since no request can hide behind it.
  bool is_lenient() const {
    return !reads_requests_ && limits_.strictness == Strictness::kInsecure;
  }
  void forget_length();
  bool open_head(int code, std::string_view target, int minor);
  bool count(size_t size);
  Event end_head();
  Event end_message();
  Event refuse(Fault fault);
  void release_text();

  std::unique_ptr<Scanner> scanner_;
  Limits limits_;
  Stage stage_ = Stage::kBetween;
  bool reads_requests_;
  bool skips_body_ = false;
  bool follows_chunk_ = false;
  bool ends_chunked_ = false;
  uint8_t encoding_id_ = 0;
  Head head_;
  uint32_t target_size_ = 0;
  uint32_t field_count_ = 0;
  size_t counted_ = 0;
  std::string text_;
  std::string held_;  // The start of a line whose end has not come.
  std::string_view body_;
  std::string_view scanned_;
  const StandIn* stand_in_ = nullptr;
  Fault fault_{};
};

}  // namespace spindle::http1
