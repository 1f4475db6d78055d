#include "protocols/http1/parser.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace spindle::http1 {
namespace {

using Role = Scanner::Role;
using Outcome = Scanner::Outcome;

constexpr size_t kNone = std::string_view::npos;
constexpr size_t kLongestChunkExtensions = 16 * 1024;
// What a line holds besides the bytes that count towards a limit.
constexpr size_t kLineSlack = 64;
constexpr size_t kLongestName = 0xffff;
constexpr size_t kLongestValue = 0xffffff;
constexpr size_t kFieldPrefixSize = 6;
constexpr size_t kLargestSpare = 32 * 1024;
constexpr uint8_t kConnect = std::ranges::find(kMethods, "CONNECT") - kMethods.begin();

constexpr Fault kHeaderOverflow{"HEADER_OVERFLOW", "Header overflow"};
constexpr Fault kExtensionsOverflow{"CHUNK_EXTENSIONS_OVERFLOW", "Chunk extensions overflow"};
constexpr Fault kBadEncoding{"INVALID_TRANSFER_ENCODING",
                             "Invalid `Transfer-Encoding` header value"};

// Parsers on a thread pass one buffer round, so that an idle connection holds none.
std::string& spare_text() {
  thread_local std::string spare;
  return spare;
}

bool is_within(std::string_view part, std::string_view whole) {
  return std::less_equal()(whole.data(), part.data()) &&
         std::less_equal()(part.data(), whole.data() + whole.size());
}

// The name and the value of an unfinished line, as far as they have come.
size_t field_size_so_far(std::string_view line) {
  line = line.substr(0, line.find('\r'));
  const size_t colon = line.find(':');
  return colon == kNone ? line.size() : colon + trim(line.substr(colon + 1)).size();
}

Fault at_end_of(std::string_view input, Fault fault) {
  fault.offset = input.size();
  return fault;
}

}  // namespace

Parser::Parser(bool reads_requests, Limits limits)
    : scanner_(Scanner::create(reads_requests, *this)),
      limits_(limits),
      reads_requests_(reads_requests) {}

Parser::Event Parser::next(std::string_view& input) {
  if (!held_.empty()) return advance_held(input);
  const Event event = advance(input);
  if (event == Event::kNeedMore && !input.empty()) held_ = std::exchange(input, {});
  return event;
}

// Moves over only as much as ends the held line, and one byte more, which the scanner must see to
// rule out a fold. So a body is never copied, and a line is scanned once however slowly it comes.
Parser::Event Parser::advance_held(std::string_view& input) {
  while (!input.empty()) {
    const bool has_line = held_.ends_with('\n');
    const size_t line_end = has_line ? 0 : input.find('\n');
    const size_t moved = std::min(line_end, input.size() - 1) + 1;
    held_.append(input.substr(0, moved));
    input.remove_prefix(moved);
    const size_t longest =
        stage_ == Stage::kChunkSize ? kLongestChunkExtensions : limits_.head_size - counted_;
    if (line_end == kNone && held_.size() > kLineSlack && held_.size() < longest) continue;

    std::string_view held = held_;
    const Event event = advance(held);
    if (event == Event::kFault) {
      fault_.offset -= std::min(fault_.offset, held.size() - std::min(held.size(), moved));
      input = {input.data() - std::min(held.size(), moved),
               input.size() + std::min(held.size(), moved)};
    }
    if (event == Event::kNeedMore && !held.empty()) {
      held_.erase(0, held_.size() - held.size());
      continue;
    }
    // An event comes at the end of a line, and so leaves nothing over.
    std::string().swap(held_);
    return event == Event::kNeedMore ? next(input) : event;
  }
  return Event::kNeedMore;
}

// At `kNeedMore`, what is left of `input` is the start of a line.
Parser::Event Parser::advance(std::string_view& input) {
  switch (stage_) {
    case Stage::kBetween:
    case Stage::kClosed:
      release_text();
      while (input.starts_with('\r') || input.starts_with('\n')) input.remove_prefix(1);
      if (input.empty()) return Event::kNeedMore;
      if (!begin_message()) return Event::kFault;
      [[fallthrough]];
    case Stage::kStartLine:
    case Stage::kFields:
    case Stage::kTrailers:
      return scan_lines(input);
    case Stage::kBody:
      if (scanner_->is_done()) return end_message();
      if (input.empty()) return Event::kNeedMore;
      scanner_->scan(input);
      return Event::kBody;
    case Stage::kChunkSize:
      return scan_chunk_size(input);
    case Stage::kUnframed:
      return refuse({"INVALID_TRANSFER_ENCODING", "Request has invalid `Transfer-Encoding`"});
    case Stage::kFailed:
      break;
  }
  return Event::kFault;
}

bool Parser::begin_message() {
  if (stage_ == Stage::kClosed) {
    refuse({"CLOSED_CONNECTION", "Data after `Connection: close`", 1});
    return false;
  }
  stage_ = Stage::kStartLine;
  head_ = {};
  counted_ = field_count_ = 0;
  follows_chunk_ = ends_chunked_ = false;
  text_.swap(spare_text());
  scanner_->begin_message(skips_body_);
  return true;
}

void Parser::release_text() {
  target_size_ = 0;
  text_.clear();
  if (text_.capacity() <= std::string().capacity()) return;
  if (text_.capacity() <= kLargestSpare) text_.swap(spare_text());
  if (text_.capacity() > std::string().capacity()) std::string().swap(text_);
}

Parser::Event Parser::scan_lines(std::string_view& input) {
  while (!scanner_->has_head()) {
    scanned_ = input;
    const Outcome outcome = input.empty() ? Outcome::kNeedMore : scanner_->scan(input);
    if (outcome == Outcome::kProgress) continue;
    if (stage_ == Stage::kFailed) {
      return refuse(fault_.code == kHeaderOverflow.code ? at_end_of(input, fault_) : fault_);
    }
    // The scanner takes the blank line before it checks that line's second byte.
    const std::string_view taken = scanned_.substr(0, scanned_.size() - input.size());
    if (outcome == Outcome::kRefused && !taken.empty() && !taken.ends_with('\n')) {
      input = scanned_.substr(taken.size() - 2);
      return refuse({"STRICT", "Expected LF after headers", 1});
    }

    const size_t line_end = input.find('\n');
    const bool is_whole_line =
        line_end != kNone && (outcome == Outcome::kRefused || line_end == 0 ||
                              input[line_end - 1] != '\r' || stage_ == Stage::kStartLine);
    if (!is_whole_line) {
      if (stage_ == Stage::kStartLine) {
        if (const auto fault = check_opening(input, reads_requests_)) return refuse(*fault);
      }
      const size_t least = stage_ == Stage::kStartLine ? 0 : counted_ + field_size_so_far(input);
      if (least < limits_.head_size && counted_ + input.size() < limits_.head_size + kLineSlack) {
        return Event::kNeedMore;
      }
      return refuse(at_end_of(input, kHeaderOverflow));
    }
    if (const auto fault = scan_stand_in(input.substr(0, line_end + 1))) return refuse(*fault);
    input.remove_prefix(line_end + 1);
  }
  return stage_ == Stage::kTrailers ? end_message() : end_head();
}

std::optional<Fault> Parser::scan_stand_in(std::string_view line) {
  if (stage_ == Stage::kFields && fields().empty() && line.starts_with(' ')) {
    return Fault{"UNEXPECTED_SPACE", "Unexpected space after start line", 1};
  }
  const auto judge = stage_ != Stage::kStartLine ? judge_field_line
                     : reads_requests_           ? judge_request_line
                                                 : judge_status_line;
  Verdict verdict = judge(line, limits_.strictness);
  if (!verdict) return verdict.error();

  const std::string_view name = line.substr(0, token_length(line));
  Role role = equals_ignoring_case(name, "content-length")      ? Role::kContentLength
              : equals_ignoring_case(name, "transfer-encoding") ? Role::kTransferEncoding
                                                                : Role::kOther;
  // Where both are let through, the encoding decides (RFC 9112, 6.3).
  const bool is_overruled = is_lenient() && role == Role::kContentLength && ends_chunked_;
  if (is_overruled) role = Role::kOther;
  if (is_lenient() && role == Role::kTransferEncoding) forget_length();
  if (std::optional<Fault> fault = framing_fault(role, verdict->value.value_or(""))) {
    fault->offset = name.size() + (fault->offset > 0 ? 2 : 1);
    return fault;
  }
  stand_in_ = &*verdict;
  Outcome outcome = Outcome::kProgress;
  if (is_overruled || (role == Role::kTransferEncoding && ends_chunked_)) {
    // It has no effect, and the scanner would refuse it. Some proxies repeat a response's encoding.
    scanned_ = line;
    const uint8_t id = is_overruled ? 0 : encoding_id_;
    if (!on_field({id, role, name, *verdict->value})) outcome = Outcome::kRefused;
  } else {
    scanned_ = verdict->line.append("x");  // The byte that rules out a fold.
    std::string_view rest = scanned_;
    outcome = scanner_->scan(rest);
  }
  stand_in_ = nullptr;
  if (outcome != Outcome::kRefused) return std::nullopt;
  return stage_ == Stage::kFailed ? fault_ : Fault{"INVALID_HEADER_TOKEN", "Invalid header token"};
}

// Only a new message makes the scanner forget. As one of HTTP/1.0, it is its connection's last.
void Parser::forget_length() {
  if ((head_.flags & Head::kHasLength) == 0) return;
  head_.flags &= ~Head::kHasLength;
  const std::string line =
      "HTTP/1.0 " + std::to_string(1000 + head_.method_or_status).substr(1) + " \r\n";
  std::string_view opening = line;
  scanner_->begin_message(skips_body_);
  scanner_->scan(opening);
}

// Whatever could make two programs disagree on where the message ends.
std::optional<Fault> Parser::framing_fault(Role role, std::string_view value) const {
  const bool has_length = (head_.flags & Head::kHasLength) != 0;
  if (role == Role::kContentLength) {
    if (has_length) return Fault{"UNEXPECTED_CONTENT_LENGTH", "Duplicate Content-Length", 1};
    if ((head_.flags & Head::kHasEncoding) == 0) return std::nullopt;
    return Fault{"INVALID_CONTENT_LENGTH",
                 "Content-Length can't be present with Transfer-Encoding"};
  }
  if (role != Role::kTransferEncoding) return std::nullopt;
  if (has_length) {
    return Fault{"INVALID_TRANSFER_ENCODING",
                 "Transfer-Encoding can't be present with Content-Length"};
  }
  if (value.empty()) return Fault{"INVALID_TRANSFER_ENCODING", "Empty Transfer-Encoding"};
  const size_t last_comma = value.rfind(',');
  const bool chunks_early = last_comma != kNone && list_has(value.substr(0, last_comma), "chunked");
  if (reads_requests_ ? ends_chunked_ || chunks_early
                      : ends_chunked_ && !equals_ignoring_case(value, "chunked")) {
    return kBadEncoding;
  }
  return std::nullopt;
}

bool Parser::count(size_t size) {
  counted_ += size;
  if (counted_ < limits_.head_size) return true;
  refuse(kHeaderOverflow);
  return false;
}

bool Parser::open_head(int code, std::string_view target, int minor) {
  if (stage_ != Stage::kStartLine) return true;  // The line is of our own making.
  head_.method_or_status = code;
  head_.minor = minor;
  if (stand_in_ != nullptr) {
    target = stand_in_->value.value_or(target);
    if (stand_in_->version) std::tie(head_.major, head_.minor) = *stand_in_->version;
  }
  text_.assign(target);
  target_size_ = target.size();
  stage_ = Stage::kFields;
  return count(target.size());
}

bool Parser::on_request_line(std::string_view method, std::string_view target, int minor) {
  const std::optional<uint8_t> index = method_index(method);
  return index && !check_target(target, index == kConnect) && open_head(*index, target, minor);
}

bool Parser::on_status_line(int status, std::string_view reason, int minor) {
  return open_head(status, reason, minor);
}

// A line that is refused here without a fault goes to `scan_stand_in`, which names it.
bool Parser::on_field(const Scanner::Field& field) {
  const std::string_view name = field.name;
  const std::string_view value = stand_in_ != nullptr ? *stand_in_->value : field.value;
  const bool is_folded = !is_within(field.value, scanned_) ||
                         std::find(name.end(), field.value.begin(), '\n') != field.value.begin();
  const bool is_framing =
      field.role == Role::kContentLength || field.role == Role::kTransferEncoding;
  if (is_folded && (is_framing || limits_.strictness != Strictness::kInsecure)) {
    const size_t line_end = scanned_.find('\n', name.data() - scanned_.data());
    refuse({"INVALID_HEADER_TOKEN", "Unexpected whitespace after header value",
            line_end + 1 - (name.data() - scanned_.data())});
    return false;
  }
  if (is_framing && framing_fault(field.role, value)) return false;
  switch (field.role) {
    case Role::kContentLength:
      if (value.contains(',')) return false;
      head_.flags |= Head::kHasLength;
      break;
    case Role::kTransferEncoding:
      head_.flags |= Head::kHasEncoding;
      encoding_id_ = field.id;
      ends_chunked_ = equals_ignoring_case(last_of_list(value), "chunked");
      break;
    case Role::kUpgrade:
      if (!value.empty()) head_.flags |= Head::kUpgrades;
      break;
    case Role::kHost:
      head_.flags |= Head::kHasHost;
      break;
    case Role::kExpect:
      head_.flags |= Head::kHasExpect;
      break;
    case Role::kOther:
      break;
  }

  const bool is_extra = limits_.field_count > 0 && ++field_count_ > limits_.field_count;
  if ((is_extra && reads_requests_) || name.size() > kLongestName || value.size() > kLongestValue) {
    return count(limits_.head_size);
  }
  if (!count(name.size() + value.size())) return false;
  if (is_extra) return true;
  const size_t start = text_.size();
  text_.resize_and_overwrite(
      start + kFieldPrefixSize + name.size() + value.size(), [&](char* data, size_t size) {
        const uint64_t prefix = field.id | name.size() << 8 | value.size() << 24;
        std::memcpy(data + start, &prefix, kFieldPrefixSize);
        name.copy(data + start + kFieldPrefixSize, name.size());
        value.copy(data + size - value.size(), value.size());
        return size;
      });
  return true;
}

Parser::Event Parser::end_head() {
  const Scanner::Framing framing = scanner_->framing();
  if (framing.is_chunked != ends_chunked_) return refuse(kBadEncoding);
  const bool upgrades = (head_.flags & Head::kUpgrades) != 0 && framing.asks_to_upgrade &&
                        (reads_requests_ || head_.method_or_status == 101);
  head_.flags &= ~Head::kUpgrades;
  if (upgrades || (reads_requests_ && head_.method_or_status == kConnect))
    head_.flags |= Head::kUpgrades;
  if (framing.keeps_alive) head_.flags |= Head::kKeepsAlive;

  if (reads_requests_ && (head_.flags & Head::kHasEncoding) != 0 && !framing.is_chunked) {
    stage_ = Stage::kUnframed;  // The scanner would read its body as the next request.
  } else if (scanner_->is_done()) {
    head_.flags |= Head::kIsWhole;
    end_message();
  } else {
    stage_ = framing.is_chunked ? Stage::kChunkSize : Stage::kBody;
  }
  return Event::kHead;
}

Parser::Event Parser::end_message() {
  const bool is_interim = !reads_requests_ && head_.method_or_status / 100 == 1;
  const bool may_go_on = (head_.flags & (Head::kKeepsAlive | Head::kUpgrades)) != 0 || is_interim ||
                         limits_.strictness == Strictness::kInsecure;
  if (stage_ == Stage::kBody) release_text();
  stage_ = may_go_on ? Stage::kBetween : Stage::kClosed;
  return Event::kComplete;
}

// The scanner is given only whole size lines, and none of their extensions: its limits and its
// grammar for them are not Node's.
Parser::Event Parser::scan_chunk_size(std::string_view& input) {
  const bool is_bare = follows_chunk_ && input.starts_with('\n');
  if (is_bare && !is_lenient()) {
    return refuse({"CR_EXPECTED", "Missing expected CR after chunk data", 1});
  }
  const std::string_view after_data = !follows_chunk_ ? "" : is_bare ? "\n" : "\r\n";
  const size_t start = std::min(after_data.size(), input.size());
  if (!after_data.starts_with(input.substr(0, start))) {
    return refuse({"STRICT", "Expected LF after chunk data", 1});
  }
  const size_t line_end = input.find('\n', start);
  const std::string_view line =
      input.substr(start, line_end == kNone ? kNone : line_end + 1 - start);
  const size_t longest = std::min(line.find(';'), kLineSlack) + kLongestChunkExtensions + 3;
  if (const auto fault = check_chunk_size_line(line.substr(0, longest), is_lenient())) {
    input.remove_prefix(start);
    return refuse(*fault);
  }
  if (line.size() > longest) return refuse(at_end_of(input, kExtensionsOverflow));
  if (line_end == kNone) return Event::kNeedMore;

  const std::string_view digits = line.substr(0, hex_length(line));
  std::string stand_in;
  std::string_view whole = input.substr(0, line_end + 1);
  if (is_bare || line.substr(digits.size()) != "\r\n") {
    whole = stand_in.append(follows_chunk_ ? "\r\n" : "").append(digits).append("\r\n");
  }
  scanner_->scan(whole);
  if (stage_ == Stage::kChunkSize) return refuse({"INVALID_CHUNK_SIZE", "Chunk size overflow"});
  input.remove_prefix(line_end + 1);
  if (stage_ == Stage::kTrailers) {
    // The scanner cannot resume a line that it has refused among trailers, so it is made to read
    // them as the fields of a new message.
    std::string_view opening = reads_requests_ ? "PUT / HTTP/1.1\r\n" : "HTTP/1.1 204 \r\n";
    scanner_->begin_message(true);
    scanner_->scan(opening);
  }
  return advance(input);
}

void Parser::on_chunk_size(uint64_t size) {
  stage_ = size > 0 ? Stage::kBody : Stage::kTrailers;
  if (size > 0) return;
  target_size_ = counted_ = field_count_ = 0;
  text_.clear();
}

void Parser::on_body(std::string_view bytes, bool ends_chunk) {
  body_ = bytes;
  if (!ends_chunk) return;
  stage_ = Stage::kChunkSize;
  follows_chunk_ = true;
}

Parser::Event Parser::finish() {
  if (is_between_messages() || stage_ == Stage::kFailed) return Event::kNeedMore;
  if (stage_ == Stage::kBody && (scanner_->is_done() || scanner_->framing().ends_at_close)) {
    return end_message();
  }
  return refuse({"INVALID_EOF_STATE", "Invalid EOF state"});
}

Parser::Event Parser::refuse(Fault fault) {
  fault_ = fault;
  stage_ = Stage::kFailed;
  return Event::kFault;
}

}  // namespace spindle::http1
