#include "cli/run.h"

#include <sys/resource.h>
#include <v8-initialization.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "base/plain_text.h"
#include "base/quota.h"
#include "base/whole_file.h"
#include "cli/advice.h"
#include "cli/commands.h"
#include "cli/cpu_prof.h"
#include "cli/image.h"
#include "cli/monitor_flags.h"
#include "cli/watch.h"
#include "engine/engine.h"
#include "engine/realm.h"
#include "modules/crypto/start_up.h"
#include "modules/module/source_report.h"
#include "modules/process/command_line.h"
#include "modules/process/flags.h"
#include "modules/process/versions.h"
#include "modules/util/env_file.h"
#include "monitor/agent.h"
#include "monitor/monitor.h"

namespace spindle {
namespace {

constexpr Export kStart{"#process/main", "start"};

void print_help() {
  std::printf(
      "spindle %s runs Node.js %s services unchanged.\n\n"
      "Usage: spindle [flags] SCRIPT [arguments]\n"
      "       spindle [flags] -e CODE [arguments]\n"
      "       spindle COMMAND [--help]\n\nCommands:\n",
      spindle_version().data(), kNodeVersion.data());
  for (const Command* command : kCommands)
    std::printf("  %-10s%s\n", command->name.data(), command->summary.data());
  std::printf("\nFlags (NODE_OPTIONS may give most of them too):\n");
  for (const Flag& flag : known_flags()) {
    if (flag.help.empty()) continue;
    std::string usage = flag.alias.empty() ? "" : std::string(flag.alias) + ", ";
    usage.append(flag.name).append(" ").append(flag.value_name);
    std::printf("  %-30s  %s\n", usage.c_str(), flag.help.data());
  }
}

Result<void> hand_unknown_flags_to_v8(CommandLine& line, const char* before, const char* after) {
  if (line.unknown.empty()) return {};
  const std::vector<std::string> left = Engine::set_flags(std::exchange(line.unknown, {}));
  if (left.empty()) return {};
  return fail(before + left.front() + after + advice_on_flag(left.front()));
}

Result<void> check_values(const CommandLine& line) {
  if (line.has("--check") && line.has("--eval")) {
    return fail("either --check or --eval can be used, not both");
  }
  if (line.has("--use-openssl-ca") && line.has("--use-bundled-ca")) {
    return fail("either --use-openssl-ca or --use-bundled-ca can be used, not both");
  }
  if (line.has("--tls-min-v1.3") && line.has("--tls-max-v1.2")) {
    return fail("either --tls-min-v1.3 or --tls-max-v1.2 can be used, not both");
  }
  constexpr std::pair<std::string_view, std::string_view> kChoices[] = {
      {"--unhandled-rejections", " throw strict warn warn-with-error-code none "},
      {"--input-type", " commonjs module commonjs-typescript module-typescript "},
      {"--dns-result-order", " verbatim ipv4first ipv6first "},
      {"--disable-proto", " delete throw "}};
  for (const auto& [flag, choices] : kChoices) {
    if (const auto given = line.last(flag); given && !choices.contains(" " + *given + " "))
      return fail("invalid value for " + std::string(flag));
  }
  return {};
}

// As a flag of V8's, so that it holds for workers too.
Result<void> limit_heap_by_percentage(const CommandLine& line) {
  const std::optional<std::string> text = line.last("--max-old-space-size-percentage");
  if (!text) return {};
  char* end = nullptr;
  const double percent = std::strtod(text->c_str(), &end);
  if (*end != '\0' || !(percent > 0 && percent <= 100))
    return fail("--max-old-space-size-percentage must be greater than 0 and up to 100. Got: " +
                *text);
  const double megabytes = static_cast<double>(memory_quota() >> 20) * percent / 100;
  Engine::set_flags({"--max-old-space-size=" + number_text(std::max(1.0, std::floor(megabytes)))});
  return {};
}

// WebAssembly then needs no bounds checks, but each of its memories takes 8 GiB of address space.
void trap_wasm_faults(const CommandLine& line) {
  rlimit space{};
  getrlimit(RLIMIT_AS, &space);
  if (space.rlim_cur == RLIM_INFINITY && !line.has("--disable-wasm-trap-handler"))
    v8::V8::EnableWebAssemblyTrapHandler(/*use_v8_signal_handler=*/true);
}

// As the environment gives them, or else the last `--env-file` that does. The script's start-up
// reads those files again, and reports their faults.
std::string node_options_for(std::span<const std::string> words) {
  if (const char* given = std::getenv("NODE_OPTIONS")) return given;
  CommandLine line;
  std::ignore = line.take_flags(words, CommandLine::Source::kArguments);
  std::string options;
  for (const char* flag : {"--env-file-if-exists", "--env-file"}) {
    for (const std::string& file : line.values[flag]) {
      if (std::error_code ignored; !std::filesystem::is_regular_file(file, ignored))
        continue;  // A pipe can be read only once.
      for (auto& [name, value] : parse_env_file(read_text_file(file).value_or(""))) {
        if (name == "NODE_OPTIONS") options = std::move(value);
      }
    }
  }
  return options;
}

Result<CommandLine> parse(std::span<const std::string> words) {
  CommandLine line;
  line.program = words.empty() ? "spindle" : words.front();
  words = words.subspan(words.empty() ? 0 : 1);
  return line.take_node_options(node_options_for(words))
      .and_then(
          [&] { return hand_unknown_flags_to_v8(line, "", " is not allowed in NODE_OPTIONS"); })
      .and_then([&] { return line.take_flags(words, CommandLine::Source::kArguments); })
      .and_then([&](size_t count) {
        line.flag_words.assign_range(words.first(count));
        const bool has_separator = count < words.size() && words[count] == "--";
        line.script_words.assign_range(words.subspan(count + (has_separator ? 1 : 0)));
        return hand_unknown_flags_to_v8(line, "bad option: ", "");
      })
      .and_then([&] { return check_values(line); })
      .and_then([&] { return limit_heap_by_percentage(line); })
      .and_then([&] {
        return reserve_secure_heap(line.last("--secure-heap"), line.last("--secure-heap-min"));
      })
      .and_then([&] {
        return line.has("--openssl-legacy-provider") ? load_legacy_algorithms() : Result<void>();
      })
      .transform([&] { return std::move(line); });
}

}  // namespace

int run_command(std::span<const std::string> words) {
  const auto complain = [&](const Error& error, int exit_code) {
    std::fprintf(stderr, "%s: %s\n", words.empty() ? "spindle" : words.front().c_str(),
                 error.message().c_str());
    return exit_code;
  };
  if (const auto mistake = mistaken_command(words.size() > 1 ? words[1] : ""))
    return complain(Error::plain("", *mistake), EXIT_FAILURE);
  Result<CommandLine> line = parse(words);
  if (!line) return complain(line.error(), kInvalidArgumentExitCode);
  if (line->has("--version")) {
    std::printf("v%s\n", kNodeVersion.data());
    return 0;
  }
  if (line->has("--help")) {
    print_help();
    return 0;
  }
  if (line->has("--v8-options")) Engine::set_flags({"--help"});

  const Result<monitor::Settings> settings = monitor_settings(*line);
  if (!settings) return complain(settings.error(), kInvalidArgumentExitCode);
  if (asks_to_watch(*line)) {
    const Result<int> outcome = run_and_watch(*line);
    return outcome ? *outcome : complain(outcome.error(), kInvalidArgumentExitCode);
  }
  source_report::connect();
  if (const Result<void> started = monitor::Monitor::start(*settings); !started)
    return complain(started.error(), EXIT_FAILURE);
  trap_wasm_faults(*line);
  Engine::start(embedded_image(), all_bindings());
  Result<std::unique_ptr<Realm>> realm = Realm::create({});
  if (!realm) return complain(realm.error(), EXIT_FAILURE);
  const CommandLine& line_flags = (*realm)->state<CommandLine>() = std::move(*line);
  monitor::Agent::of(**realm).attach("main");
  if (line_flags.has("--cpu-prof")) start_cpu_prof(**realm, line_flags);
  std::quick_exit((*realm)->run(kStart));
}

}  // namespace spindle
