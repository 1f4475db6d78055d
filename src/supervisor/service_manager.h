#pragma once

#include <optional>
#include <string>

#include "base/clock.h"

// systemd's notify protocol, as sd_notify(3) describes it. Without NOTIFY_SOCKET these do nothing.
namespace spindle::supervisor::service_manager {

void notify(const std::string& state);
void notify_reloading();
// How often to send "WATCHDOG=1", if it is wanted.
std::optional<Nanos> watchdog_interval();

}  // namespace spindle::supervisor::service_manager
