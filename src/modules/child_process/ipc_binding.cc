#include "engine/binding.h"
#include "io/descriptor.h"
#include "io/message_channel.h"

namespace spindle {
namespace {

using Framing = io::MessageChannel::Framing;

struct Listeners {
  js::Callback<std::string_view> on_line;
  js::Callback<ByteView> on_bytes;
  js::Done<void> on_flushed;
  js::Callback<> on_disconnected;
};

// The IPC channel between a parent and its child.
class Ipc final : public Resource, private io::MessageChannel::Receiver {
 public:
  Ipc(Loop& loop, Fd socket, Framing framing, Listeners listeners)
      : listeners_(std::move(listeners)),
        framing_(framing),
        channel_(loop, std::move(socket), framing, *this) {}

  io::MessageChannel& channel() { return channel_; }

  void on_close() override { channel_.stream().close(); }
  std::string_view active_name() const override {
    return channel_.stream().holds_loop() ? "PipeWrap" : "";
  }

 private:
  void on_message(ByteView message) override {
    if (framing_ == Framing::kLines)
      listeners_.on_line(as_text(message));
    else
      listeners_.on_bytes(message);
  }
  void on_flushed(Result<void> outcome) override { listeners_.on_flushed(std::move(outcome)); }
  void on_disconnected() override { listeners_.on_disconnected(); }

  Listeners listeners_;
  Framing framing_;
  io::MessageChannel channel_;
};

class IpcHandle final : public js::Wrapped {
 public:
  explicit IpcHandle(Lease<Ipc> lease) : lease_(lease) {}

  // Sends a copy of the descriptor `attached` too. Returns how many bytes are still queued.
  Result<double> send(Realm& realm, std::string_view message, std::optional<int> attached) const {
    io::MessageChannel* channel = find(realm);
    if (channel == nullptr) return fail(Error::system(EBADF, "write"));
    Result<Fd> copy = attached ? io::duplicate(*attached) : Fd();
    if (!copy) return fail(std::move(copy.error()));
    return channel->send(as_bytes(message), std::move(*copy)).transform([&] {
      return static_cast<double>(channel->stream().queued());
    });
  }
  // The oldest descriptor that has arrived, which the script then owns, or -1.
  int take_descriptor(Realm& realm) const {
    io::MessageChannel* channel = find(realm);
    return channel != nullptr ? channel->stream().take_received().release() : -1;
  }
  void set_referenced(Realm& realm, bool referenced) const {
    if (io::MessageChannel* channel = find(realm)) channel->stream().set_referenced(referenced);
  }
  void stop_receiving(Realm& realm) const {
    if (io::MessageChannel* channel = find(realm)) channel->stop_receiving();
  }
  void close(Realm& realm) const { realm.resources().close(lease_); }

 private:
  io::MessageChannel* find(Realm& realm) const {
    Ipc* ipc = realm.resources().find(lease_);
    return ipc != nullptr ? &ipc->channel() : nullptr;
  }

  Lease<Ipc> lease_;
};

}  // namespace

template <>
constexpr auto js::kFields<Listeners> =
    std::tuple{js::field("onLine", &Listeners::on_line), js::field("onBytes", &Listeners::on_bytes),
               js::field("onFlushed", &Listeners::on_flushed),
               js::field("onDisconnected", &Listeners::on_disconnected)};

namespace {

// Takes over `fd`.
IpcHandle* open_channel(Realm& realm, int fd, bool is_binary, Listeners listeners) {
  auto ipc = std::make_unique<Ipc>(
      realm.loop(), Fd(fd), is_binary ? Framing::kLengths : Framing::kLines, std::move(listeners));
  return js::make<IpcHandle>(realm, realm.resources().adopt(std::move(ipc)));
}

constexpr js::Member kMembers[] = {
    js::function<&open_channel>("open"),

    js::type<IpcHandle>("IpcHandle"),
    js::method<&IpcHandle::send>("send"),
    js::method<&IpcHandle::take_descriptor>("takeDescriptor"),
    js::method<&IpcHandle::set_referenced>("setReferenced"),
    js::method<&IpcHandle::stop_receiving>("stopReceiving"),
    js::method<&IpcHandle::close>("close"),
};

}  // namespace

extern constexpr js::Module kIpcBinding{"ipc", kMembers};

}  // namespace spindle
