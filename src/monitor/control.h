#pragma once

#include "monitor/exchange_server.h"

namespace spindle::monitor {

// Answers a process's control socket. docs/monitoring.md lists the commands.
bool serve_control(std::string_view received, ExchangeServer::Reply reply);

}  // namespace spindle::monitor
