#pragma once

#include <sys/socket.h>

#include <string>
#include <string_view>

#include "base/result.h"

namespace spindle::io {

// 4 or 6, or 0 if `text` is no IP address. An IPv6 address may end in a `%zone`.
int ip_version(std::string_view text);

// Where a socket is: an IP address and a port, or the path of a Unix socket.
class Address {
 public:
  Address() = default;
  Address(const sockaddr* address, socklen_t size);

  // These fail with EINVAL.
  static Result<Address> from_ip(std::string_view text, uint16_t port = 0);
  // A path that begins with a zero byte is in the abstract namespace.
  static Result<Address> from_path(std::string_view path);

  static Result<Address> local_of(int socket);
  static Result<Address> peer_of(int socket);

  int family() const { return storage_.ss_family; }
  // The IP address, with its zone if it has one, or the path.
  std::string text() const;
  uint16_t port() const;

  const sockaddr* data() const { return reinterpret_cast<const sockaddr*>(&storage_); }
  socklen_t size() const { return size_; }

  // A failure of `syscall` that names this address.
  Error error(int number, const char* syscall) const {
    return Error::network(number, syscall, text(), port());
  }

 private:
  template <class T>
  T& as() {
    return reinterpret_cast<T&>(storage_);
  }
  template <class T>
  const T& as() const {
    return reinterpret_cast<const T&>(storage_);
  }
  static Result<Address> ask(int socket, decltype(getsockname) query, const char* syscall);

  sockaddr_storage storage_{};
  socklen_t size_ = 0;
};

}  // namespace spindle::io
