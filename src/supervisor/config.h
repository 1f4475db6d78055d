#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/result.h"

namespace spindle::supervisor {

// One app, as the command line or an entry of a PM2 ecosystem file describes it.
struct AppConfig {
  static constexpr size_t kMostInstances = 1024;

  std::string name;
  std::string script;  // Absolute.
  std::string folder;  // Absolute.
  std::vector<std::string> flags;
  std::vector<std::string> arguments;
  std::map<std::string, std::string> variables;
  std::string instance_variable = "NODE_APP_INSTANCE";
  size_t instances = 1;

  bool restarts = true;
  std::vector<int> final_exit_codes;
  size_t max_restarts = 8;
  Nanos min_uptime = kSecond;
  Nanos restart_delay = 0;
  Nanos first_backoff = 100 * kMillisecond;
  uint64_t max_memory = 0;
  Nanos hang_timeout = 30 * kSecond;

  bool waits_for_ready = false;
  Nanos listen_timeout = 30 * kSecond;
  Nanos kill_timeout = 15 * kSecond;

  std::string out_file;
  std::string error_file;
  std::string log_file;  // Both outputs.
};

// What `spindle serve` was asked for.
struct Request {
  std::string file;    // A script or an ecosystem file. Absolute, with its links unresolved.
  std::string folder;  // Where it was asked, likewise.
  std::optional<std::string> name;
  std::optional<std::string> instances;
  std::optional<std::string> environment;
  std::optional<Nanos> hang_timeout;
  std::optional<Nanos> kill_timeout;
  bool waits_for_ready = false;
  std::vector<std::string> flags;
  std::vector<std::string> arguments;
};

struct Configuration {
  std::vector<AppConfig> apps;
  std::vector<std::string> warnings;
};

// Reads the disk, and may run a child to evaluate a file, so it blocks. Symbolic links are followed
// now, once: an instance that restarts later runs the same release. An error's message names the
// file, the key and the cause.
Result<Configuration> load_configuration(const Request& request);

// A count, "max" or 0 for every CPU of the quota, or a negative number for that many fewer.
std::optional<size_t> parse_instances(std::string_view text);

}  // namespace spindle::supervisor
