#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace spindle {

// How a process or a worker was started. Each realm has one as a state.
struct CommandLine {
  enum class Source : uint8_t { kArguments, kEnvironment };

  // Takes flags from the front of `words`, and returns how many words they were. A later flag
  // wins over an earlier one. The error's message names the word at fault.
  Result<size_t> take_flags(std::span<const std::string> words, Source source);
  Result<void> take_node_options(std::string_view text);

  bool has(std::string_view flag) const { return values.contains(flag); }
  std::optional<std::string> last(std::string_view flag) const;

  std::string program;                    // argv[0], as typed.
  std::vector<std::string> flag_words;    // process.execArgv.
  std::vector<std::string> script_words;  // The script and its arguments.
  // By the flag's name in the table. One that takes no value has an empty list.
  std::map<std::string, std::vector<std::string>, std::less<>> values;
  std::vector<std::string> unknown;  // Left for V8.
};

}  // namespace spindle
