#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/stat.h>

#include "engine/binding.h"
#include "io/descriptor.h"
#include "io/listener.h"
#include "modules/net/outbox.h"
#include "modules/net/stream_handle.h"

namespace spindle {
namespace {

struct Endpoint {
  std::string address;
  const char* family;
  int port;
};

}  // namespace

template <>
constexpr auto js::kFields<Endpoint> =
    std::tuple{js::field("address", &Endpoint::address), js::field("family", &Endpoint::family),
               js::field("port", &Endpoint::port)};

namespace {

using net::StreamHandle;

class ListenerHandle final : public js::Wrapped {
 public:
  explicit ListenerHandle(Lease<io::Listener> lease) : lease_(lease) {}

  int descriptor(Realm& realm) const {
    const io::Listener* found = realm.resources().find(lease_);
    return found != nullptr ? found->descriptor() : -1;
  }
  void set_referenced(Realm& realm, bool referenced) const {
    if (io::Listener* found = realm.resources().find(lease_)) found->set_referenced(referenced);
  }
  void set_accepting(Realm& realm, bool accepting) const {
    if (io::Listener* found = realm.resources().find(lease_)) found->set_accepting(accepting);
  }
  bool has_ref(Realm& realm) const {
    const io::Listener* found = realm.resources().find(lease_);
    return found != nullptr && !found->active_name().empty();
  }
  void remove_on_close(Realm& realm, std::string path) const {
    if (io::Listener* found = realm.resources().find(lease_)) {
      found->remove_on_close(std::move(path));
    }
  }
  // `table` stays the caller's. Without a seat at it, the listener accepts whenever it can.
  void take_turns(Realm& realm, int table) const {
    io::Listener* found = realm.resources().find(lease_);
    auto turns = io::AcceptTurns::join(table);
    if (found != nullptr && turns) found->take_turns(std::move(*turns));
  }
  // Connections inherit it, which saves a system call for each.
  void set_no_delay(Realm& realm, bool enabled) const {
    std::ignore = io::set_socket_option(descriptor(realm), SOL_TCP, TCP_NODELAY, int{enabled});
  }
  void close(Realm& realm, std::optional<js::Callback<>> on_closed) const {
    realm.resources().close(lease_);
    if (on_closed) realm.loop().after_close(std::move(*on_closed));
  }

 private:
  Lease<io::Listener> lease_;
};

StreamHandle* handle_for(Realm& realm, std::unique_ptr<io::FdStream> stream) {
  StreamHandle* handle = StreamHandle::create(realm);
  handle->channel(realm)->attach(std::move(stream));
  return handle;
}

// Takes over `fd`.
Result<StreamHandle*> open_stream(Realm& realm, int fd) {
  return io::FdStream::adopt(realm.loop(), fd).transform([&](auto stream) {
    return handle_for(realm, std::move(stream));
  });
}

// Handles that hold nothing, through which a script reaches the prototypes.
std::pair<StreamHandle*, ListenerHandle*> closed_handles(Realm& realm) {
  return {js::make<StreamHandle>(realm, Lease<net::Channel>()),
          js::make<ListenerHandle>(realm, Lease<io::Listener>())};
}

void gather(Realm& realm, js::Value data, bool is_latin1) {
  realm.state<net::Outbox>().add(data, is_latin1);
}

// `host` is a path if there is no port. The script owns the descriptor that is returned.
Result<int> bind_socket(std::string_view host, std::optional<uint16_t> port, bool ipv6_only,
                        bool reuse_port, bool to_listen) {
  const char* purpose = to_listen ? "listen" : "bind";
  const Result<io::Address> at =
      port ? io::Address::from_ip(host, *port) : io::Address::from_path(host);
  if (!at) return fail(Error::network(EINVAL, purpose, host, port.value_or(0)));
  return io::bind_stream_socket(*at, {ipv6_only, reuse_port, purpose}).transform(&Fd::release);
}

// Takes over `fd`, even if it fails.
Result<ListenerHandle*> listen_on(Realm& realm, int fd, int backlog,
                                  js::Done<StreamHandle*> on_connection) {
  auto on_accept = [&realm, on_connection = std::move(on_connection)](Result<Fd> accepted) {
    on_connection(std::move(accepted).transform([&](Fd socket) {
      return handle_for(realm, std::make_unique<io::FdStream>(realm.loop(), std::move(socket)));
    }));
  };
  return io::Listener::open(realm.loop(), Fd(fd), backlog, std::move(on_accept))
      .transform([&](auto listener) {
        return js::make<ListenerHandle>(realm, realm.resources().adopt(std::move(listener)));
      });
}

// Nothing unless it is an IP socket that has that end.
std::optional<Endpoint> endpoint_of(int fd, bool of_peer) {
  const Result<io::Address> at = of_peer ? io::Address::peer_of(fd) : io::Address::local_of(fd);
  if (!at || (at->family() != AF_INET && at->family() != AF_INET6)) return std::nullopt;
  return Endpoint{at->text(), at->family() == AF_INET ? "IPv4" : "IPv6", at->port()};
}

std::string path_of(int fd) {
  const Result<io::Address> at = io::Address::local_of(fd);
  return at && at->family() == AF_UNIX ? at->text() : "";
}

std::pair<int, int> service_option(int fd) {
  if (io::socket_option(fd, SOL_SOCKET, SO_DOMAIN) == AF_INET6) return {IPPROTO_IPV6, IPV6_TCLASS};
  return {IPPROTO_IP, IP_TOS};
}

Result<int> type_of_service(int fd) {
  const auto [level, name] = service_option(fd);
  return io::socket_option(fd, level, name);
}

Result<void> set_type_of_service(int fd, int value) {
  const auto [level, name] = service_option(fd);
  return io::set_socket_option(fd, level, name, value);
}

Result<void> widen_access(const std::string& path, bool readable, bool writable) {
  struct stat status{};
  const mode_t added =
      (readable ? S_IRUSR | S_IRGRP | S_IROTH : 0) | (writable ? S_IWUSR | S_IWGRP | S_IWOTH : 0);
  if (stat(path.c_str(), &status) != 0 || chmod(path.c_str(), status.st_mode | added) != 0) {
    return fail_errno("uv_pipe_chmod");
  }
  return {};
}

Result<int> duplicate(int fd) { return io::duplicate(fd).transform(&Fd::release); }

// Shared memory that owns `fd`, and closes it unless a script has put -1 in its place.
js::Value parcel_descriptor(Realm& realm, int fd) {
  const auto release = [](void* data, size_t /*size*/, void* /*unused*/) {
    const Fd unclaimed(*std::unique_ptr<int>(static_cast<int*>(data)));
  };
  return v8::SharedArrayBuffer::New(realm.isolate(), v8::SharedArrayBuffer::NewBackingStore(
                                                         new int(fd), sizeof fd, release, nullptr));
}

// Also removes the file of a Unix socket, if one is named.
void close_descriptor(int fd, const std::optional<std::string>& path) {
  if (path) unlink(path->c_str());
  close(fd);
}

constexpr js::Member kMembers[] = {
    js::function<&io::ip_version>("ipVersion"),
    js::function<&io::descriptor_kind>("descriptorKind"),
    js::function<&io::reset_on_close>("resetOnClose"),
    js::function<&duplicate>("duplicate"),
    js::function<&net::Channel::active_owners>("activeOwners"),
    js::function<&parcel_descriptor>("parcelDescriptor"),
    js::function<&close_descriptor>("closeDescriptor"),
    js::function<&endpoint_of>("endpointOf"),
    js::function<&path_of>("pathOf"),
    js::function<&type_of_service>("typeOfService"),
    js::function<&set_type_of_service>("setTypeOfService"),
    js::function<&widen_access>("widenAccess"),
    js::function<&bind_socket>("bind"),
    js::function<&listen_on>("listen"),
    js::function<&closed_handles>("closedHandles"),
    js::function<&StreamHandle::create>("createStream"),
    js::function<&open_stream>("openStream"),
    js::function<&gather>("gather"),
    js::function<&net::hand_over_tray>("handOverTray"),

    js::type<StreamHandle>("StreamHandle"),
    js::method<&StreamHandle::set_owner>("setOwner"),
    js::method<&StreamHandle::connect>("connect"),
    js::method<&StreamHandle::set_reading>("setReading"),
    js::method<&StreamHandle::set_read_limit>("setReadLimit"),
    js::method<&StreamHandle::write>("write"),
    js::method<&StreamHandle::write_framed>("writeFramed"),
    js::method<&StreamHandle::shut_down>("shutDown"),
    js::method<&StreamHandle::close>("close"),
    js::method<&StreamHandle::set_referenced>("setReferenced"),
    js::method<&StreamHandle::has_ref>("hasRef"),
    js::method<&StreamHandle::set_blocking>("setBlocking"),
    js::method<&StreamHandle::set_timeout>("setTimeout"),
    js::method<&StreamHandle::set_no_delay>("setNoDelay"),
    js::method<&StreamHandle::set_keep_alive>("setKeepAlive"),
    js::method<&StreamHandle::descriptor>("descriptor"),
    js::method<&StreamHandle::bytes_read>("countRead"),
    js::method<&StreamHandle::bytes_written>("countWritten"),
    js::method<&StreamHandle::queued>("queued"),

    js::type<ListenerHandle>("ListenerHandle"),
    js::method<&ListenerHandle::descriptor>("descriptor"),
    js::method<&ListenerHandle::set_referenced>("setReferenced"),
    js::method<&ListenerHandle::set_accepting>("setAccepting"),
    js::method<&ListenerHandle::has_ref>("hasRef"),
    js::method<&ListenerHandle::remove_on_close>("removeOnClose"),
    js::method<&ListenerHandle::set_no_delay>("setNoDelay"),
    js::method<&ListenerHandle::take_turns>("takeTurns"),
    js::method<&ListenerHandle::close>("close"),
};

}  // namespace

extern constexpr js::Module kNetBinding{"net", kMembers};

}  // namespace spindle
