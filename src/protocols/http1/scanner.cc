// The only file that includes Boost.
#include "protocols/http1/scanner.h"

#include <algorithm>
#include <boost/beast/http/basic_parser.hpp>

#include "base/check.h"

namespace boost {

// Without exceptions Boost asks for these. Nothing that we call throws on bad input.
void throw_exception(const std::exception& /*error*/) {
  spindle::abort_on_broken_invariant(std::source_location::current());
}
void throw_exception(const std::exception& error, const source_location& /*where*/) {
  throw_exception(error);
}

}  // namespace boost

namespace spindle::http1 {
namespace {

namespace http = boost::beast::http;
using boost::beast::error_code;
using Text = boost::beast::string_view;

constexpr unsigned kLastField = static_cast<unsigned>(http::field::x_xss_protection);
static_assert(kLastField <= UINT8_MAX);

Scanner::Role role_of(http::field field) {
  switch (field) {
    case http::field::content_length:
      return Scanner::Role::kContentLength;
    case http::field::transfer_encoding:
      return Scanner::Role::kTransferEncoding;
    case http::field::upgrade:
      return Scanner::Role::kUpgrade;
    case http::field::host:
      return Scanner::Role::kHost;
    case http::field::expect:
      return Scanner::Role::kExpect;
    default:
      return Scanner::Role::kOther;
  }
}

template <bool IsRequest>
class Message final : public http::basic_parser<IsRequest> {
 public:
  Message(Scanner::Sink& sink, bool skips_body) : sink_(sink) {
    // `Parser` counts sizes, in Node's way.
    this->header_limit(INT32_MAX);
    this->body_limit(boost::none);
    this->skip(skips_body);
  }

 private:
  static void require(bool accepted, error_code& error) {
    if (!accepted) error = http::error::bad_field;
  }

  void on_request_impl(http::verb /*verb*/, Text method, Text target, int version,
                       error_code& error) override {
    require(sink_.on_request_line(method, target, version % 10), error);
  }
  void on_response_impl(int status, Text reason, int version, error_code& error) override {
    require(sink_.on_status_line(status, reason, version % 10), error);
  }
  void on_field_impl(http::field field, Text name, Text value, error_code& error) override {
    const auto id = static_cast<unsigned>(field);
    require(sink_.on_field(
                {static_cast<uint8_t>(id <= kLastField ? id : 0), role_of(field), name, value}),
            error);
  }
  void on_trailer_field_impl(http::field field, Text name, Text value, error_code& error) override {
    on_field_impl(field, name, value, error);
  }
  void on_chunk_header_impl(uint64_t size, Text /*extensions*/, error_code& /*error*/) override {
    sink_.on_chunk_size(size);
  }
  size_t on_body_impl(Text body, error_code& /*error*/) override {
    sink_.on_body(body, false);
    return body.size();
  }
  size_t on_chunk_body_impl(uint64_t left, Text body, error_code& /*error*/) override {
    sink_.on_body(body, body.size() == left);
    return body.size();
  }
  void on_header_impl(error_code& /*error*/) override {}
  void on_body_init_impl(const boost::optional<uint64_t>& /*size*/,
                         error_code& /*error*/) override {}
  void on_finish_impl(error_code& /*error*/) override {}

  Scanner::Sink& sink_;
};

template <bool IsRequest>
class BeastScanner final : public Scanner {
 public:
  explicit BeastScanner(Sink& sink) : sink_(sink) {}

  void begin_message(bool skips_body) override { message_.emplace(sink_, skips_body); }

  Outcome scan(std::string_view& input) override {
    error_code error;
    input.remove_prefix(
        message_->put(boost::asio::const_buffer(input.data(), input.size()), error));
    if (!error) return Outcome::kProgress;
    return error == http::error::need_more ? Outcome::kNeedMore : Outcome::kRefused;
  }

  bool has_head() const override { return message_->is_header_done(); }
  bool is_done() const override { return message_->is_done(); }
  Framing framing() const override {
    return {message_->chunked(), message_->need_eof(), message_->keep_alive(), message_->upgrade()};
  }

 private:
  Sink& sink_;
  std::optional<Message<IsRequest>> message_;
};

}  // namespace

std::unique_ptr<Scanner> Scanner::create(bool reads_requests, Sink& sink) {
  if (reads_requests) return std::make_unique<BeastScanner<true>>(sink);
  return std::make_unique<BeastScanner<false>>(sink);
}

std::vector<std::string> Scanner::known_names() {
  std::vector<std::string> names(1);
  for (unsigned id = 1; id <= kLastField; ++id) {
    std::string& name = names.emplace_back(http::to_string(static_cast<http::field>(id)));
    std::ranges::transform(name, name.begin(), [](char letter) { return std::tolower(letter); });
  }
  return names;
}

}  // namespace spindle::http1
