#include "engine/binding.h"
#include "io/datagram.h"

namespace spindle {
namespace {

using Setting = io::DatagramSetting;
using OptionalText = std::optional<std::string>;

// No address without a host. One of the wrong family for the socket is refused.
Result<std::optional<io::Address>> address_of(const OptionalText& host, uint16_t port, bool is_ipv6,
                                              const char* syscall) {
  if (!host) return std::nullopt;
  const Result<io::Address> address = io::Address::from_ip(*host, port);
  if (address && (address->family() == AF_INET6) == is_ipv6) return *address;
  return fail(Error::network(EINVAL, syscall, *host, port));
}

class DatagramHandle final : public js::Wrapped {
 public:
  DatagramHandle(Lease<io::Datagram> lease, bool is_ipv6) : lease_(lease), is_ipv6_(is_ipv6) {}

  // Returns true if it has gone, and false if `onSent` will follow.
  Result<bool> send(Realm& realm, std::string_view data, const OptionalText& host,
                    uint16_t port) const {
    io::Datagram* socket = realm.resources().find(lease_);
    if (socket == nullptr) return fail(Error::system(EBADF, "send"));
    return address_of(host, port, is_ipv6_, "send").and_then([&](const auto& to) {
      return socket->send(as_bytes(data), to);
    });
  }
  Result<void> set_peer(Realm& realm, const OptionalText& host, uint16_t port) const {
    return address_of(host, port, is_ipv6_, "connect").and_then([&](const auto& peer) {
      return io::set_datagram_peer(descriptor(realm), peer);
    });
  }
  double queued_bytes(Realm& realm) const {
    const io::Datagram* socket = realm.resources().find(lease_);
    return socket != nullptr ? static_cast<double>(socket->queued_bytes()) : 0;
  }
  int descriptor(Realm& realm) const {
    const io::Datagram* socket = realm.resources().find(lease_);
    return socket != nullptr ? socket->descriptor() : -1;
  }
  void set_referenced(Realm& realm, bool referenced) const {
    if (io::Datagram* socket = realm.resources().find(lease_)) socket->set_referenced(referenced);
  }
  void close(Realm& realm) const { realm.resources().close(lease_); }

 private:
  Lease<io::Datagram> lease_;
  bool is_ipv6_;
};

// The script owns the descriptor that is returned.
Result<int> bind_socket(const std::string& host, uint16_t port, bool is_ipv6, bool reuse_address,
                        bool reuse_port, bool ipv6_only) {
  return address_of(host, port, is_ipv6, "bind")
      .and_then([&](const std::optional<io::Address>& at) {
        return io::bind_datagram_socket(at.value_or(io::Address()),
                                        {reuse_address, reuse_port, ipv6_only});
      })
      .transform(&Fd::release);
}

// Takes over `fd`.
Result<DatagramHandle*> open_socket(Realm& realm, int fd, bool is_ipv6,
                                    js::Callback<ByteView, std::string, int> on_message,
                                    js::Callback<Error> on_error, js::Done<void> on_sent) {
  io::Datagram::Listeners listeners{
      [on_message = std::move(on_message)](ByteView bytes, const io::Address& sender) {
        on_message(bytes, sender.text(), sender.port());
      },
      std::move(on_error), std::move(on_sent)};
  return io::Datagram::open(realm.loop(), Fd(fd), std::move(listeners)).transform([&](auto socket) {
    return js::make<DatagramHandle>(realm, realm.resources().adopt(std::move(socket)), is_ipv6);
  });
}

Result<void> set_membership(int fd, bool is_member, std::string_view group,
                            std::string_view interface, const OptionalText& source) {
  return io::set_membership(fd, is_member, group, interface, source);
}

constexpr js::Member kMembers[] = {
    js::constant("BROADCAST", Setting::kBroadcast),
    js::constant("HOPS", Setting::kHops),
    js::constant("MULTICAST_HOPS", Setting::kMulticastHops),
    js::constant("MULTICAST_LOOPBACK", Setting::kMulticastLoopback),
    js::constant("RECEIVE_BUFFER", Setting::kReceiveBuffer),
    js::constant("SEND_BUFFER", Setting::kSendBuffer),
    js::function<&bind_socket>("bind"),
    js::function<&open_socket>("open"),
    js::function<&io::change_setting>("changeSetting"),
    js::function<&io::read_setting>("readSetting"),
    js::function<&set_membership>("setMembership"),
    js::function<&io::set_multicast_interface>("setMulticastInterface"),

    js::type<DatagramHandle>("DatagramHandle"),
    js::method<&DatagramHandle::send>("send"),
    js::method<&DatagramHandle::set_peer>("setPeer"),
    js::method<&DatagramHandle::queued_bytes>("queuedBytes"),
    js::method<&DatagramHandle::descriptor>("descriptor"),
    js::method<&DatagramHandle::set_referenced>("setReferenced"),
    js::method<&DatagramHandle::close>("close"),
};

}  // namespace

extern constexpr js::Module kDgramBinding{"dgram", kMembers};

}  // namespace spindle
