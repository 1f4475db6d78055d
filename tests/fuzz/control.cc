// A byte that picks the reader, then a control command, a request to the admin port, or the metrics
// that an instance gives its supervisor.
#include "monitor/control.h"

#include <semaphore>

#include "../support/http1_transcript.h"
#include "monitor/admin.h"
#include "monitor/control_client.h"
#include "monitor/exposition.h"
#include "monitor/monitor.h"
#include "target.h"

namespace spindle {
namespace {

using namespace monitor;

void on_monitor_thread(const std::function<void()>& task) {
  static const bool kIsStarted = Monitor::start({}).has_value();
  static std::binary_semaphore done(0);
  check(kIsStarted);
  Monitor::get().loop().mailbox()->post([&] {
    task();
    done.release();
  });
  done.acquire();
}

void send_command(std::string_view input) {
  on_monitor_thread([&] {
    const bool is_whole =
        serve_control(input, [](const std::string& answer) { check(answer.ends_with('\n')); });
    check(is_whole == input.contains('\n'));
  });
}

io::Address open_admin() {
  static std::unique_ptr<ExchangeServer> server;
  const io::Address at =
      *io::Address::from_path('\0' + control_prefix() + "fuzz/" + std::to_string(getpid()));
  const auto is_fine = [] { return std::optional<std::string>(); };
  on_monitor_thread([&] {
    server =
        *open_admin_port(Monitor::get().loop(), at,
                         {.unready = is_fine, .dead = is_fine, .metrics = [](const auto& reply) {
                            reply("up 1\n");
                          }});
  });
  return at;
}

void send_request(std::string_view input) {
  static const io::Address kAdmin = open_admin();
  const Fd socket(::socket(AF_UNIX, SOCK_STREAM, 0));
  check(retry_interrupted([&] { return ::connect(socket.get(), kAdmin.data(), kAdmin.size()); }) ==
        0);
  check(write_fully(socket.get(), input).has_value());
  ::shutdown(socket.get(), SHUT_WR);
  std::string answer(1024, '\0');
  const ssize_t size = retry_interrupted(
      [&] { return ::recv(socket.get(), answer.data(), answer.size(), MSG_WAITALL); });
  if (size <= 0) return;
  answer.resize(size);
  const std::string told = http1::transcript({answer}, /*requests=*/false);
  check(told.starts_with('<') && (input.contains("HEAD") || told.ends_with(']')));
}

void read_metrics(std::string_view input) {
  Exposition gathered;
  gathered.merge(input, label("slot", "0"));
  check(gathered.text().empty() || gathered.text().ends_with('\n'));
  const Readings readings(input);
  check(readings.values_of("a", "le").size() <= input.size());
  readings.quantile("a", 0.99);
}

}  // namespace

void fuzz(std::string_view input) {
  constexpr std::array kReaders{send_command, send_request, read_metrics};
  const auto reader = kReaders[take_byte(input) % kReaders.size()];
  reader(input);
}

}  // namespace spindle
