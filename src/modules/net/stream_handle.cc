#include "modules/net/stream_handle.h"

#include <netinet/tcp.h>

#include "io/descriptor.h"
#include "modules/net/outbox.h"

namespace spindle::net {

StreamHandle* StreamHandle::create(Realm& realm) {
  return js::make<StreamHandle>(realm, realm.resources().adopt(std::make_unique<Channel>(realm)));
}

io::FdStream* StreamHandle::fd_stream(Realm& realm) const {
  const Channel* found = channel(realm);
  return found != nullptr ? found->fd_stream() : nullptr;
}

void StreamHandle::set_owner(Realm& realm, js::Value owner) const {
  if (Channel* found = channel(realm)) found->set_owner(owner);
}

Result<void> StreamHandle::connect(Realm& realm, std::string_view host,
                                   std::optional<uint16_t> port, std::optional<int> bound) const {
  Fd socket(bound.value_or(-1));
  Channel* found = channel(realm);
  const Result<io::Address> to =
      port ? io::Address::from_ip(host, *port) : io::Address::from_path(host);
  if (found == nullptr || !to) {
    return fail(Error::network(EINVAL, "connect", host, port.value_or(0)));
  }
  return io::FdStream::connect(realm.loop(), *to, std::move(socket)).transform([&](auto stream) {
    found->attach(std::move(stream));
  });
}

void StreamHandle::set_reading(Realm& realm, bool reading) const {
  if (io::Stream* found = stream(realm)) found->set_reading(reading);
}

void StreamHandle::set_read_limit(Realm& realm, uint32_t limit) const {
  if (Channel* found = channel(realm)) found->set_read_limit(std::max(limit, 1U));
}

Result<double> StreamHandle::write(Realm& realm, js::Value data, bool is_latin1) const {
  auto& outbox = realm.state<Outbox>();
  outbox.add(data, is_latin1);
  return outbox.send_to(stream(realm));
}

Result<double> StreamHandle::write_framed(Realm& realm, js::Value before, js::Value data,
                                          bool is_latin1, js::Value after) const {
  auto& outbox = realm.state<Outbox>();
  outbox.add(before, true);
  outbox.add(data, is_latin1);
  outbox.add(after, true);
  return outbox.send_to(stream(realm));
}

bool StreamHandle::shut_down(Realm& realm) const {
  io::Stream* found = stream(realm);
  if (found != nullptr) found->shut_down();
  return found != nullptr;
}

void StreamHandle::close(Realm& realm, std::optional<js::Callback<>> on_closed) const {
  realm.resources().close(lease_);
  if (on_closed) realm.loop().after_close(std::move(*on_closed));
}

void StreamHandle::set_referenced(Realm& realm, bool referenced) const {
  if (Channel* found = channel(realm)) found->set_referenced(referenced);
}

bool StreamHandle::has_ref(Realm& realm) const {
  const Channel* found = channel(realm);
  return found != nullptr && found->is_referenced();
}

void StreamHandle::set_blocking(Realm& realm, bool blocking) const {
  if (io::FdStream* found = fd_stream(realm)) found->set_blocking(blocking);
}

void StreamHandle::set_timeout(Realm& realm, double milliseconds) const {
  constexpr double kLongest = INT32_MAX;
  const double usable = milliseconds > 0 ? std::clamp(milliseconds, 1.0, kLongest) : 0;
  if (Channel* found = channel(realm)) {
    found->set_idle_timeout(static_cast<Nanos>(usable * kMillisecond));
  }
}

// As on Node, an option that the socket does not have is no error.
void StreamHandle::set_no_delay(Realm& realm, bool enabled) const {
  std::ignore = io::set_socket_option(descriptor(realm), SOL_TCP, TCP_NODELAY, int{enabled});
}

void StreamHandle::set_keep_alive(Realm& realm, bool enabled, int delay,
                                  std::optional<int> interval, std::optional<int> probes) const {
  constexpr int kUsualProbes = 10;
  const bool is_tuned = delay > 0;
  std::ignore =
      io::set_keep_alive(descriptor(realm), enabled, delay, interval.value_or(is_tuned ? 1 : 0),
                         probes.value_or(is_tuned ? kUsualProbes : 0));
}

int StreamHandle::descriptor(Realm& realm) const {
  const io::Stream* found = stream(realm);
  return found != nullptr ? found->descriptor() : -1;
}

double StreamHandle::bytes_read(Realm& realm) const {
  const io::Stream* found = stream(realm);
  return found != nullptr ? static_cast<double>(found->bytes_read()) : 0;
}

double StreamHandle::bytes_written(Realm& realm) const {
  const io::Stream* found = stream(realm);
  return found != nullptr ? static_cast<double>(found->bytes_written()) : 0;
}

double StreamHandle::queued(Realm& realm) const {
  const io::Stream* found = stream(realm);
  return found != nullptr ? static_cast<double>(found->queued()) : 0;
}

}  // namespace spindle::net
