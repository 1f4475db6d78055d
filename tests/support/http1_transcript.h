#pragma once

#include "base/check.h"
#include "protocols/http1/parser.h"

namespace spindle::http1 {

// All that a parser reports for `pieces` and then the end, with each body's pieces joined.
inline std::string transcript(const std::vector<std::string>& pieces, bool requests,
                              Limits limits = {}) {
  Parser parser(requests, limits);
  std::string told;
  const auto tell = [&](Parser::Event event) {
    const Head& head = parser.head();
    if (event == Parser::Event::kHead) {
      told += "<" + std::to_string(head.method_or_status) + " " + std::to_string(head.minor) + " " +
              std::to_string(head.flags) + " " + std::string(parser.target_or_reason()) +
              std::string(parser.fields()) + ">";
    }
    if (event == Parser::Event::kBody) told += parser.body();
    if (event == Parser::Event::kComplete) told += "[" + std::string(parser.fields()) + "]";
    if (event == Parser::Event::kFault) told += "!";
    return event != Parser::Event::kNeedMore && event != Parser::Event::kFault;
  };
  for (const std::string& piece : pieces) {
    std::string_view input = piece;
    Parser::Event event = Parser::Event::kNeedMore;
    while (tell(event = parser.next(input))) {
    }
    if (event == Parser::Event::kFault) return told;
    check(input.empty());
  }
  tell(parser.finish());
  return told;
}

}  // namespace spindle::http1
