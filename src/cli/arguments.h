#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/result.h"
#include "modules/process/command_line.h"

namespace spindle {

// The code of an error after which the usage is shown.
constexpr std::string_view kUsageError = "usage";

// A subcommand's words. Its own flags may stand anywhere before a `--`, and are taken out by name.
// The first problem is kept for `finish`.
class Arguments {
 public:
  explicit Arguments(std::span<const std::string> words);

  bool has(std::string_view flag);
  std::optional<std::string> text(std::string_view flag);
  std::optional<double> number(std::string_view flag, double least, double most);
  std::optional<Nanos> duration(std::string_view flag, Nanos unit);
  // Takes out the flags of the runtime itself, wherever they stand.
  CommandLine runtime_flags();
  void reject(const std::string& problem);

  // The words that are left, with those after `--`. Fails on a problem, or a flag nobody took.
  Result<std::vector<std::string>> finish(size_t least, size_t most);

 private:
  std::vector<std::string> words_;
  std::vector<std::string> after_separator_;
  std::optional<std::string> problem_;
};

}  // namespace spindle
