#include "monitor/exchange_server.h"

#include "io/fd_stream.h"

namespace spindle::monitor {
namespace {

constexpr size_t kMostConnections = 256;
constexpr size_t kLongestRequest = 32 * 1024;
// For the request to arrive, and again for the reply to be taken.
constexpr Nanos kPatience = 10 * kSecond;
constexpr int kBacklog = 128;

}  // namespace

class ExchangeServer::Exchange final : public Resource,
                                       private io::Stream::Reader,
                                       private io::Stream::Writer {
 public:
  Exchange(ExchangeServer& server, Fd socket)
      : server_(server),
        stream_(server.loop_, std::move(socket)),
        deadline_(server.loop_.timers(), [this] { close(); }) {
    ++server_.open_count_;
    stream_.set_reader(this);
    stream_.set_writer(this);
    stream_.set_reading(true);
    deadline_.start_after(kPatience);
  }

  void on_close() override {
    --server_.open_count_;
    deadline_.stop();
    stream_.close();
  }

  Lease<Exchange> self;

 private:
  void close() { server_.connections_.close(self); }

  void on_data(ByteView bytes) override {
    if (is_asked_) return;
    received_ += as_text(bytes);
    is_asked_ = server_.handler_(
        received_, [&connections = server_.connections_, self = self](const std::string& text) {
          if (Exchange* exchange = connections.find(self)) exchange->send(text);
        });
    if (is_asked_ && !is_answered_) deadline_.stop();
    if (is_asked_ || received_.size() <= kLongestRequest) return;
    is_asked_ = true;
    send("{\"error\":\"The request is longer than 32 KiB\"}\n");
  }

  void on_end(Result<void> outcome) override {
    if (!outcome || !is_asked_) close();
  }

  void send(const std::string& text) {
    is_answered_ = true;
    const io::Piece piece{.bytes = as_bytes(text)};
    if (!stream_.write({&piece, 1})) return close();
    stream_.shut_down();
    deadline_.start_after(kPatience);
  }

  void on_flushed(Result<void> outcome) override {
    if (!outcome) close();
  }
  void on_shut_down(Result<void> /*outcome*/) override { close(); }

  ExchangeServer& server_;
  io::FdStream stream_;
  Timer deadline_;
  std::string received_;
  bool is_asked_ = false;
  bool is_answered_ = false;
};

bool is_owners(int socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
         (peer.uid == geteuid() || peer.uid == 0);
}

Result<std::unique_ptr<ExchangeServer>> ExchangeServer::open(Loop& loop, const io::Address& at,
                                                             Access access, Handler handler) {
  std::unique_ptr<ExchangeServer> server(new ExchangeServer(loop, access, std::move(handler)));
  const auto on_accept = [self = server.get()](Result<Fd> socket) {
    if (socket) self->admit(std::move(*socket));
  };
  return io::bind_stream_socket(at, {})
      .and_then([&](Fd socket) {
        return io::Listener::open(loop, std::move(socket), kBacklog, on_accept);
      })
      .transform([&](std::unique_ptr<io::Listener> listener) {
        server->listener_ = std::move(listener);
        return std::move(server);
      });
}

void ExchangeServer::admit(Fd socket) {
  if (open_count_ == kMostConnections || (access_ == Access::kOwner && !is_owners(socket.get())))
    return;
  const Lease<Exchange> lease =
      connections_.adopt(std::make_unique<Exchange>(*this, std::move(socket)));
  connections_.find(lease)->self = lease;
}

}  // namespace spindle::monitor
