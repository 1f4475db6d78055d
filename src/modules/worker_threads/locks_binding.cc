#include <thread>

#include "engine/binding.h"
#include "modules/worker_threads/lock_table.h"

namespace spindle {
namespace {

using Event = LockTable::Event;
using Manner = LockTable::Manner;

// One call of `locks.request`. Being a resource, it ends with its thread. As on Node, waiting for
// another thread's lock does not keep the loop alive.
class Request final : public Resource {
 public:
  Request(LockTable::Claim claim, js::Callback<Event> on_event)
      : claim_(std::move(claim)), on_event_(std::move(on_event)) {}

  void enter(Realm& realm, Lease<Request> self, Manner manner) {
    claim_.tell = [&realm, self, own_thread = std::this_thread::get_id()](Event event) {
      Task deliver = [&realm, self, event] {
        if (Request* request = realm.resources().find(self)) request->on_event_(event);
      };
      if (std::this_thread::get_id() == own_thread) return realm.loop().defer(std::move(deliver));
      realm.loop().mailbox()->post(std::move(deliver));
    };
    LockTable::of_process().enter(claim_, manner);
  }

  void on_close() override { LockTable::of_process().withdraw(claim_); }

 private:
  LockTable::Claim claim_;
  js::Callback<Event> on_event_;
};

class RequestHandle final : public js::Wrapped {
 public:
  explicit RequestHandle(Lease<Request> lease) : lease_(lease) {}

  static RequestHandle* request(Realm& realm, std::string name, bool is_shared, uint64_t thread_id,
                                Manner manner, js::Callback<Event> on_event) {
    const Lease<Request> lease = realm.resources().adopt(std::make_unique<Request>(
        LockTable::Claim{std::move(name), is_shared, thread_id}, std::move(on_event)));
    realm.resources().find(lease)->enter(realm, lease, manner);
    return js::make<RequestHandle>(realm, lease);
  }

  void withdraw(Realm& realm) const { realm.resources().close(lease_); }

 private:
  Lease<Request> lease_;
};

std::vector<LockTable::Row> claims() { return LockTable::of_process().rows(); }

constexpr js::Member kMembers[] = {
    js::constant("WAIT", Manner::kWait),
    js::constant("IF_AVAILABLE", Manner::kIfAvailable),
    js::constant("STEAL", Manner::kSteal),
    js::constant("GRANTED", Event::kGranted),
    js::constant("STOLEN", Event::kStolen),
    js::function<&claims>("claims"),
    js::function<&RequestHandle::request>("request"),
    js::type<RequestHandle>("LockRequest"),
    js::method<&RequestHandle::withdraw>("withdraw"),
};

}  // namespace

extern constexpr js::Module kLocksBinding{"locks", kMembers};

}  // namespace spindle
