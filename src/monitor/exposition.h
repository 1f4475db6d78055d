#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

// Prometheus's text format, in which the monitor's figures reach every reader.
namespace spindle::monitor {

// `name="value"`, escaped. Join several with commas.
std::string label(std::string_view name, std::string_view value);

// Samples grouped by family, as the format requires, in the order of each family's first mention.
class Exposition {
 public:
  struct Family {
    std::string_view name;
    std::string_view type;
    std::string_view help;
  };

  // `suffix` is a histogram's "_bucket", "_sum" or "_count".
  void add(const Family& family, std::string_view labels, double value,
           std::string_view suffix = "");
  // Takes in what another process wrote, adding a label to each sample.
  void merge(std::string_view text, std::string_view extra_label);
  std::string text() const;

 private:
  std::string& lines_of(std::string_view name);

  std::vector<std::pair<std::string, std::string>> families_;
};

// The samples of an exposition, for a reader.
class Readings {
 public:
  Readings() = default;
  explicit Readings(std::string_view text);

  // The sum of the samples called `name` whose labels contain `labels`.
  double sum(std::string_view name, std::string_view labels = "") const;
  // The value under which `fraction` of a histogram lies, taking each bucket to be evenly filled.
  double quantile(std::string_view name, double fraction, std::string_view labels = "") const;
  // The values that a label has among the samples called `name`.
  std::vector<std::string> values_of(std::string_view name, std::string_view label_name) const;

  // What has been counted since `earlier`. It means nothing for a gauge.
  Readings since(const Readings& earlier) const;
  void add(const Readings& other);

 private:
  std::map<std::string, double, std::less<>> samples_;  // By name and labels.
};

}  // namespace spindle::monitor
