#pragma once

#include "engine/wrapped.h"
#include "modules/net/channel.h"

namespace spindle::net {

// A script's hold on a `Channel`: a socket's `_handle`. A protocol's binding takes one as a
// parameter in order to read its stream natively, or to put a stream of its own in that one's
// place.
class StreamHandle final : public js::Wrapped {
 public:
  explicit StreamHandle(Lease<Channel> lease) : lease_(lease) {}

  // With a new channel, which has no stream yet.
  static StreamHandle* create(Realm& realm);

  Lease<Channel> lease() const { return lease_; }
  // These are null once it is closed.
  Channel* channel(Realm& realm) const { return realm.resources().find(lease_); }
  io::Stream* stream(Realm& realm) const {
    const Channel* found = channel(realm);
    return found != nullptr ? found->stream() : nullptr;
  }

  // The rest is for scripts. On a closed handle a write fails, and the others do nothing.
  void set_owner(Realm& realm, js::Value owner) const;
  // `host` is a path if there is no port. Takes over `bound`, a descriptor, if there is one.
  Result<void> connect(Realm& realm, std::string_view host, std::optional<uint16_t> port,
                       std::optional<int> bound) const;
  void set_reading(Realm& realm, bool reading) const;
  void set_read_limit(Realm& realm, uint32_t limit) const;

  // Sends what `gather` has collected and then `data`. Returns how many bytes are still queued.
  Result<double> write(Realm& realm, js::Value data, bool is_latin1) const;
  // The same for `data` between two pieces of Latin-1 text.
  Result<double> write_framed(Realm& realm, js::Value before, js::Value data, bool is_latin1,
                              js::Value after) const;
  // Returns whether the owner will be told when it is done.
  bool shut_down(Realm& realm) const;
  void close(Realm& realm, std::optional<js::Callback<>> on_closed) const;

  void set_referenced(Realm& realm, bool referenced) const;
  bool has_ref(Realm& realm) const;
  void set_blocking(Realm& realm, bool blocking) const;
  void set_timeout(Realm& realm, double milliseconds) const;
  void set_no_delay(Realm& realm, bool enabled) const;
  void set_keep_alive(Realm& realm, bool enabled, int delay, std::optional<int> interval,
                      std::optional<int> probes) const;

  int descriptor(Realm& realm) const;
  double bytes_read(Realm& realm) const;
  double bytes_written(Realm& realm) const;
  double queued(Realm& realm) const;

  // Null unless the stream is a bare descriptor.
  io::FdStream* fd_stream(Realm& realm) const;

 private:
  Lease<Channel> lease_;
};

}  // namespace spindle::net
