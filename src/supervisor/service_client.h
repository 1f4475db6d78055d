#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "io/address.h"

// Reaches a supervised app by its name, which is its user's alone.
namespace spindle::supervisor {

io::Address service_address(const std::string& name);
std::vector<std::string> service_names();

// Blocks. An error's message is fit to show.
Result<std::string> ask_service(const std::string& name, std::string_view command, Nanos limit);

struct ServiceStatus {
  struct Instance {
    int id = 0;
    std::string state;
    int restarts = 0;
    pid_t pid = 0;  // Zero for an empty slot.
    double uptime_ms = 0;
  };
  std::string name;
  pid_t pid = 0;
  std::string script;
  std::vector<Instance> instances;
};
Result<ServiceStatus> service_status(const std::string& name);

}  // namespace spindle::supervisor
