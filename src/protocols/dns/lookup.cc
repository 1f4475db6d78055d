#include "protocols/dns/lookup.h"

#include <netdb.h>
#include <unicode/uidna.h>

#include <algorithm>
#include <array>

#include "base/errno_names.h"
#include "io/address.h"

namespace spindle::dns {
namespace {

constexpr size_t kLongestName = 255;

struct Failure {
  int status;
  std::string_view code;
  int number;  // Node's `errno` for it.
};

constexpr Failure kFailures[] = {
    {EAI_NONAME, "ENOTFOUND", -3008},      {EAI_NODATA, "ENOTFOUND", -3007},
    {EAI_AGAIN, "EAI_AGAIN", -3001},       {EAI_ADDRFAMILY, "EAI_ADDRFAMILY", -3000},
    {EAI_BADFLAGS, "EAI_BADFLAGS", -3002}, {EAI_FAMILY, "EAI_FAMILY", -3005},
    {EAI_MEMORY, "EAI_MEMORY", -3006},     {EAI_OVERFLOW, "EAI_OVERFLOW", -3009},
};

Error lookup_error(int status, const char* syscall, const std::string& name) {
  Failure failure{status, "EAI_FAIL", -3004};
  if (status == EAI_SYSTEM) failure = {status, describe_errno(errno).name, -errno};
  const auto* known = std::ranges::find(kFailures, status, &Failure::status);
  if (known != std::end(kFailures)) failure = *known;
  return Error::plain("", syscall + (" " + std::string(failure.code)) + " " + name)
      .with("errno", failure.number)
      .with("code", failure.code)
      .with("syscall", syscall)
      .with("hostname", name);
}

}  // namespace

std::string to_ascii(const std::string& name) {
  if (std::ranges::all_of(name, [](unsigned char byte) { return byte < 0x80; })) return name;
  UErrorCode status = U_ZERO_ERROR;
  UIDNA* mapping = uidna_openUTS46(UIDNA_NONTRANSITIONAL_TO_ASCII, &status);
  UIDNAInfo info = UIDNA_INFO_INITIALIZER;
  std::array<char, NI_MAXHOST> ascii{};
  const int size = uidna_nameToASCII_UTF8(mapping, name.data(), static_cast<int>(name.size()),
                                          ascii.data(), ascii.size(), &info, &status);
  uidna_close(mapping);
  return U_SUCCESS(status) ? std::string(ascii.data(), size) : name;
}

Result<std::vector<std::string>> lookup(const std::string& name, int version, int hints,
                                        Order order) {
  const addrinfo wanted{.ai_flags = hints,
                        .ai_family = version == 4 ? AF_INET : (version == 6 ? AF_INET6 : AF_UNSPEC),
                        .ai_socktype = SOCK_STREAM};
  const std::string ascii = to_ascii(name);
  if (ascii.size() > kLongestName) {
    errno = EINVAL;
    return fail(lookup_error(EAI_SYSTEM, "getaddrinfo", name));
  }
  addrinfo* found = nullptr;
  const int status = getaddrinfo(ascii.c_str(), nullptr, &wanted, &found);
  if (status != 0) return fail(lookup_error(status, "getaddrinfo", name));

  std::vector<std::string> addresses;
  for (const addrinfo* entry = found; entry != nullptr; entry = entry->ai_next) {
    addresses.push_back(io::Address(entry->ai_addr, entry->ai_addrlen).text());
  }
  freeaddrinfo(found);
  if (order != Order::kVerbatim) {
    std::ranges::stable_partition(addresses, [&](const std::string& address) {
      return address.contains(':') == (order == Order::kIpv6First);
    });
  }
  return addresses;
}

Result<std::pair<std::string, std::string>> lookup_service(const std::string& ip, uint16_t port) {
  const Result<io::Address> address = io::Address::from_ip(ip, port);
  if (!address) return fail(address.error());
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> service{};
  const int status = getnameinfo(address->data(), address->size(), host.data(), host.size(),
                                 service.data(), service.size(), NI_NAMEREQD);
  if (status != 0) return fail(lookup_error(status, "getnameinfo", ip));
  return std::pair<std::string, std::string>(host.data(), service.data());
}

}  // namespace spindle::dns
