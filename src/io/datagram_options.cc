#include <netinet/in.h>

#include <cstring>

#include "io/datagram.h"
#include "io/descriptor.h"

namespace spindle::io {
namespace {

template <class Value>
Result<void> set_option(int socket, int level, int name, const Value& value) {
  if (setsockopt(socket, level, name, &value, sizeof value) != 0) return fail_errno("setsockopt");
  return {};
}

in_addr ipv4_of(const Address& address) {
  return reinterpret_cast<const sockaddr_in*>(address.data())->sin_addr;
}

uint32_t zone_of(const Address& address) {
  return reinterpret_cast<const sockaddr_in6*>(address.data())->sin6_scope_id;
}

sockaddr_storage storage_of(const Address& address) {
  sockaddr_storage storage{};
  std::memcpy(&storage, address.data(), address.size());
  return storage;
}

Result<Address> address_in(int family, std::string_view text) {
  Result<Address> address = Address::from_ip(text);
  if (address && address->family() == family) return address;
  return fail(Error::system(EINVAL, "setsockopt"));
}

Result<void> set_ipv4_membership(int socket, bool is_member, in_addr group, in_addr interface,
                                 const Address* source) {
  if (source == nullptr) {
    return set_option(socket, IPPROTO_IP, is_member ? IP_ADD_MEMBERSHIP : IP_DROP_MEMBERSHIP,
                      ip_mreq{group, interface});
  }
  return set_option(socket, IPPROTO_IP,
                    is_member ? IP_ADD_SOURCE_MEMBERSHIP : IP_DROP_SOURCE_MEMBERSHIP,
                    ip_mreq_source{group, interface, ipv4_of(*source)});
}

Result<void> set_ipv6_membership(int socket, bool is_member, const Address& group,
                                 uint32_t interface, const Address* source) {
  if (source == nullptr) {
    return set_option(socket, IPPROTO_IPV6, is_member ? MCAST_JOIN_GROUP : MCAST_LEAVE_GROUP,
                      group_req{interface, storage_of(group)});
  }
  return set_option(socket, IPPROTO_IPV6,
                    is_member ? MCAST_JOIN_SOURCE_GROUP : MCAST_LEAVE_SOURCE_GROUP,
                    group_source_req{interface, storage_of(group), storage_of(*source)});
}

// The level and the name of the socket option.
std::pair<int, int> option_for(int socket, DatagramSetting setting) {
  const auto by_family = [&](int ipv4, int ipv6) -> std::pair<int, int> {
    if (socket_option(socket, SOL_SOCKET, SO_DOMAIN) == AF_INET6) return {IPPROTO_IPV6, ipv6};
    return {IPPROTO_IP, ipv4};
  };
  switch (setting) {
    case DatagramSetting::kHops:
      return by_family(IP_TTL, IPV6_UNICAST_HOPS);
    case DatagramSetting::kMulticastHops:
      return by_family(IP_MULTICAST_TTL, IPV6_MULTICAST_HOPS);
    case DatagramSetting::kMulticastLoopback:
      return by_family(IP_MULTICAST_LOOP, IPV6_MULTICAST_LOOP);
    case DatagramSetting::kReceiveBuffer:
      return {SOL_SOCKET, SO_RCVBUF};
    case DatagramSetting::kSendBuffer:
      return {SOL_SOCKET, SO_SNDBUF};
    default:
      return {SOL_SOCKET, SO_BROADCAST};
  }
}

}  // namespace

Result<Fd> bind_datagram_socket(const Address& at, DatagramOptions options) {
  Fd socket(::socket(at.family(), SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  const auto enable = [&](bool is_wanted, int level, int name) {
    return !is_wanted || set_socket_option(socket.get(), level, name, 1).has_value();
  };
  if (socket && enable(options.reuse_address, SOL_SOCKET, SO_REUSEADDR) &&
      enable(options.reuse_port, SOL_SOCKET, SO_REUSEPORT) &&
      enable(options.ipv6_only && at.family() == AF_INET6, IPPROTO_IPV6, IPV6_V6ONLY) &&
      bind(socket.get(), at.data(), at.size()) == 0) {
    return socket;
  }
  return fail(at.error(errno, "bind"));
}

Result<void> set_datagram_peer(int socket, const std::optional<Address>& peer) {
  if (peer) {
    if (connect(socket, peer->data(), peer->size()) != 0)
      return fail(peer->error(errno, "connect"));
    return {};
  }
  const sockaddr nobody{.sa_family = AF_UNSPEC, .sa_data = {}};
  if (connect(socket, &nobody, sizeof nobody) != 0) return fail_errno("connect");
  return {};
}

Result<void> set_membership(int socket, bool is_member, std::string_view group,
                            std::string_view interface, std::optional<std::string_view> source) {
  const int family = ip_version(group) == 6 ? AF_INET6 : AF_INET;
  const std::string_view any = family == AF_INET6 ? "::" : "0.0.0.0";
  const Result<Address> to = address_in(family, group);
  const Result<Address> on = address_in(family, interface.empty() ? any : interface);
  const Result<Address> from = address_in(family, source.value_or(any));
  if (!to || !on || !from) return fail(Error::system(EINVAL, "setsockopt"));
  const Address* sender = source ? &*from : nullptr;
  return family == AF_INET6
             ? set_ipv6_membership(socket, is_member, *to, zone_of(*on), sender)
             : set_ipv4_membership(socket, is_member, ipv4_of(*to), ipv4_of(*on), sender);
}

Result<void> set_multicast_interface(int socket, std::string_view interface) {
  return address_in(ip_version(interface) == 6 ? AF_INET6 : AF_INET, interface)
      .and_then([&](const Address& on) {
        return on.family() == AF_INET6
                   ? set_option(socket, IPPROTO_IPV6, IPV6_MULTICAST_IF, zone_of(on))
                   : set_option(socket, IPPROTO_IP, IP_MULTICAST_IF, ipv4_of(on));
      });
}

Result<void> change_setting(int socket, DatagramSetting setting, int value) {
  // The kernel would take a negative size for a large one, and -1 hops for its default.
  const int least = setting == DatagramSetting::kHops ? 1 : 0;
  if (value < least) return fail(Error::system(EINVAL, "setsockopt"));
  const auto [level, name] = option_for(socket, setting);
  return set_socket_option(socket, level, name, value);
}

Result<int> read_setting(int socket, DatagramSetting setting) {
  const auto [level, name] = option_for(socket, setting);
  return socket_option(socket, level, name);
}

}  // namespace spindle::io
