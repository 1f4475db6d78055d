#pragma once

#include <array>
#include <set>
#include <string>
#include <vector>

#include "io/address.h"

namespace spindle::io {

// A set of IP addresses. An IPv4 address and its IPv4-mapped IPv6 form are the same address.
class BlockList {
 public:
  using Number = std::array<uint8_t, 16>;

  // The addresses from `first` to `last`.
  struct Rule {
    enum class Kind : uint8_t { kRange, kSubnet, kAddress };

    static Rule address(const Address& address);
    static Rule range(const Address& first, const Address& last);
    static Rule subnet(const Address& network, unsigned prefix);

    Kind kind;
    Number first;
    Number last;
    std::string description;
  };

  void add(Rule rule);
  void remove(const Rule& rule);
  void clear() { *this = {}; }

  bool contains(const Address& address) const;
  // As Node words them: addresses, subnets, then ranges, each newest first.
  std::vector<std::string> describe() const;

 private:
  std::vector<Rule> rules_;
  std::set<Number> singles_;  // A list is mostly single addresses, which need no scan.
  std::vector<std::pair<Number, Number>> spans_;
};

}  // namespace spindle::io
