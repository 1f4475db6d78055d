#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace spindle {

// The variables behind a `process.env`. Several threads may share one.
class Environment {
 public:
  using Entries = std::vector<std::pair<std::string, std::string>>;

  // The one whose changes are also made to the process's real environment.
  static std::shared_ptr<Environment> of_process();
  explicit Environment(Entries entries) : entries_(std::move(entries)) {}

  Entries entries() const;
  std::optional<std::string> get(const std::string& given) const;
  // No value removes the variable.
  void set(const std::string& given, const std::optional<std::string>& value);
  bool is_real() const { return is_real_; }

 private:
  mutable std::mutex mutex_;
  Entries entries_;
  bool is_real_ = false;
};

// A realm's state.
struct RealmEnvironment {
  std::shared_ptr<Environment> variables = Environment::of_process();
};

}  // namespace spindle
