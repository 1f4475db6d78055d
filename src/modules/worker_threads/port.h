#pragma once

#include <vector>

#include "engine/callback.h"
#include "engine/clone.h"
#include "engine/wrapped.h"
#include "modules/worker_threads/port_end.h"

namespace spindle {

// A channel's end while one realm has it: it delivers messages to a script's port object.
class Port final : public Resource {
 public:
  Port(Realm& realm, std::shared_ptr<PortEnd> end);

  // From now on `owner` is told of messages, once started, and of the port's closing.
  void attach(Lease<Port> self, v8::Local<v8::Object> owner);
  void set_started(bool started);
  Hold& hold() { return hold_; }
  PortEnd& end() { return *end_; }

  std::optional<Message> take_one();
  // The owner, if that is an object of one of vm's contexts.
  v8::Local<v8::Object> moved_owner() const;
  // Each closes this resource, and tells the owner in the close phase.
  void close();
  std::shared_ptr<PortEnd> release();
  // A port that is closed by its own listener still delivers what had arrived.
  bool is_closing() const { return is_closing_; }

  void on_close() override;
  std::string_view active_name() const override { return hold_.is_set() ? "MessagePort" : ""; }

 private:
  bool collect(bool is_answering_news);
  Message take_next();
  void deliver();
  void deliver_later();
  void dispatch(const Message& message);

  Realm& realm_;
  Lease<Port> self_;
  std::shared_ptr<PortEnd> end_;
  std::vector<Message> batch_;
  std::span<Message> unread_;  // The rest of `batch_`.
  v8::Global<v8::Object> owner_;
  js::AsyncContext context_;
  Hold hold_;
  bool is_moved_ = false;
  bool started_ = false;
  bool is_due_ = false;
  bool is_delivering_ = false;
  bool is_closing_ = false;
};

struct PortHandle final : js::Wrapped {
  static PortHandle* adopt(Realm& realm, std::shared_ptr<PortEnd> end);
  Lease<Port> lease;
};

// What moves with a message, as worker_threads/transfer.ts sorts a transfer list.
struct Transfers {
  js::Value hosts;
  std::vector<v8::Local<v8::ArrayBuffer>> buffers;
  std::vector<js::Value> ports;  // Handles.
};

template <>
inline constexpr auto js::kFields<Transfers> =
    std::tuple{js::field("hosts", &Transfers::hosts), js::field("buffers", &Transfers::buffers),
               js::field("ports", &Transfers::ports)};

// Nothing is transferred unless all of `value` can be cloned.
Result<Message> pack(Realm& realm, js::Value value, const std::optional<Transfers>& transfers);

struct Unpacked {
  js::Value value;  // Or what was thrown in reading it.
  js::Value ports;  // An array of port objects, or undefined.
  bool failed = false;
};
// Nothing if the realm is being terminated. The objects belong to the context of `moved_port`, if
// that is given.
std::optional<Unpacked> unpack(Realm& realm, const Message& message,
                               v8::Local<v8::Object> moved_port = {});
// For use inside a binding: a failure is thrown.
js::Value unpack_or_throw(Realm& realm, const Message& message,
                          v8::Local<v8::Object> moved_port = {});

}  // namespace spindle
