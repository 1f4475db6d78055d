#include <functional>
#include <mutex>
#include <set>

#include "engine/binding.h"
#include "io/block_list.h"

namespace spindle {
namespace {

using Rule = io::BlockList::Rule;

// The usual spelling of an address of that version, or nothing if it is not one.
std::optional<std::string> canonical_ip(std::string_view text, int version) {
  if (io::ip_version(text) != version) return std::nullopt;
  return io::Address::from_ip(text).value_or(io::Address()).text();
}

io::Address address_of(std::string_view text) {
  return io::Address::from_ip(text).value_or(io::Address());
}

// A list that clones in any thread share. It lives as long as a SharedArrayBuffer with no contents
// that matter, since that is what a message can carry.
class SharedList : Pinned {
 public:
  static std::shared_ptr<v8::BackingStore> create() {
    auto* list = new SharedList;
    const std::scoped_lock guard(living().mutex);
    living().lists.insert(list);
    return v8::SharedArrayBuffer::NewBackingStore(&list->token_, 1, destroy, list);
  }

  // Null for any other memory.
  static SharedList* behind(const v8::BackingStore& store) {
    const std::scoped_lock guard(living().mutex);
    const auto found = living().lists.find(static_cast<SharedList*>(store.Data()));
    return found != living().lists.end() ? *found : nullptr;
  }

  auto use(auto action) {
    const std::scoped_lock guard(mutex_);
    return action(list_);
  }

 private:
  struct Living {
    std::mutex mutex;
    std::set<SharedList*> lists;
  };
  static Living& living() {
    static auto* const kLiving = new Living;
    return *kLiving;
  }
  static void destroy(void* /*data*/, size_t /*size*/, void* self) {
    const std::unique_ptr<SharedList> list(static_cast<SharedList*>(self));
    const std::scoped_lock guard(living().mutex);
    living().lists.erase(list.get());
  }

  uint64_t token_ = 0;  // First, so that the buffer's address is this object's.
  std::mutex mutex_;
  io::BlockList list_;
};

// Its addresses have been through `canonical_ip`.
class Rules final : public js::Wrapped {
 public:
  explicit Rules(std::shared_ptr<v8::BackingStore> store)
      : store_(std::move(store)), list_(*SharedList::behind(*store_)) {}

  // Empty, unless `token` came from another's `share`.
  static Rules* create(Realm& realm, js::Value token) {
    auto store = token->IsSharedArrayBuffer() ? token.As<v8::SharedArrayBuffer>()->GetBackingStore()
                                              : nullptr;
    const bool is_list = store && SharedList::behind(*store) != nullptr;
    return js::make<Rules>(realm, is_list ? store : SharedList::create());
  }
  js::Value share(Realm& realm) const {
    return v8::SharedArrayBuffer::New(realm.isolate(), store_);
  }

  void set_address(bool present, std::string_view address) {
    set(present, Rule::address(address_of(address)));
  }
  // Returns false if the ends are the wrong way round.
  bool set_range(bool present, std::string_view first, std::string_view last) {
    Rule rule = Rule::range(address_of(first), address_of(last));
    if (rule.first > rule.last) return false;
    set(present, std::move(rule));
    return true;
  }
  void set_subnet(bool present, std::string_view network, uint8_t prefix) {
    set(present, Rule::subnet(address_of(network), prefix));
  }
  void clear() { list_.use(std::mem_fn(&io::BlockList::clear)); }
  bool contains(std::string_view address) const {
    return list_.use([&](auto& list) { return list.contains(address_of(address)); });
  }
  std::vector<std::string> describe() const {
    return list_.use(std::mem_fn(&io::BlockList::describe));
  }

 private:
  void set(bool present, Rule rule) {
    list_.use([&](auto& list) { present ? list.add(std::move(rule)) : list.remove(rule); });
  }

  std::shared_ptr<v8::BackingStore> store_;
  SharedList& list_;
};

constexpr js::Member kMembers[] = {
    js::function<&canonical_ip>("canonicalIp"),
    js::function<&Rules::create>("createRules"),
    js::type<Rules>("Rules"),
    js::method<&Rules::set_address>("setAddress"),
    js::method<&Rules::set_range>("setRange"),
    js::method<&Rules::set_subnet>("setSubnet"),
    js::method<&Rules::share>("share"),
    js::method<&Rules::clear>("clear"),
    js::method<&Rules::contains>("contains"),
    js::method<&Rules::describe>("describe"),
};

}  // namespace

extern constexpr js::Module kBlockListBinding{"block_list", kMembers};

}  // namespace spindle
