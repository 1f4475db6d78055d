#include "io/address.h"

#include <arpa/inet.h>
#include <net/if.h>
#include <sys/un.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstddef>
#include <cstring>

namespace spindle::io {
namespace {

constexpr size_t kPathOffset = offsetof(sockaddr_un, sun_path);

bool parse(int family, std::string_view text, void* out) {
  std::array<char, INET6_ADDRSTRLEN> terminated{};
  if (text.size() >= terminated.size() || text.contains('\0')) return false;
  text.copy(terminated.data(), text.size());
  return inet_pton(family, terminated.data(), out) == 1;
}

bool is_zone(std::string_view zone) {
  return !zone.empty() && std::ranges::all_of(zone, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '.' || letter == ':';
  });
}

}  // namespace

int ip_version(std::string_view text) {
  in6_addr ignored{};
  if (parse(AF_INET, text, &ignored)) return 4;
  const size_t mark = text.find('%');
  if (mark != std::string_view::npos && !is_zone(text.substr(mark + 1))) return 0;
  return parse(AF_INET6, text.substr(0, mark), &ignored) ? 6 : 0;
}

Address::Address(const sockaddr* address, socklen_t size)
    : size_(std::min<socklen_t>(size, sizeof storage_)) {
  std::memcpy(&storage_, address, size_);
}

Result<Address> Address::from_ip(std::string_view text, uint16_t port) {
  sockaddr_in v4{.sin_family = AF_INET, .sin_port = htons(port)};
  if (parse(AF_INET, text, &v4.sin_addr)) {
    return Address(reinterpret_cast<sockaddr*>(&v4), sizeof v4);
  }
  sockaddr_in6 v6{.sin6_family = AF_INET6, .sin6_port = htons(port)};
  const size_t mark = text.find('%');
  if (!parse(AF_INET6, text.substr(0, mark), &v6.sin6_addr)) {
    return fail(Error::network(EINVAL, "bind", text, port));
  }
  if (mark != std::string_view::npos) {
    v6.sin6_scope_id = if_nametoindex(std::string(text.substr(mark + 1)).c_str());
  }
  return Address(reinterpret_cast<sockaddr*>(&v6), sizeof v6);
}

Result<Address> Address::from_path(std::string_view path) {
  Address address;
  auto& local = address.as<sockaddr_un>();
  const bool is_abstract = path.starts_with('\0');
  if (path.empty() || path.size() > sizeof local.sun_path ||
      (!is_abstract && path.contains('\0'))) {
    return fail(Error::network(EINVAL, "bind", path));
  }
  local.sun_family = AF_UNIX;
  path.copy(local.sun_path, path.size());
  address.size_ = is_abstract ? kPathOffset + path.size() : sizeof local;
  return address;
}

Result<Address> Address::ask(int socket, decltype(getsockname) query, const char* syscall) {
  Address address;
  address.size_ = sizeof address.storage_;
  if (query(socket, &address.as<sockaddr>(), &address.size_) != 0) return fail_errno(syscall);
  return address;
}

Result<Address> Address::local_of(int socket) { return ask(socket, getsockname, "getsockname"); }
Result<Address> Address::peer_of(int socket) { return ask(socket, getpeername, "getpeername"); }

std::string Address::text() const {
  std::array<char, INET6_ADDRSTRLEN> digits{};
  if (family() == AF_INET) {
    return inet_ntop(AF_INET, &as<sockaddr_in>().sin_addr, digits.data(), digits.size());
  }
  if (family() == AF_INET6) {
    const auto& v6 = as<sockaddr_in6>();
    std::string text = inet_ntop(AF_INET6, &v6.sin6_addr, digits.data(), digits.size());
    if (v6.sin6_scope_id != 0 && if_indextoname(v6.sin6_scope_id, digits.data()) != nullptr) {
      text.append("%").append(digits.data());
    }
    return text;
  }
  if (family() != AF_UNIX || size_ <= kPathOffset) return {};
  const std::string_view path(as<sockaddr_un>().sun_path, size_ - kPathOffset);
  return std::string(path.starts_with('\0') ? path : path.substr(0, path.find('\0')));
}

uint16_t Address::port() const {
  if (family() == AF_INET) return ntohs(as<sockaddr_in>().sin_port);
  return family() == AF_INET6 ? ntohs(as<sockaddr_in6>().sin6_port) : 0;
}

}  // namespace spindle::io
