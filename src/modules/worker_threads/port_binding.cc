#include "engine/binding.h"
#include "modules/vm/contexts.h"
#include "modules/worker_threads/port.h"

namespace spindle {
namespace {

Port* open_port(Realm& realm, const PortHandle& handle) {
  Port* port = realm.resources().find(handle.lease);
  return port != nullptr && !port->is_closing() ? port : nullptr;
}

std::pair<PortHandle*, PortHandle*> create_channel(Realm& realm) {
  auto [first, second] = PortEnd::make_pair();
  return {PortHandle::adopt(realm, std::move(first)), PortHandle::adopt(realm, std::move(second))};
}

PortHandle* join_group(Realm& realm, const std::string& name) {
  return PortHandle::adopt(realm, PortEnd::join(name));
}

void attach(Realm& realm, PortHandle& handle, v8::Local<v8::Object> owner) {
  if (Port* port = open_port(realm, handle)) port->attach(handle.lease, owner);
}

enum class Posted : uint8_t { kDelivered, kNobodyThere, kSentToItself };

// A closed port still clones the value, and so still detaches what is transferred.
Result<Posted> post(Realm& realm, PortHandle& handle, js::Value value,
                    const std::optional<Transfers>& transfers) {
  return pack(realm, value, transfers).transform([&](Message message) {
    Port* port = open_port(realm, handle);
    if (port == nullptr) return Posted::kNobodyThere;
    if (const Message::Attachments* attached = message.attachments()) {
      for (const std::shared_ptr<PortEnd>& end : attached->ports) {
        if (end->shares_channel_with(port->end())) return Posted::kSentToItself;
      }
    }
    return port->end().post(std::move(message)) ? Posted::kDelivered : Posted::kNobodyThere;
  });
}

js::Value receive(Realm& realm, PortHandle& handle, js::Value if_none) {
  Port* port = open_port(realm, handle);
  const std::optional<Message> message = port != nullptr ? port->take_one() : std::nullopt;
  return message ? unpack_or_throw(realm, *message, port->moved_owner()) : if_none;
}

void set_started(Realm& realm, PortHandle& handle, bool started) {
  if (Port* port = open_port(realm, handle)) port->set_started(started);
}

void set_held(Realm& realm, PortHandle& handle, bool held) {
  if (Port* port = open_port(realm, handle)) port->hold().set(held);
}

// Undefined once it is closed.
std::optional<bool> is_held(Realm& realm, PortHandle& handle) {
  Port* port = open_port(realm, handle);
  return port != nullptr ? std::optional(port->hold().is_set()) : std::nullopt;
}

void close_port(Realm& realm, PortHandle& handle) {
  if (Port* port = open_port(realm, handle)) port->close();
}

// Closes the port, and gives its end of the channel to a new one, for use in `sandbox`.
Result<PortHandle*> reopen(Realm& realm, PortHandle& handle, js::Value sandbox) {
  Port* port = open_port(realm, handle);
  if (port == nullptr)
    return fail(Error::plain("ERR_CLOSED_MESSAGE_PORT", "Cannot send data on closed MessagePort"));
  if (!is_sandbox(realm, sandbox))
    return fail(Error::type("ERR_INVALID_ARG_TYPE", "Invalid context argument"));
  return PortHandle::adopt(realm, port->release());
}

Result<js::Value> clone_value(Realm& realm, js::Value value,
                              const std::optional<Transfers>& transfers) {
  return pack(realm, value, transfers).transform([&](const Message& message) {
    return unpack_or_throw(realm, message);
  });
}

Result<void> check_cloneable(Realm& realm, js::Value value,
                             const std::optional<Transfers>& transfers) {
  return pack(realm, value, transfers).transform([](const Message& /*unused*/) {});
}

Result<void> post_to_group(Realm& realm, const std::string& name, js::Value value,
                           const std::optional<Transfers>& transfers) {
  return pack(realm, value, transfers).transform([&](Message message) {
    PortEnd::post_to(name, std::move(message));
  });
}

constexpr js::Member kMembers[] = {
    js::function<&create_channel>("createChannel"),
    js::function<&join_group>("joinGroup"),
    js::function<&check_cloneable>("checkCloneable"),
    js::function<&post_to_group>("postToGroup"),
    js::function<&attach>("attach"),
    js::function<&post>("post"),
    js::function<&receive>("receive"),
    js::function<&set_started>("setStarted"),
    js::function<&set_held>("setHeld"),
    js::function<&is_held>("isHeld"),
    js::function<&close_port>("close"),
    js::function<&reopen>("reopen"),
    js::function<&clone_value>("clone"),
    js::constant("DELIVERED", Posted::kDelivered),
    js::constant("SENT_TO_ITSELF", Posted::kSentToItself),
    js::type<PortHandle>("PortHandle"),
};

}  // namespace

extern constexpr js::Module kPortBinding{"port", kMembers};

}  // namespace spindle
