#include "doctor/targets.h"

#include <sys/stat.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <map>

#include "base/fd.h"
#include "base/plain_text.h"
#include "base/whole_file.h"
#include "monitor/control_client.h"
#include "supervisor/service_client.h"

namespace spindle::doctor {
namespace {

// What follows the name in /proc/PID/stat: " STATE PARENT ...". Empty if there is no such process.
std::string status_of(const std::string& process) {
  const std::string text = read_whole_file("/proc/" + process + "/stat").value_or("");
  return text.substr(text.rfind(')') + 1);
}

bool is_supervisor(pid_t process) {
  return std::ranges::any_of(supervisor::service_names(), [&](const std::string& name) {
    return supervisor::service_status(name).value_or({}).pid == process;
  });
}

}  // namespace

bool is_running(pid_t process) {
  const std::string status = status_of(std::to_string(process));
  return !status.empty() && !status.starts_with(" Z");
}

Result<pid_t> check_process(const std::string& text) {
  pid_t process = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), process).ptr !=
          text.data() + text.size() ||
      process <= 0) {
    return fail(json_string(text) + " is not a process id");
  }
  struct stat owner{};
  if (!is_running(process) || ::stat(("/proc/" + text).c_str(), &owner) != 0)
    return fail("there is no process " + text);
  if (geteuid() != 0 && owner.st_uid != geteuid())
    return fail("process " + text + " belongs to another user");
  const Result<std::string> answer = monitor::ask_process(process, "stalls");
  if (answer || is_supervisor(process)) return process;
  if (answer.error().number() == ETIMEDOUT)
    return fail("process " + text + " does not answer. Is it stopped?");
  if (answer.error().number() == EACCES)
    return fail("process " + text + " belongs to another user");
  return fail("process " + text + " is not running on spindle");
}

std::vector<pid_t> family_of(pid_t root) {
  std::multimap<pid_t, pid_t> children;
  std::error_code unreadable;
  for (std::filesystem::directory_iterator entry("/proc", unreadable), end; entry != end;
       entry.increment(unreadable)) {
    const std::string name = entry->path().filename();
    const pid_t process = std::atoi(name.c_str());
    const std::string status = process > 0 ? status_of(name) : "";
    if (status.size() > 3) children.emplace(std::atoi(&status[3]), process);
  }
  std::vector<pid_t> family{root};
  for (size_t next = 0; next < family.size(); ++next) {
    const auto [first, last] = children.equal_range(family[next]);
    for (auto child = first; child != last; ++child) family.push_back(child->second);
  }
  return family;
}

}  // namespace spindle::doctor
