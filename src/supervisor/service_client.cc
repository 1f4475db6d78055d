#include "supervisor/service_client.h"

#include <nlohmann/json.hpp>
#include <ranges>
#include <set>

#include "base/fd.h"
#include "base/plain_text.h"
#include "base/whole_file.h"
#include "monitor/control_client.h"

namespace spindle::supervisor {
namespace {

std::string name_prefix() {
  return monitor::control_prefix() + "service/" + std::to_string(geteuid()) + "/";
}

}  // namespace

io::Address service_address(const std::string& name) {
  return io::Address::from_path('\0' + name_prefix() + name).value_or(io::Address());
}

std::vector<std::string> service_names() {
  const std::string table = read_whole_file("/proc/net/unix").value_or("");
  const std::string marker = " @" + name_prefix();
  std::set<std::string> names;
  for (const auto piece : std::views::split(table, '\n')) {
    const std::string_view line(piece);
    if (const size_t at = line.find(marker); at != std::string_view::npos)
      names.emplace(line.substr(at + marker.size()));
  }
  return {names.begin(), names.end()};
}

Result<std::string> ask_service(const std::string& name, std::string_view command, Nanos limit) {
  Result<monitor::Answer> answer = monitor::ask(service_address(name), command, limit);
  if (answer) return std::move(answer->text);
  const int number = answer.error().number();
  const std::string subject = "service called " + json_string(name);
  if (number == ECONNREFUSED || number == EINVAL) return fail("you are running no " + subject);
  if (number == EACCES) return fail("the " + subject + " belongs to another user");
  return fail("the " + subject + " did not answer: " + answer.error().message());
}

Result<ServiceStatus> service_status(const std::string& name) {
  return ask_service(name, "status", 5 * kSecond)
      .and_then([](const std::string& text) -> Result<ServiceStatus> {
        const auto json = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
        if (!json.contains("instances")) return fail("the service's answer cannot be read");
        ServiceStatus status{.name = json.value("name", ""),
                             .pid = json.value("pid", 0),
                             .script = json.value("script", "")};
        for (const auto& row : json["instances"]) {
          status.instances.push_back({row.value("id", 0), row.value("state", ""),
                                      row.value("restarts", 0), row.value("pid", 0),
                                      row.value("uptimeMs", 0.0)});
        }
        std::ranges::stable_sort(status.instances, {}, &ServiceStatus::Instance::id);
        return status;
      });
}

}  // namespace spindle::supervisor
