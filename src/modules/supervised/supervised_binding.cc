#include "engine/binding.h"
#include "modules/net/stream_handle.h"
#include "monitor/agent.h"
#include "monitor/supervision.h"

namespace spindle {
namespace {

using monitor::Supervision;
using Verb = monitor::Link::Verb;

// A descriptor is -1 where there is none, and otherwise the script's to close.
using OnMessage = js::Callback<Verb, std::string_view, int>;

struct Supervised {
  explicit Supervised(Realm& realm) : hold(realm.loop()) {}

  Hold hold;
  int replies_expected = 0;
  Supervision* supervision = nullptr;
  OnMessage on_message;
};

void connect(Realm& realm, int fd, OnMessage on_message) {
  auto& state = realm.state<Supervised>();
  state.on_message = std::move(on_message);
  const auto deliver = [&state](Verb verb, const std::string& text, Fd attached) {
    state.on_message(verb, text, attached.release());
  };
  const auto deliver_arrivals = [&state, deliver] {
    while (auto arrival = state.supervision->connections().collect()) {
      deliver(Verb::kConnection, arrival->listener, std::move(arrival->fd));
    }
  };
  state.supervision = new Supervision(
      Fd(fd),
      {realm.loop().mailbox(), monitor::Agent::of(realm).probe(), deliver, deliver_arrivals});
}

// Takes the descriptor over.
void send_message(Realm& realm, Verb verb, std::string text, std::optional<int> fd) {
  realm.state<Supervised>().supervision->send(verb, std::move(text), Fd(fd.value_or(-1)));
}

// The loop stays alive while a reply is expected.
void expect_reply(Realm& realm, int change) {
  auto& state = realm.state<Supervised>();
  state.hold.set((state.replies_expected += change) > 0);
}

// For a connection that an HTTP server has just taken in.
void make_movable(Realm& realm, net::StreamHandle& handle, std::string listener) {
  io::FdStream* stream = handle.fd_stream(realm);
  if (stream == nullptr) return;
  stream->make_movable(realm.state<Supervised>().supervision->connections(), std::move(listener));
  if (stream->bytes_written() == 0) stream->offer();
}

constexpr js::Member kMembers[] = {
    js::function<&connect>("connect"),
    js::function<&send_message>("send"),
    js::function<&expect_reply>("expectReply"),
    js::function<&make_movable>("makeMovable"),
    js::constant("WANT_SOCKET", Verb::kWantSocket),
    js::constant("BOUND", Verb::kBound),
    js::constant("CANNOT_BIND", Verb::kCannotBind),
    js::constant("LISTENING", Verb::kListening),
    js::constant("RELEASED", Verb::kReleased),
    js::constant("SOCKET", Verb::kSocket),
    js::constant("BIND", Verb::kBind),
    js::constant("ACCEPT", Verb::kAccept),
    js::constant("DRAIN", Verb::kDrain),
    js::constant("CONNECTION", Verb::kConnection),
};

}  // namespace

extern constexpr js::Module kSupervisedBinding{"supervised", kMembers};

}  // namespace spindle
