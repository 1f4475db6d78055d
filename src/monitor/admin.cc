#include "monitor/admin.h"

#include "protocols/http1/grammar.h"
#include "protocols/http1/parser.h"

namespace spindle::monitor {
namespace {

constexpr std::string_view kPlain = "Content-Type: text/plain; charset=utf-8\r\n";
constexpr std::string_view kMetrics = "Content-Type: text/plain; version=0.0.4; charset=utf-8\r\n";

struct Responder {
  void operator()(std::string_view status, const std::string& body,
                  std::string_view fields = kPlain) const {
    reply("HTTP/1.1 " + std::string(status) + "\r\n" + std::string(fields) +
          "Content-Length: " + std::to_string(body.size()) +
          "\r\nCache-Control: no-store\r\nConnection: close\r\n\r\n" + (is_head ? "" : body));
  }

  void verdict(const std::optional<std::string>& problem) const {
    (*this)(problem ? "503 Service Unavailable" : "200 OK", problem.value_or("ok") + "\n");
  }

  ExchangeServer::Reply reply;
  bool is_head = false;
};

bool serve(const AdminSubject& subject, std::string_view received, ExchangeServer::Reply reply) {
  http1::Parser parser(/*reads_requests=*/true, {});
  const http1::Parser::Event event = parser.next(received);
  if (event == http1::Parser::Event::kNeedMore) return false;
  Responder respond{.reply = std::move(reply)};
  if (event != http1::Parser::Event::kHead) {
    respond("400 Bad Request", "bad request\n");
    return true;
  }
  const std::string_view method = http1::kMethods[parser.head().method_or_status];
  const std::string_view path =
      parser.target_or_reason().substr(0, parser.target_or_reason().find('?'));
  respond.is_head = method == "HEAD";
  if (method != "GET" && !respond.is_head) {
    respond("405 Method Not Allowed", "read-only\n", std::string(kPlain) + "Allow: GET, HEAD\r\n");
  } else if (path == "/readyz") {
    respond.verdict(subject.unready());
  } else if (path == "/livez") {
    respond.verdict(subject.dead());
  } else if (path == "/metrics") {
    subject.metrics([respond](const std::string& text) { respond("200 OK", text, kMetrics); });
  } else {
    respond("404 Not Found", "try /metrics, /readyz or /livez\n");
  }
  return true;
}

}  // namespace

Result<std::unique_ptr<ExchangeServer>> open_admin_port(Loop& loop, const io::Address& at,
                                                        AdminSubject subject) {
  return ExchangeServer::open(loop, at, ExchangeServer::Access::kAnyone,
                              std::bind_front(serve, std::move(subject)));
}

}  // namespace spindle::monitor
