#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

struct ares_dns_record;

namespace spindle::dns {

// One answer, with its parts under the names that Node gives them. Text is UTF-8 with one character
// for each byte that was sent.
struct Record {
  using Part = std::variant<std::string, double, std::vector<std::string>>;

  std::string type;
  std::vector<std::pair<std::string, Part>> parts;
};

// The answers in `response` that are of `type`, or of any known type for "ANY". An address's time
// to live is no longer than that of the aliases that led to it.
std::vector<Record> read_answers(const ares_dns_record* response, std::string_view type);

}  // namespace spindle::dns
