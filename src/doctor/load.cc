#include "doctor/load.h"

#include <netdb.h>

#include <algorithm>

#include "base/plain_text.h"
#include "io/fd_stream.h"
#include "protocols/http1/parser.h"

namespace spindle::doctor {

// One connection, with one request at a time. It reconnects, so the server need not be up yet.
class Load::Client final : private io::Stream::Reader, private io::Stream::Writer {
 public:
  explicit Client(Load& load) : load_(load), turn_(load.loop_->timers(), [this] { send(); }) {
    await_turn();
  }

 private:
  void await_turn(Nanos least = 0) {
    load_.next_send_at_ =
        std::max(load_.next_send_at_ + load_.interval_, monotonic_now() - 5 * kMillisecond);
    turn_.start_at(std::max(load_.next_send_at_, monotonic_now() + least));
  }

  void send() {
    if (!is_open_) {
      stream_ = io::FdStream::connect(*load_.loop_, load_.addresses_[address_]).value_or(nullptr);
      if (!stream_) return on_connected(fail(Error::system(ECONNREFUSED, "connect")));
      is_open_ = true;
      parser_.emplace(/*reads_requests=*/false, http1::Limits{});
      stream_->set_reader(this);
      stream_->set_writer(this);
      stream_->set_reading(true);
    }
    const io::Piece request{.bytes = as_bytes(load_.request_)};
    if (!stream_->write({&request, 1})) drop();
  }

  void on_data(ByteView bytes) override {
    using Event = http1::Parser::Event;
    std::string_view input = as_text(bytes);
    for (Event event = parser_->next(input); event != Event::kNeedMore;
         event = parser_->next(input)) {
      if (event == Event::kFault) return drop();
      const http1::Head& head = parser_->head();
      const bool is_whole = event == Event::kHead && (head.flags & http1::Head::kIsWhole) != 0;
      if ((event != Event::kComplete && !is_whole) || head.method_or_status < 200) continue;
      ++load_.answered_;
      load_.refused_ += head.method_or_status >= 400 ? 1 : 0;
      await_turn();
    }
  }

  void drop(Nanos pause = 0) {
    if (std::exchange(is_open_, false)) stream_->close();
    await_turn(pause);
  }

  void on_connected(Result<void> outcome) override {
    if (outcome) return;
    address_ = (address_ + 1) % load_.addresses_.size();
    drop(50 * kMillisecond);
  }
  void on_end(Result<void> /*outcome*/) override { drop(); }
  void on_flushed(Result<void> /*outcome*/) override {}
  void on_shut_down(Result<void> /*outcome*/) override {}

  Load& load_;
  size_t address_ = 0;
  bool is_open_ = false;
  std::unique_ptr<io::FdStream> stream_;
  std::optional<http1::Parser> parser_;
  Timer turn_;
};

Load::Load() = default;

Load::~Load() {
  if (loop_) loop_->mailbox()->post([this] { loop_->stop(); });
}

Result<std::unique_ptr<Load>> Load::start(const std::string& url, size_t connections, double rate) {
  constexpr std::string_view kScheme = "http://";
  const auto refuse = [&](const std::string& why) {
    return fail("--load " + json_string(url) + ": " + why);
  };
  if (!url.starts_with(kScheme)) return refuse("it must begin with http://");
  if (printable(url) != url || url.contains(' '))
    return refuse("spaces and control characters must be percent-encoded");
  const std::string rest = url.substr(kScheme.size(), url.find('#') - kScheme.size());
  const std::string authority = rest.substr(0, rest.find_first_of("/?"));
  const std::string target = rest.substr(authority.size());
  const size_t colon = authority.ends_with(']') ? std::string::npos : authority.rfind(':');
  std::string host = authority.substr(0, colon);
  std::erase_if(host, [](char letter) { return letter == '[' || letter == ']'; });

  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int failure = getaddrinfo(
      host.c_str(), colon == std::string::npos ? "80" : &authority[colon + 1], &hints, &found);
  if (failure != 0) return refuse(gai_strerror(failure));
  std::unique_ptr<Load> load(new Load);
  for (const addrinfo* entry = found; entry != nullptr; entry = entry->ai_next)
    load->addresses_.emplace_back(entry->ai_addr, entry->ai_addrlen);
  freeaddrinfo(found);
  load->request_ = "GET " + (target.starts_with('/') ? target : "/" + target) +
                   " HTTP/1.1\r\nHost: " + authority + "\r\n\r\n";
  load->interval_ = static_cast<Nanos>(kSecond / rate);

  return Loop::create()
      .and_then([&](std::unique_ptr<Loop> loop) {
        load->loop_ = std::move(loop);
        return Thread::start("spindle-load", [self = load.get(), connections] {
          const Hold hold(*self->loop_, true);
          std::list<Client> clients;
          while (clients.size() < connections) clients.emplace_back(*self);
          self->loop_->run();
        });
      })
      .transform([&](Thread thread) {
        load->thread_ = std::move(thread);
        return std::move(load);
      });
}

}  // namespace spindle::doctor
