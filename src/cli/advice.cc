#include "cli/advice.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/paths.h"
#include "cli/commands.h"

namespace spindle {

std::string advice_on_flag(std::string_view flag) {
  constexpr std::pair<std::string_view, const char*> kByPrefix[] = {
      {"--inspect", "spindle has no debugger: use node for that, and `spindle doctor` to profile."},
      {"--test", "spindle has no test runner: use node for that."},
      {"--run", "Use `npm run`, and name spindle in the script."},
      {"--permission", "spindle has no permission model."},
      {"--instances", "It belongs to a command: spindle serve SCRIPT --instances N"},
  };
  for (const auto& [prefix, advice] : kByPrefix) {
    if (flag.starts_with(prefix)) return std::string("\n") + advice;
  }
  return "";
}

std::optional<std::string> mistaken_command(const std::string& word) {
  const auto is_letter = [](char letter) { return letter >= 'a' && letter <= 'z'; };
  const auto exists = [&](const char* ending) {
    return ::access((word + ending).c_str(), F_OK) == 0;
  };
  // A preloaded module may teach the loader other ways to find a script.
  if (word.empty() || !std::ranges::all_of(word, is_letter) ||
      std::getenv("NODE_OPTIONS") != nullptr ||
      std::ranges::any_of(std::array{"", ".js", ".json", ".node"}, exists)) {
    return std::nullopt;
  }
  std::string names;
  for (const Command* command : kCommands) names.append(" ").append(command->name);
  return "Cannot find module '" + paths::absolute(word) + "' (MODULE_NOT_FOUND), and \"" + word +
         "\" is not a command.\nThe commands are:" + names + ". See spindle --help.";
}

}  // namespace spindle
