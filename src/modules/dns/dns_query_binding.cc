#include "engine/binding.h"
#include "protocols/dns/resolver.h"

namespace spindle {

template <>
constexpr auto js::kFields<dns::Record> =
    std::tuple{js::field("type", &dns::Record::type), js::field("parts", &dns::Record::parts)};

namespace {

using OnAnswer = js::Done<std::vector<dns::Record>>;

// Holds the settings. The resolver itself, with its sockets, exists only while it is in use, so a
// script that drops this leaves nothing open.
class ResolverHandle final : public js::Wrapped {
 public:
  explicit ResolverHandle(dns::Resolver::Settings settings) : settings_(std::move(settings)) {}

  static ResolverHandle* create(Realm& realm, int timeout_ms, int tries, uint32_t longest_ms) {
    const int longest = static_cast<int>(std::min<uint32_t>(longest_ms, INT32_MAX));
    return js::make<ResolverHandle>(realm, dns::Resolver::Settings{timeout_ms, tries, longest});
  }

  Result<void> query(Realm& realm, const std::string& name, const std::string& type,
                     OnAnswer done) {
    return open(realm).transform(
        [&](dns::Resolver* resolver) { resolver->query(name, type, std::move(done)); });
  }

  Result<void> reverse(Realm& realm, std::string_view ip, OnAnswer done) {
    return io::Address::from_ip(ip).and_then([&](const io::Address& address) {
      return open(realm).transform(
          [&](dns::Resolver* resolver) { resolver->reverse(address, std::move(done)); });
    });
  }

  void cancel(Realm& realm) const {
    if (dns::Resolver* resolver = realm.resources().find(lease_)) resolver->cancel();
  }

  bool is_busy(Realm& realm) const {
    const dns::Resolver* resolver = realm.resources().find(lease_);
    return resolver != nullptr && resolver->is_busy();
  }

  Result<std::string> servers(Realm& realm) {
    return open(realm).transform(&dns::Resolver::servers);
  }

  Result<void> set_servers(Realm& realm, std::string list) {
    dns::Resolver::Settings changed = settings_;
    changed.servers = std::move(list);
    return change(realm, std::move(changed));
  }

  Result<void> set_local_addresses(Realm& realm, const std::vector<std::string>& ips) {
    dns::Resolver::Settings changed = settings_;
    changed.local_addresses.clear();
    for (const std::string& ip : ips) {
      const Result<io::Address> address = io::Address::from_ip(ip);
      if (!address) return fail(address.error());
      changed.local_addresses.push_back(*address);
    }
    return change(realm, std::move(changed));
  }

 private:
  Result<dns::Resolver*> open(Realm& realm) {
    if (dns::Resolver* resolver = realm.resources().find(lease_)) return resolver;
    auto lease = std::make_shared<Lease<dns::Resolver>>();
    return dns::Resolver::create(realm.loop(), settings_,
                                 [&realm, lease] { realm.resources().close(*lease); })
        .transform([&](auto resolver) {
          lease_ = *lease = realm.resources().adopt(std::move(resolver));
          return realm.resources().find(lease_);
        });
  }

  Result<void> change(Realm& realm, dns::Resolver::Settings changed) {
    return open(realm)
        .and_then([&](dns::Resolver* resolver) { return resolver->apply(changed); })
        .transform([&] { settings_ = std::move(changed); });
  }

  dns::Resolver::Settings settings_;
  Lease<dns::Resolver> lease_;
};

constexpr js::Member kMembers[] = {
    js::function<&ResolverHandle::create>("createResolver"),
    js::type<ResolverHandle>("ResolverHandle"),
    js::method<&ResolverHandle::query>("query"),
    js::method<&ResolverHandle::reverse>("reverse"),
    js::method<&ResolverHandle::cancel>("cancel"),
    js::method<&ResolverHandle::is_busy>("isBusy"),
    js::method<&ResolverHandle::servers>("getServers"),
    js::method<&ResolverHandle::set_servers>("setServers"),
    js::method<&ResolverHandle::set_local_addresses>("setLocalAddresses"),
};

}  // namespace

extern constexpr js::Module kDnsQueryBinding{"dns_query", kMembers};

}  // namespace spindle
