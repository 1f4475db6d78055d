#include "protocols/dns/resolver.h"

#include <ares.h>
#include <netdb.h>

#include "protocols/dns/lookup.h"

namespace spindle::dns {
namespace {

constexpr Nanos kKeptFor = 10 * kSecond;

// By c-ares's status, which counts from one.
constexpr const char* kCodes[] = {"ENODATA",
                                  "EFORMERR",
                                  "ESERVFAIL",
                                  "ENOTFOUND",
                                  "ENOTIMP",
                                  "EREFUSED",
                                  "EBADQUERY",
                                  "EBADNAME",
                                  "EBADFAMILY",
                                  "EBADRESP",
                                  "ECONNREFUSED",
                                  "ETIMEOUT",
                                  "EOF",
                                  "EFILE",
                                  "ENOMEM",
                                  "EDESTRUCTION",
                                  "EBADSTR",
                                  "EBADFLAGS",
                                  "ENONAME",
                                  "EBADHINTS",
                                  "ENOTINITIALIZED",
                                  "ELOADIPHLPAPI",
                                  "EADDRGETNETWORKPARAMS",
                                  "ECANCELLED",
                                  "ESERVICE",
                                  "ENOSERVER"};

std::unexpected<Error> failure(int status) {
  const bool is_known = status > 0 && static_cast<size_t>(status) <= std::size(kCodes);
  return fail(
      Error::plain(is_known ? kCodes[status - 1] : "UNKNOWN_ARES_ERROR", ares_strerror(status)));
}

const void* raw_ip(const io::Address& address) {
  if (address.family() == AF_INET)
    return &reinterpret_cast<const sockaddr_in*>(address.data())->sin_addr;
  return &reinterpret_cast<const sockaddr_in6*>(address.data())->sin6_addr;
}

}  // namespace

class Resolver::Socket final : private Watcher {
 public:
  Socket(Resolver& owner, int fd)
      : owner_(owner), fd_(fd), watch_(owner.loop_.poller(), fd, *this) {}
  // If this fails the query times out.
  void want(bool readable, bool writable) { std::ignore = watch_.want(readable, writable); }

 private:
  // Either may destroy this object.
  void on_readable() override { owner_.process(fd_, ARES_SOCKET_BAD); }
  void on_writable() override { owner_.process(ARES_SOCKET_BAD, fd_); }

  Resolver& owner_;
  int fd_;
  Watch watch_;
};

struct Resolver::Query {
  Resolver& owner;
  std::string type;
  Done done;
};

Resolver::Resolver(Loop& loop, Task on_unused)
    : loop_(loop),
      hold_(loop),
      retry_(loop.timers(), [this] { process(ARES_SOCKET_BAD, ARES_SOCKET_BAD); }),
      unused_(loop.timers(), std::move(on_unused)) {}

Resolver::~Resolver() { on_close(); }

Result<std::unique_ptr<Resolver>> Resolver::create(Loop& loop, const Settings& settings,
                                                   Task on_unused) {
  static const int kLibraryStatus = ares_library_init(ARES_LIB_INIT_ALL);
  if (kLibraryStatus != ARES_SUCCESS) return failure(kLibraryStatus);
  std::unique_ptr<Resolver> resolver(new Resolver(loop, std::move(on_unused)));
  ares_options options{};
  // As on Node, a server's refusal is the answer, and nothing is cached.
  options.flags = ARES_FLAG_NOCHECKRESP;
  options.timeout = settings.timeout_ms;
  options.tries = settings.tries;
  options.maxtimeout = settings.longest_timeout_ms;
  options.sock_state_cb_data = resolver.get();
  options.sock_state_cb = [](void* self, int fd, int readable, int writable) {
    static_cast<Resolver*>(self)->watch(fd, readable != 0, writable != 0);
  };
  const int given = ARES_OPT_FLAGS | ARES_OPT_TIMEOUTMS | ARES_OPT_TRIES | ARES_OPT_SOCK_STATE_CB |
                    ARES_OPT_QUERY_CACHE | (options.maxtimeout > 0 ? ARES_OPT_MAXTIMEOUTMS : 0);
  const int status = ares_init_options(&resolver->channel_, &options, given);
  if (status != ARES_SUCCESS) return failure(status);
  resolver->schedule();
  return resolver->apply(settings).transform([&] { return std::move(resolver); });
}

Result<void> Resolver::apply(const Settings& settings) {
  for (const io::Address& local : settings.local_addresses) {
    if (local.family() == AF_INET) {
      ares_set_local_ip4(channel_, ntohl(*static_cast<const uint32_t*>(raw_ip(local))));
    } else {
      ares_set_local_ip6(channel_, static_cast<const unsigned char*>(raw_ip(local)));
    }
  }
  if (!settings.servers) return {};
  const int status = ares_set_servers_ports_csv(channel_, settings.servers->c_str());
  if (status != ARES_SUCCESS) return failure(status);
  return {};
}

std::string Resolver::servers() const {
  const std::unique_ptr<char, decltype(&ares_free_string)> list(ares_get_servers_csv(channel_),
                                                                ares_free_string);
  return list ? list.get() : "";
}

Resolver::Query* Resolver::begin(std::string type, Done done) {
  ++queries_;
  return new Query{*this, std::move(type), std::move(done)};
}

void Resolver::end(std::unique_ptr<Query> query, int status, std::vector<Record> records) {
  --queries_;
  if (status == ARES_EDESTRUCTION) return;
  if (status == ARES_SUCCESS && records.empty()) status = ARES_ENODATA;
  Result<std::vector<Record>> outcome = std::move(records);
  if (status != ARES_SUCCESS) outcome = failure(status);
  loop_.defer([done = std::move(query->done), outcome = std::move(outcome)]() mutable {
    done(std::move(outcome));
  });
}

void Resolver::query(const std::string& name, const std::string& type, Done done) {
  ares_dns_rec_type_t kind = ARES_REC_TYPE_ANY;
  ares_dns_rec_type_fromstr(&kind, type.c_str());
  const auto on_answer = [](void* held, ares_status_t status, size_t /*timeouts*/,
                            const ares_dns_record_t* response) {
    std::unique_ptr<Query> query(static_cast<Query*>(held));
    auto records =
        status == ARES_SUCCESS ? read_answers(response, query->type) : std::vector<Record>();
    Resolver& owner = query->owner;
    owner.end(std::move(query), status, std::move(records));
  };
  ares_query_dnsrec(channel_, to_ascii(name).c_str(), ARES_CLASS_IN, kind, on_answer,
                    begin(type, std::move(done)), nullptr);
  schedule();
}

void Resolver::reverse(const io::Address& address, Done done) {
  const auto on_answer = [](void* held, int status, int /*timeouts*/, hostent* host) {
    std::unique_ptr<Query> query(static_cast<Query*>(held));
    std::vector<Record> records;
    for (size_t index = 0; status == ARES_SUCCESS && host->h_aliases[index] != nullptr; ++index) {
      records.push_back({"PTR", {{"value", host->h_aliases[index]}}});
    }
    if (status == ARES_SUCCESS && records.empty())
      records.push_back({"PTR", {{"value", host->h_name}}});
    Resolver& owner = query->owner;
    owner.end(std::move(query), status, std::move(records));
  };
  ares_gethostbyaddr(channel_, raw_ip(address),
                     address.family() == AF_INET ? sizeof(in_addr) : sizeof(in6_addr),
                     address.family(), on_answer, begin("PTR", std::move(done)));
  schedule();
}

void Resolver::cancel() {
  ares_cancel(channel_);
  schedule();
}

void Resolver::watch(int fd, bool readable, bool writable) {
  if (!readable && !writable) {
    sockets_.erase(fd);
    return;
  }
  std::unique_ptr<Socket>& socket = sockets_[fd];
  if (!socket) socket = std::make_unique<Socket>(*this, fd);
  socket->want(readable, writable);
}

void Resolver::process(int readable_fd, int writable_fd) {
  ares_process_fd(channel_, readable_fd, writable_fd);
  schedule();
}

void Resolver::schedule() {
  hold_.set(is_busy());
  retry_.stop();
  unused_.stop();
  timeval wait{};
  if (ares_timeout(channel_, nullptr, &wait) != nullptr) {
    retry_.start_after(wait.tv_sec * kSecond + wait.tv_usec * kMicrosecond + kMillisecond);
  }
  if (!is_busy()) unused_.start_after(kKeptFor);
}

void Resolver::on_close() {
  if (channel_ != nullptr) ares_destroy(std::exchange(channel_, nullptr));
  sockets_.clear();
  hold_.set(false);
  retry_.stop();
  unused_.stop();
}

}  // namespace spindle::dns
