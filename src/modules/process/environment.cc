#include "modules/process/environment.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>

namespace spindle {

std::shared_ptr<Environment> Environment::of_process() {
  static const auto& shared = *new std::shared_ptr([] {
    Entries entries;
    for (char** entry = environ; *entry != nullptr; ++entry) {
      const std::string_view text(*entry);
      const size_t equals = text.find('=');
      if (equals == std::string_view::npos) continue;
      entries.emplace_back(text.substr(0, equals), text.substr(equals + 1));
    }
    auto environment = std::make_shared<Environment>(std::move(entries));
    environment->is_real_ = true;
    return environment;
  }());
  return shared;
}

Environment::Entries Environment::entries() const {
  const std::scoped_lock guard(mutex_);
  return entries_;
}

std::optional<std::string> Environment::get(const std::string& given) const {
  const std::string_view name = given.c_str();
  const std::scoped_lock guard(mutex_);
  const auto found = std::ranges::find(entries_, name, &Entries::value_type::first);
  if (found == entries_.end()) return std::nullopt;
  return found->second;
}

// Names and values end at a NUL, and an empty name is ignored, as in C.
void Environment::set(const std::string& given, const std::optional<std::string>& value) {
  const std::string name = given.substr(0, given.find('\0'));
  if (name.empty()) return;
  const std::scoped_lock guard(mutex_);
  if (is_real_ && (value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str())) != 0) {
    return;
  }
  const auto found = std::ranges::find(entries_, name, &Entries::value_type::first);
  const auto text = [&] { return value->substr(0, value->find('\0')); };
  if (found == entries_.end()) {
    if (value) entries_.emplace_back(name, text());
  } else if (value) {
    found->second = text();
  } else {
    entries_.erase(found);
  }
}

}  // namespace spindle
