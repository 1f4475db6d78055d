#pragma once

#include <deque>
#include <optional>

#include "base/bytes.h"
#include "io/address.h"
#include "loop/loop.h"
#include "loop/resources.h"

namespace spindle::io {

struct DatagramOptions {
  bool reuse_address = false;
  bool reuse_port = false;
  bool ipv6_only = false;
};

Result<Fd> bind_datagram_socket(const Address& at, DatagramOptions options);

// Fixes the only peer, or with none lets the socket talk to any again.
Result<void> set_datagram_peer(int socket, const std::optional<Address>& peer);

// These fail with a bare errno. An empty `interface` leaves the choice to the system; for IPv6 it
// is named by its zone, as in "::%eth0". With a `source`, only that sender's datagrams count.
Result<void> set_membership(int socket, bool is_member, std::string_view group,
                            std::string_view interface, std::optional<std::string_view> source);
Result<void> set_multicast_interface(int socket, std::string_view interface);

enum class DatagramSetting : uint8_t {
  kBroadcast,
  kHops,
  kMulticastHops,
  kMulticastLoopback,
  kReceiveBuffer,
  kSendBuffer
};
Result<void> change_setting(int socket, DatagramSetting setting, int value);
Result<int> read_setting(int socket, DatagramSetting setting);

// A bound UDP socket on a loop. It receives from the start.
class Datagram final : public Resource, private Watcher {
 public:
  // Any of these may close the socket.
  struct Listeners {
    // The bytes are borrowed for the length of the call.
    std::move_only_function<void(ByteView, const Address& sender)> on_message;
    std::move_only_function<void(Error)> on_error;
    // For each datagram that was queued, in order.
    std::move_only_function<void(Result<void>)> on_sent;
  };

  static Result<std::unique_ptr<Datagram>> open(Loop& loop, Fd socket, Listeners listeners);

  // Returns true if it has gone, and false if it is queued. Without `to`, it goes to the peer.
  Result<bool> send(ByteView bytes, const std::optional<Address>& to);
  size_t queued_bytes() const { return queued_bytes_; }
  int descriptor() const { return socket_.get(); }
  void set_referenced(bool referenced);

  void on_close() override;
  std::string_view active_name() const override { return hold_.is_set() ? "UDPWrap" : ""; }

 private:
  struct Queued {
    Bytes bytes;
    std::optional<Address> to;
  };

  Datagram(Loop& loop, Fd socket, Listeners listeners);
  void on_readable() override;
  void on_writable() override;
  Result<bool> try_send(ByteView bytes, const std::optional<Address>& to);
  Result<void> update_interest();

  Listeners listeners_;
  std::deque<Queued> queue_;
  size_t queued_bytes_ = 0;
  bool is_referenced_ = true;
  Hold hold_;
  Fd socket_;
  Watch watch_;
};

}  // namespace spindle::io
