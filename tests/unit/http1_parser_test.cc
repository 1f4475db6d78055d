#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "../support/http1_transcript.h"

namespace spindle::http1 {
namespace {

std::string fault_in(std::string_view input, Limits limits = {}) {
  Parser parser(true, limits);
  for (;;) {
    const Parser::Event event = parser.next(input);
    if (event == Parser::Event::kFault) return parser.fault().code;
    if (event == Parser::Event::kNeedMore) return "";
  }
}

void expect_same_however_split(const std::string& text, bool requests, Limits limits = {}) {
  const std::string whole = transcript({text}, requests, limits);
  std::vector<std::string> bytes;
  for (size_t at = 0; at < text.size(); ++at) {
    ASSERT_EQ(transcript({text.substr(0, at), text.substr(at)}, requests, limits), whole)
        << "split at " << at << " of " << testing::PrintToString(text);
    bytes.push_back(text.substr(at, 1));
  }
  ASSERT_EQ(transcript(bytes, requests, limits), whole) << testing::PrintToString(text);
}

class Messages {
 public:
  explicit Messages(unsigned seed) : random_(seed) {}

  std::string next(bool is_request) {
    std::string text = is_request
                           ? pick({"GET / HTTP/1.1", "POST /a?b=c HTTP/1.1", "\r\nPUT  * HTTP/1.1"})
                           : pick({"HTTP/1.1 200 OK", "HTTP/1.1 404", "HTTP/1.1 500 A b"});
    text += "\r\n";
    for (size_t count = below(4); count > 0; --count) {
      text +=
          pick({"Host: a", "X-Empty:", "x-pad: \t b c ", "Connection: a b, keep-alive", "A:\xe9"}) +
          "\r\n";
    }
    if (below(2) == 0)
      return text + pick({"Content-Length: 0\r\n\r\n", "Content-Length: 5\r\n\r\n\r\n\r\nb"});
    text += "Transfer-Encoding: " + pick({"chunked", "gzip, CHUNKED"}) + "\r\n\r\n";
    for (size_t count = below(3); count > 0; --count) {
      text += pick({"1\r\n\n\r\n", "00A;a=\"b;\"\r\n0123456789\r\n"});
    }
    return text + "0\r\n" + pick({"", "Sum: 1\r\n", "Connection: a b\r\nB: c\r\n"}) + "\r\n";
  }

  std::string damage(std::string text) {
    const size_t at = below(text.size());
    return text.replace(at, below(2),
                        pick({"", "\r", "\n", " ", "\t", ":", ";", "0", "\x01", "\r\n", "\r\n "}));
  }

 private:
  size_t below(size_t limit) { return random_() % limit; }
  std::string pick(std::initializer_list<const char*> choices) {
    return choices.begin()[below(choices.size())];
  }

  std::mt19937 random_;
};

TEST(Http1Parser, ValidMessagesReadTheSameHoweverTheyAreSplit) {
  Messages messages(1);
  for (int round = 0; round < 100; ++round) {
    const bool requests = round % 2 == 0;
    const std::string text = messages.next(requests) + messages.next(requests);
    const std::string told = transcript({text}, requests);
    ASSERT_EQ(std::ranges::count(told, '<'), 2) << text;
    ASSERT_FALSE(told.ends_with('!')) << text;
    ASSERT_NO_FATAL_FAILURE(expect_same_however_split(text, requests));
  }
}

TEST(Http1Parser, DamagedMessagesReadTheSameHoweverTheyAreSplit) {
  Messages messages(2);
  for (int round = 0; round < 1500; ++round) {
    const bool requests = round % 2 == 0;
    const Limits limits{.strictness = static_cast<Strictness>(round % 3)};
    ASSERT_NO_FATAL_FAILURE(
        expect_same_however_split(messages.damage(messages.next(requests)), requests, limits))
        << "strictness " << round % 3;
  }
}

TEST(Http1Parser, UntidyResponsesReadTheSameHoweverTheyAreSplitOrDamaged) {
  const std::string chunked = "Transfer-Encoding: chunked\r\n";
  const std::string body = "\r\n1 \nx\n01;a=\"b\\\"\";c=d\r\ny\r\n0;e\n\r\n";
  const Limits limits{.strictness = Strictness::kInsecure};
  Messages messages(3);
  for (const std::string& fields :
       {chunked + "Content-Length: 9\r\n", "Content-Length: 9\r\n" + chunked}) {
    const std::string response = std::string("HTTP/1.1 200 OK\r\n").append(fields).append(body);
    EXPECT_TRUE(transcript({response}, false, limits).ends_with(">xy[]"));
    for (int round = 0; round < 200; ++round) {
      ASSERT_NO_FATAL_FAILURE(expect_same_however_split(messages.damage(response), false, limits));
    }
  }
}

TEST(Http1Parser, NoStrictnessAcceptsAmbiguousFraming) {
  for (const Strictness strictness : {Strictness::kStrict, Strictness::kInsecure}) {
    const auto fault = [&](const std::string& fields) {
      return fault_in("POST / HTTP/1.1\r\n" + fields + "\r\n\r\n", {.strictness = strictness});
    };
    EXPECT_EQ(fault("Content-Length: 1\r\nContent-Length: 1"), "UNEXPECTED_CONTENT_LENGTH");
    EXPECT_EQ(fault("Content-Length: +1"), "INVALID_CONTENT_LENGTH");
    EXPECT_EQ(fault("Transfer-Encoding: gzip\r\nContent-Length: 1"), "INVALID_CONTENT_LENGTH");
    EXPECT_EQ(fault("Transfer-Encoding: chunked x"), "INVALID_TRANSFER_ENCODING");
    EXPECT_EQ(fault("Transfer-Encoding: identity"), "INVALID_TRANSFER_ENCODING");
    EXPECT_EQ(fault("Content-Length:\r\n 1"), "INVALID_HEADER_TOKEN");
  }
}

TEST(Http1Parser, LimitsCountTheTargetTheNamesAndTheValues) {
  const std::string request = "GET /ab HTTP/1.1\r\nCd: efg\r\nH: i\r\n\r\n";
  EXPECT_EQ(fault_in(request, {.head_size = 11}), "");
  EXPECT_EQ(fault_in(request, {.head_size = 10}), "HEADER_OVERFLOW");
  EXPECT_EQ(fault_in(request, {.field_count = 1}), "HEADER_OVERFLOW");
  EXPECT_EQ(fault_in("GET /" + std::string(20000, 'a')), "HEADER_OVERFLOW");
  expect_same_however_split(request, true, {.head_size = 11});
}

}  // namespace
}  // namespace spindle::http1
