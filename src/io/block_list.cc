#include "io/block_list.h"

#include <netinet/in.h>

#include <algorithm>
#include <cstring>

namespace spindle::io {
namespace {

constexpr unsigned kMappedPrefixBits = 96;

std::string label(const char* kind, const Address& address) {
  return std::string(kind) + (address.family() == AF_INET ? ": IPv4 " : ": IPv6 ") + address.text();
}

BlockList::Number number_of(const Address& address) {
  BlockList::Number number{};
  if (address.family() == AF_INET6) {
    std::memcpy(number.data(), &reinterpret_cast<const sockaddr_in6*>(address.data())->sin6_addr,
                number.size());
  } else {
    number[10] = number[11] = 0xff;
    std::memcpy(&number[12], &reinterpret_cast<const sockaddr_in*>(address.data())->sin_addr, 4);
  }
  return number;
}

}  // namespace

BlockList::Rule BlockList::Rule::address(const Address& address) {
  return {Kind::kAddress, number_of(address), number_of(address), label("Address", address)};
}

BlockList::Rule BlockList::Rule::range(const Address& first, const Address& last) {
  return {Kind::kRange, number_of(first), number_of(last),
          label("Range", first) + "-" + last.text()};
}

BlockList::Rule BlockList::Rule::subnet(const Address& network, unsigned prefix) {
  Rule rule{Kind::kSubnet, number_of(network), number_of(network),
            label("Subnet", network) + "/" + std::to_string(prefix)};
  const unsigned fixed = prefix + (network.family() == AF_INET ? kMappedPrefixBits : 0);
  for (unsigned bit = fixed; bit < 128; ++bit) {
    const uint8_t mask = 0x80U >> (bit % 8);
    rule.first[bit / 8] &= ~mask;
    rule.last[bit / 8] |= mask;
  }
  return rule;
}

void BlockList::add(Rule rule) {
  if (rule.kind != Rule::Kind::kAddress) {
    spans_.emplace_back(rule.first, rule.last);
  } else if (!singles_.insert(rule.first).second) {
    return;
  }
  rules_.push_back(std::move(rule));
}

void BlockList::remove(const Rule& rule) {
  const size_t removed = std::erase_if(rules_, [&](const Rule& held) {
    return held.kind == rule.kind && held.first == rule.first && held.last == rule.last;
  });
  if (rule.kind == Rule::Kind::kAddress) {
    singles_.erase(rule.first);
    return;
  }
  for (size_t count = 0; count < removed; ++count) {
    spans_.erase(std::ranges::find(spans_, std::pair(rule.first, rule.last)));
  }
}

bool BlockList::contains(const Address& address) const {
  const Number number = number_of(address);
  return singles_.contains(number) || std::ranges::any_of(spans_, [&](const auto& span) {
           return span.first <= number && number <= span.second;
         });
}

std::vector<std::string> BlockList::describe() const {
  std::vector<std::string> lines;
  for (const Rule::Kind kind : {Rule::Kind::kAddress, Rule::Kind::kSubnet, Rule::Kind::kRange}) {
    for (auto rule = rules_.rbegin(); rule != rules_.rend(); ++rule) {
      if (rule->kind == kind) lines.push_back(rule->description);
    }
  }
  return lines;
}

}  // namespace spindle::io
