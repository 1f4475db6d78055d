#include "cli/arguments.h"

#include <algorithm>

#include "base/plain_text.h"
#include "cli/advice.h"
#include "cli/watch.h"
#include "engine/engine.h"

namespace spindle {
namespace {

bool is_flag(const std::string& word) { return word.size() > 1 && word.starts_with('-'); }

}  // namespace

Arguments::Arguments(std::span<const std::string> words) {
  const auto separator = std::ranges::find(words, "--");
  words_.assign(words.begin(), separator);
  if (separator != words.end()) after_separator_.assign(separator + 1, words.end());
}

bool Arguments::has(std::string_view flag) { return std::erase(words_, flag) > 0; }

std::optional<std::string> Arguments::text(std::string_view flag) {
  const std::string joined = std::string(flag) + "=";
  std::optional<std::string> value;
  for (auto word = words_.begin(); word != words_.end();) {
    if (word->starts_with(joined)) {
      value = word->substr(joined.size());
      word = words_.erase(word);
    } else if (*word != flag) {
      ++word;
    } else if (word + 1 == words_.end() || word[1].starts_with("--")) {
      reject(std::string(flag) + " requires an argument");
      word = words_.erase(word);
    } else {
      value = word[1];
      word = words_.erase(word, word + 2);
    }
  }
  return value;
}

std::optional<double> Arguments::number(std::string_view flag, double least, double most) {
  const std::optional<std::string> given = text(flag);
  if (!given) return std::nullopt;
  char* end = nullptr;
  const double value = std::strtod(given->c_str(), &end);
  if (!given->empty() && *end == '\0' && value >= least && value <= most) return value;
  reject(std::string(flag) + " must be a number from " + number_text(least) + " to " +
         number_text(most) + ", not " + json_string(*given));
  return std::nullopt;
}

std::optional<Nanos> Arguments::duration(std::string_view flag, Nanos unit) {
  constexpr Nanos kLongest = 24 * 60 * 60 * kSecond;
  const auto in_units = [unit](Nanos time) {
    return static_cast<double>(time) / static_cast<double>(unit);
  };
  return number(flag, in_units(kMillisecond), in_units(kLongest)).transform([unit](double amount) {
    return static_cast<Nanos>(amount * static_cast<double>(unit));
  });
}

CommandLine Arguments::runtime_flags() {
  CommandLine line;
  for (auto word = words_.begin();
       (word = std::find_if(word, words_.end(), is_flag)) != words_.end();) {
    const Result<size_t> count =
        line.take_flags({word, words_.end()}, CommandLine::Source::kArguments);
    if (!count) reject(count.error().message());
    const auto end = word + static_cast<ptrdiff_t>(count.value_or(1));
    line.flag_words.insert(line.flag_words.end(), word, end);
    word = words_.erase(word, end);
  }
  if (asks_to_watch(line)) reject("--watch works without a command: spindle --watch SCRIPT");
  if (line.unknown.empty()) return line;
  for (const std::string& word : Engine::set_flags(line.unknown)) {
    const std::string advice = advice_on_flag(word);
    reject("bad option: " + word +
           (advice.empty() ? "\nA script's own flags go after --" : advice));
  }
  return line;
}

void Arguments::reject(const std::string& problem) {
  if (!problem_) problem_ = problem;
}

Result<std::vector<std::string>> Arguments::finish(size_t least, size_t most) {
  if (const auto flag = std::ranges::find_if(words_, is_flag); flag != words_.end())
    reject("bad option: " + *flag);
  words_.append_range(after_separator_);
  if (words_.size() < least) reject("an argument is missing");
  if (words_.size() > most) reject("unexpected argument " + json_string(words_[most]));
  if (problem_) return fail(Error::plain(kUsageError, *problem_));
  return words_;
}

}  // namespace spindle
