// `spindle status` and `spindle top`.
#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "base/plain_text.h"
#include "cli/commands.h"
#include "monitor/control_client.h"
#include "monitor/exposition.h"
#include "supervisor/service_client.h"

namespace spindle {
namespace {

using Json = nlohmann::ordered_json;
using monitor::Readings;

constexpr Nanos kPatience = 500 * kMillisecond;
constexpr std::string_view kMainThread = "thread=\"main\"";

Json last_stall(pid_t process) {
  Json stalls = Json::parse(monitor::ask_process(process, "stalls", kPatience).value_or("{}"),
                            nullptr, false);
  for (const char* list : {"current", "recent"}) {
    if (!stalls.contains(list) || stalls[list].empty()) continue;
    Json& stall = stalls[list].back();
    return {{"site", stall["site"]},
            {"kind", stall["kind"]},
            {"ms", stall["ms"]},
            {"time", stall["time"]}};
  }
  return nullptr;
}

// Lag, utilisation and the request rate are over the time since the last survey, or else since
// start.
class Survey {
 public:
  Result<Json> of(const std::vector<std::string>& names) {
    Json services = Json::array();
    earlier_ = std::exchange(latest_, {});
    for (const std::string& name : names.empty() ? supervisor::service_names() : names) {
      const Result<supervisor::ServiceStatus> status = supervisor::service_status(name);
      if (!status && !names.empty()) return fail(status.error());
      if (!status) continue;
      Json instances = Json::array();
      for (const auto& instance : status->instances) instances.push_back(describe(instance));
      services.push_back({{"name", status->name},
                          {"pid", status->pid},
                          {"script", status->script},
                          {"instances", instances}});
    }
    return services;
  }

 private:
  Json describe(const supervisor::ServiceStatus::Instance& instance) {
    Json row{{"id", instance.id},
             {"pid", nullptr},
             {"state", instance.state},
             {"restarts", instance.restarts}};
    if (instance.pid == 0) return row;
    const Readings& now = latest_[instance.pid] =
        Readings(monitor::ask_process(instance.pid, "metrics", kPatience).value_or(""));
    const Readings span = now.since(earlier_[instance.pid]);
    const double active = span.sum("spindle_loop_active_seconds_total", kMainThread);
    const double seconds =
        std::max(active + span.sum("spindle_loop_idle_seconds_total", kMainThread), 1e-9);
    const auto rounded = [](double value, double scale) {
      return std::round(value * scale) / scale;
    };
    row.update(
        {{"pid", instance.pid},
         {"uptimeMs", std::llround(instance.uptime_ms)},
         {"lagP99Ms",
          rounded(1000 * span.quantile("spindle_loop_lag_seconds", 0.99, kMainThread), 10)},
         {"utilization", rounded(active / seconds, 1000)},
         {"requests", std::llround(now.sum("spindle_http_requests_total"))},
         {"requestsPerSecond", std::llround(span.sum("spindle_http_requests_total") / seconds)},
         {"rssBytes", std::llround(now.sum("process_resident_memory_bytes"))},
         {"lastStall", last_stall(instance.pid)}});
    return row;
  }

  std::map<pid_t, Readings> earlier_;
  std::map<pid_t, Readings> latest_;
};

std::string stall_text(const Json& stall) {
  if (!stall.is_object()) return "";
  const Json& place = stall["site"].is_string() ? stall["site"] : stall["kind"];
  return printable(place.get<std::string>()) + " (" + stall["ms"].dump() + " ms)";
}

void print_table(const Json& services) {
  constexpr double kMebibyte = 1 << 20;
  if (services.empty())
    return static_cast<void>(
        std::puts("You are running no service. Start one with: spindle serve app.js"));
  int width = 4;
  for (const Json& service : services)
    width = std::max(width, static_cast<int>(service.value("name", "").size()));
  std::printf("%-*s %3s %8s %-10s %9s %8s %10s %5s %10s %7s %9s  %s\n", width, "NAME", "ID", "PID",
              "STATE", "UPTIME", "RESTARTS", "LAG P99", "BUSY", "REQUESTS", "REQ/S", "MEMORY",
              "LAST STALL");
  for (const Json& service : services) {
    for (const Json& row : service["instances"]) {
      std::printf("%-*s %3d %8s %-10s %8.0fs %8d %7.1f ms %4.0f%% %10.0f %7.0f %5.0f MiB  %s\n",
                  width, printable(service.value("name", "")).c_str(), row.value("id", 0),
                  row["pid"].is_null() ? "-" : row["pid"].dump().c_str(),
                  row.value("state", "").c_str(), row.value("uptimeMs", 0.0) / 1000,
                  row.value("restarts", 0), row.value("lagP99Ms", 0.0),
                  100 * row.value("utilization", 0.0), row.value("requests", 0.0),
                  row.value("requestsPerSecond", 0.0), row.value("rssBytes", 0.0) / kMebibyte,
                  stall_text(row.value("lastStall", Json())).c_str());
    }
  }
}

Result<int> status(Arguments& arguments) {
  const bool as_json = arguments.has("--json");
  return arguments.finish(0, 1)
      .and_then([](const auto& names) { return Survey().of(names); })
      .transform([&](const Json& services) {
        as_json ? static_cast<void>(std::puts(
                      services.dump(2, ' ', false, Json::error_handler_t::replace).c_str()))
                : print_table(services);
        return 0;
      });
}

Result<int> top(Arguments& arguments) {
  const Result<std::vector<std::string>> names = arguments.finish(0, 1);
  if (!names) return fail(names.error());
  for (Survey survey;; sleep(1)) {
    const Result<Json> services = survey.of(*names);
    if (!services) return fail(services.error());
    std::fputs(isatty(STDOUT_FILENO) != 0 ? "\x1b[H\x1b[J" : "\n", stdout);
    print_table(*services);
    if (std::fflush(stdout) != 0) return 0;
  }
}

}  // namespace

const Command kStatusCommand{
    "status", "[NAME] [--json]", "Show each instance of your services",
    "Lag, utilisation and the request rate are since each instance started.\n", status};
const Command kTopCommand{"top", "[NAME]", "Show each instance of your services, live",
                          "Lag, utilisation and the request rate are over the last second.\n", top};

}  // namespace spindle
