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

// Its addresses have been through `canonical_ip`.
class Rules final : public js::Wrapped {
 public:
  static Rules* create(Realm& realm) { return js::make<Rules>(realm); }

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
  void clear() { list_.clear(); }
  bool contains(std::string_view address) const { return list_.contains(address_of(address)); }
  std::vector<std::string> describe() const { return list_.describe(); }

 private:
  void set(bool present, Rule rule) { present ? list_.add(std::move(rule)) : list_.remove(rule); }

  io::BlockList list_;
};

constexpr js::Member kMembers[] = {
    js::function<&canonical_ip>("canonicalIp"),
    js::function<&Rules::create>("createRules"),
    js::type<Rules>("Rules"),
    js::method<&Rules::set_address>("setAddress"),
    js::method<&Rules::set_range>("setRange"),
    js::method<&Rules::set_subnet>("setSubnet"),
    js::method<&Rules::clear>("clear"),
    js::method<&Rules::contains>("contains"),
    js::method<&Rules::describe>("describe"),
};

}  // namespace

extern constexpr js::Module kBlockListBinding{"block_list", kMembers};

}  // namespace spindle
