#include "cli/monitor_flags.h"

#include <algorithm>
#include <charconv>

namespace spindle {
namespace {

using monitor::Settings;

// Reads flags into settings, and keeps the first problem.
class FlagReader {
 public:
  explicit FlagReader(const CommandLine& line) : line_(line) {}

  void duration(const char* flag, Nanos& out) {
    constexpr uint32_t kLongest = 24 * 60 * 60 * 1000;
    read(flag, "a whole number of milliseconds, from 1 up", [&](std::string_view text) {
      const std::optional<uint32_t> number = whole_number(text);
      out = number.value_or(0) * kMillisecond;
      return number > 0U && number <= kLongest;
    });
  }

  template <class Choice>
  void choice(const char* flag, std::initializer_list<std::string_view> names, Choice& out) {
    std::string wanted = "one of";
    for (const std::string_view name : names) wanted.append(" ").append(name);
    read(flag, wanted, [&](std::string_view text) {
      out = static_cast<Choice>(std::ranges::find(names, text) - names.begin());
      return std::ranges::contains(names, text);
    });
  }

  void address(const char* flag, std::optional<io::Address>& out) {
    read(flag, "PORT or HOST:PORT, where HOST is an IP address", [&](std::string_view text) {
      const size_t colon = text.rfind(':');
      std::string_view host = colon == std::string_view::npos ? "localhost" : text.substr(0, colon);
      if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
      const std::optional<uint32_t> port = whole_number(text.substr(colon + 1));
      if (!port || *port == 0 || *port > UINT16_MAX) return false;
      const Result<io::Address> parsed =
          io::Address::from_ip(host == "localhost" ? "127.0.0.1" : host, *port);
      if (parsed) out = *parsed;
      return parsed.has_value();
    });
  }

  std::optional<Error> problem;

 private:
  static std::optional<uint32_t> whole_number(std::string_view text) {
    uint32_t number = 0;
    const auto [end, failure] = std::from_chars(text.begin(), text.end(), number);
    return failure == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
  }

  template <class Parse>
  void read(const char* flag, const std::string& wanted, Parse parse) {
    const std::optional<std::string> text = line_.last(flag);
    if (!text || parse(*text) || problem) return;
    problem = Error::plain(
        "", "invalid value for " + (flag + (": \"" + *text + "\". It must be " + wanted)));
  }

  const CommandLine& line_;
};

}  // namespace

Result<Settings> monitor_settings(const CommandLine& line) {
  Settings settings;
  FlagReader flags(line);
  flags.choice("--stall-log", {"text", "json", "off"}, settings.log);
  if (const auto threshold = line.last("--stall-threshold");
      threshold == "0" || threshold == "off") {
    settings.log = Settings::Log::kOff;
  } else {
    flags.duration("--stall-threshold", settings.stall_threshold);
  }
  flags.choice("--sync-in-request", {"off", "warn", "throw"}, settings.sync_guard);
  flags.address("--admin", settings.admin);
  flags.duration("--ready-limit", settings.ready_limit);
  flags.duration("--live-limit", settings.live_limit);
  if (flags.problem) return fail(*flags.problem);
  return settings;
}

}  // namespace spindle
