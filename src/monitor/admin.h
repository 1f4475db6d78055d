#pragma once

#include <optional>

#include "monitor/exchange_server.h"

namespace spindle::monitor {

// What an admin port reports on: one process, or all the instances of a service.
struct AdminSubject {
  // Each gives the reason for failing, or nothing.
  std::function<std::optional<std::string>()> unready;
  std::function<std::optional<std::string>()> dead;
  std::function<void(ExchangeServer::Reply)> metrics;
};

// Serves /readyz, /livez and /metrics.
Result<std::unique_ptr<ExchangeServer>> open_admin_port(Loop& loop, const io::Address& at,
                                                        AdminSubject subject);

}  // namespace spindle::monitor
