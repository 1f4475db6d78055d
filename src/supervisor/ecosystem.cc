#include "supervisor/ecosystem.h"

#include <nlohmann/json.hpp>

#include "base/paths.h"
#include "base/plain_text.h"
#include "supervisor/own_program.h"

namespace spindle::supervisor {
namespace {

using Json = nlohmann::json;
// What a value should have been, if it is wrong.
using Problem = std::optional<std::string>;

// The supervisor runs no JavaScript, so a child reads the file and writes it to descriptor 3.
constexpr const char* kEvaluate = R"(
  const send = (reply) => { fs.writeFileSync(3, JSON.stringify(reply)); process.exit(); };
  const file = process.argv[1];
  import(url.pathToFileURL(file), file.endsWith('.json') ? { with: { type: 'json' } } : {})
    .then((found) => send({ value: found.default ?? { ...found } }))
    .catch((error) => send({ error: String(error?.stack ?? error).split('\n    at ')[0] }));
)";

// A number, or digits and one of `units` as text.
std::optional<double> amount_in(const Json& value,
                                std::initializer_list<std::pair<std::string_view, double>> units) {
  constexpr double kLargest = 1e15;
  double amount = value.is_number() ? value.get<double>() : -1;
  if (value.is_string()) {
    const auto& text = value.get_ref<const std::string&>();
    char* end = nullptr;
    const double number = std::strtod(text.c_str(), &end);
    std::string unit(end);
    std::erase(unit, ' ');
    for (char& letter : unit)
      letter = static_cast<char>(std::tolower(static_cast<uint8_t>(letter)));
    for (const auto& [name, factor] : units) {
      if (unit == name && end != text.c_str()) amount = number * factor;
    }
  }
  return amount >= 0 && amount <= kLargest ? std::optional(amount) : std::nullopt;
}

Problem read(const Json& value, std::string& out) {
  if (!value.is_string() || value.get_ref<const std::string&>().contains('\0')) return "a string";
  out = value.get<std::string>();
  return {};
}

Problem read(const Json& value, bool& out) {
  if (!value.is_boolean()) return "true or false";
  out = value.get<bool>();
  return {};
}

Problem read(const Json& value, Nanos& out) {
  constexpr double kLongestMs = 1e12;
  const auto time = amount_in(value, {{"", 1}, {"ms", 1}, {"s", 1e3}, {"m", 6e4}, {"h", 3.6e6}});
  if (!time || *time > kLongestMs) return "milliseconds, or a time such as \"5s\"";
  out = static_cast<Nanos>(*time * kMillisecond);
  return {};
}

Problem read(const Json& value, size_t& out) {
  const auto count = amount_in(value, {{"", 1}});
  if (!count) return "a number from 0 up";
  out = static_cast<size_t>(*count);
  return {};
}

// A list, or one string that is split at spaces outside quotes.
Problem read(const Json& value, std::vector<std::string>& out) {
  if (value.is_array()) {
    for (const Json& word : value) {
      if (word.is_structured() || word.is_null()) return "a string or a list of strings";
      out.push_back(word.is_string() ? word.get<std::string>() : word.dump());
    }
    return {};
  }
  if (!value.is_string()) return "a string or a list of strings";
  char quote = 0;
  bool in_word = false;
  for (const char letter : value.get_ref<const std::string&>()) {
    if (quote == 0 && (letter == ' ' || letter == '\t')) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) out.emplace_back();
    if (letter == quote || (quote == 0 && (letter == '"' || letter == '\''))) {
      quote = quote == 0 ? letter : '\0';
    } else {
      out.back() += letter;
    }
  }
  return quote == 0 ? Problem() : "a string whose quotes are closed";
}

Problem read(const Json& value, std::vector<int>& out) {
  for (const Json& code : value.is_array() ? value : Json::array({value})) {
    if (!code.is_number_integer()) return "a list of exit codes";
    out.push_back(code.get<int>());
  }
  return {};
}

Problem read(const Json& value, std::map<std::string, std::string>& out) {
  if (!value.is_object()) return "an object of variables";
  for (const auto& [name, text] : value.items()) {
    if (name.empty() || name.contains('=')) return "an object whose keys are names of variables";
    out[name] = text.is_string() ? text.get<std::string>() : text.dump();
  }
  return {};
}

Problem read_instances(const Json& value, AppConfig& app) {
  const auto count = parse_instances(value.is_string() ? value.get<std::string>() : value.dump());
  app.instances = count.value_or(1);
  return count ? Problem() : "a whole number up to 1024, or \"max\"";
}

Problem read_memory(const Json& value, AppConfig& app) {
  const auto bytes = amount_in(value, {{"", 1},
                                       {"k", 0x1p10},
                                       {"kb", 0x1p10},
                                       {"m", 0x1p20},
                                       {"mb", 0x1p20},
                                       {"g", 0x1p30},
                                       {"gb", 0x1p30}});
  app.max_memory = static_cast<uint64_t>(bytes.value_or(0));
  return bytes ? Problem() : "bytes, or a size such as \"300M\"";
}

// Instances share their sockets in either mode.
Problem read_mode(const Json& value, AppConfig& /*app*/) {
  const bool is_known =
      value == "fork" || value == "fork_mode" || value == "cluster" || value == "cluster_mode";
  return is_known ? Problem() : "\"cluster\" or \"fork\"";
}

template <auto Member>
Problem into(const Json& value, AppConfig& app) {
  return read(value, app.*Member);
}

const std::map<std::string_view, Problem (*)(const Json&, AppConfig&)> kKeys{
    {"name", into<&AppConfig::name>},
    {"script", into<&AppConfig::script>},
    {"cwd", into<&AppConfig::folder>},
    {"args", into<&AppConfig::arguments>},
    {"node_args", into<&AppConfig::flags>},
    {"interpreter_args", into<&AppConfig::flags>},
    {"env", into<&AppConfig::variables>},
    {"instance_var", into<&AppConfig::instance_variable>},
    {"instances", read_instances},
    {"exec_mode", read_mode},
    {"autorestart", into<&AppConfig::restarts>},
    {"stop_exit_codes", into<&AppConfig::final_exit_codes>},
    {"max_restarts", into<&AppConfig::max_restarts>},
    {"min_uptime", into<&AppConfig::min_uptime>},
    {"restart_delay", into<&AppConfig::restart_delay>},
    {"exp_backoff_restart_delay", into<&AppConfig::first_backoff>},
    {"max_memory_restart", read_memory},
    {"wait_ready", into<&AppConfig::waits_for_ready>},
    {"listen_timeout", into<&AppConfig::listen_timeout>},
    {"kill_timeout", into<&AppConfig::kill_timeout>},
    {"out_file", into<&AppConfig::out_file>},
    {"output", into<&AppConfig::out_file>},
    {"error_file", into<&AppConfig::error_file>},
    {"error", into<&AppConfig::error_file>},
    {"log_file", into<&AppConfig::log_file>},
    {"log", into<&AppConfig::log_file>},
};

struct EcosystemReader {
  std::unexpected<Error> refuse(const std::string& cause) const {
    return fail(file + ": " + cause);
  }

  Result<void> read_app(const Json& entry) {
    const std::string place = "apps[" + std::to_string(configuration.apps.size()) + "]";
    if (!entry.is_object()) return refuse(place + " must be an object");
    AppConfig& app = configuration.apps.emplace_back();
    // The keys come sorted, so `env` is read before the `env_NAME` that overrides it.
    for (const auto& [key, value] : entry.items()) {
      const bool is_chosen = environment && key == "env_" + *environment;
      has_environment |= is_chosen;
      const auto known = kKeys.find(is_chosen ? "env" : key);
      if (known == kKeys.end() && !key.starts_with("env_")) ignore(place + ": " + json_string(key));
      if (known == kKeys.end() || value.is_null()) continue;
      if (const Problem wanted = known->second(value, app)) {
        return refuse(place + ": " + json_string(key) + " must be " + *wanted + ", not " +
                      printable(value.dump()));
      }
    }
    if (app.script.empty()) return refuse(place + ": \"script\" is missing");
    app.folder = paths::resolve(paths::parent(file), app.folder);
    for (std::string* path : {&app.script, &app.out_file, &app.error_file, &app.log_file}) {
      if (!path->empty()) *path = paths::resolve(app.folder, *path == "NULL" ? "/dev/null" : *path);
    }
    return {};
  }

  Result<Configuration> read_all(const Json& top) {
    const bool has_list = top.is_object() && top.contains("apps");
    const Json& apps = has_list ? top["apps"] : top;
    for (const auto& [key, value] : has_list ? top.items() : kNone.items()) {
      if (key != "apps") ignore(json_string(key));
    }
    for (const Json& entry : apps.is_array() ? apps : Json::array({apps})) {
      if (const Result<void> done = read_app(entry); !done) return fail(done.error());
    }
    if (configuration.apps.empty()) return refuse("\"apps\" is empty");
    if (environment && !has_environment)
      return refuse("no app has \"env_" + printable(*environment) + "\", which --env asks for");
    return configuration;
  }

  void ignore(const std::string& key) {
    configuration.warnings.push_back(file + ": " + key + " is ignored");
  }

  const std::string& file;
  const std::optional<std::string>& environment;
  const Json kNone = Json::object();
  Configuration configuration;
  bool has_environment = false;
};

}  // namespace

Result<Configuration> read_ecosystem(const std::string& file,
                                     const std::optional<std::string>& environment) {
  EcosystemReader reader{.file = file, .environment = environment};
  if (::access(file.c_str(), R_OK) != 0) return fail(Error::file(errno, "open", file));
  const Result<std::string> output =
      output_of_own_program({"--no-warnings", "--eval", kEvaluate, file});
  if (!output) return reader.refuse(output.error().message());
  const Json reply = Json::parse(*output, nullptr, /*allow_exceptions=*/false);
  if (reply.contains("error")) return reader.refuse(reply["error"].get<std::string>());
  if (!reply.contains("value")) return reader.refuse("it ended without exporting a configuration");
  return reader.read_all(reply["value"]);
}

}  // namespace spindle::supervisor
