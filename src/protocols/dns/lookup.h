#pragma once

#include <string>
#include <vector>

#include "base/result.h"

// The system's own resolver, with its hosts file. These block.
namespace spindle::dns {

enum class Order : uint8_t { kVerbatim, kIpv4First, kIpv6First };

// `version` is 4, 6, or 0 for both; `hints` are getaddrinfo's flags.
Result<std::vector<std::string>> lookup(const std::string& name, int version, int hints,
                                        Order order);

// The names of the host and of the service.
Result<std::pair<std::string, std::string>> lookup_service(const std::string& ip, uint16_t port);

// `name` with its international labels in the form that DNS carries.
std::string to_ascii(const std::string& name);

}  // namespace spindle::dns
