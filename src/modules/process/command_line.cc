#include "modules/process/command_line.h"

#include <algorithm>

#include "modules/process/flags.h"

namespace spindle {
namespace {

const Flag* find_flag(std::string_view name) {
  const auto found = std::ranges::find_if(
      known_flags(), [&](const Flag& flag) { return flag.name == name || flag.alias == name; });
  return found != known_flags().end() ? &*found : nullptr;
}

// The valueless flag that `name` cancels.
const Flag* find_opposite(const std::string& name) {
  if (!name.starts_with("--")) return nullptr;
  const Flag* flag = find_flag(opposite_of(name));
  return flag != nullptr && flag->value_name.empty() ? flag : nullptr;
}

std::unexpected<Error> refuse(const std::string& message) {
  return fail(Error::plain("", message));
}

// Words are split at spaces. Double quotes group them, and inside those a backslash escapes.
Result<std::vector<std::string>> split_words(std::string_view text) {
  std::vector<std::string> words;
  bool quoted = false;
  bool in_word = false;
  for (size_t index = 0; index < text.size(); ++index) {
    char letter = text[index];
    if (letter == '"') {
      quoted = !quoted;
    } else if (letter == ' ' && !quoted) {
      in_word = false;
    } else {
      if (letter == '\\' && quoted && index + 1 < text.size()) letter = text[++index];
      if (!std::exchange(in_word, true)) words.emplace_back();
      words.back() += letter;
    }
  }
  if (quoted) return refuse("invalid value for NODE_OPTIONS (unterminated string)");
  return words;
}

}  // namespace

Result<size_t> CommandLine::take_flags(std::span<const std::string> words, Source source) {
  size_t next = 0;
  const auto value_follows = [&] { return next < words.size() && !words[next].starts_with('-'); };
  const auto take_value = [&] {
    const std::string& value = words[next++];
    return value.starts_with("\\-") ? value.substr(1) : value;
  };
  while (next < words.size() && words[next].size() > 1 && words[next].starts_with('-') &&
         words[next] != "--") {
    const std::string& word = words[next++];
    const size_t equals = word.starts_with("--") ? word.find('=') : std::string::npos;
    std::string name = word == "-pe" ? "-p" : word.substr(0, equals);
    std::ranges::replace(name, '_', '-');

    const Flag* flag = find_flag(name);
    if (flag == nullptr) {
      if (const Flag* cancelled = find_opposite(name)) {
        values.erase(std::string(cancelled->name));
      } else {
        unknown.push_back(word);
      }
      continue;
    }
    if (flag->command_line_only && source == Source::kEnvironment) {
      return refuse(name + " is not allowed in NODE_OPTIONS");
    }
    std::vector<std::string>& given = values[std::string(flag->name)];
    if (flag->name == "--print" && value_follows()) values["--eval"].push_back(take_value());
    if (flag->value_name.empty()) continue;
    if (equals != std::string::npos && equals + 1 < word.size()) {
      given.push_back(word.substr(equals + 1));
    } else if (equals == std::string::npos && value_follows()) {
      given.push_back(take_value());
    } else {
      return refuse(word + " requires an argument");
    }
  }
  return next;
}

Result<void> CommandLine::take_node_options(std::string_view text) {
  return split_words(text).and_then([&](const std::vector<std::string>& words) {
    return take_flags(words, Source::kEnvironment).transform([](size_t /*count*/) {});
  });
}

std::optional<std::string> CommandLine::last(std::string_view flag) const {
  const auto found = values.find(flag);
  if (found == values.end() || found->second.empty()) return std::nullopt;
  return found->second.back();
}

}  // namespace spindle
