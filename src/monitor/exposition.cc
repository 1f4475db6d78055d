#include "monitor/exposition.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/plain_text.h"

namespace spindle::monitor {
namespace {

template <class Visit>
void for_each_line(std::string_view text, Visit visit) {
  for (const auto piece : std::views::split(text, '\n')) {
    if (!piece.empty()) visit(std::string_view(piece));
  }
}

template <class Samples, class Visit>
void for_each_sample(const Samples& samples, std::string_view name, std::string_view labels,
                     Visit visit) {
  for (auto at = samples.lower_bound(name); at != samples.end() && at->first.starts_with(name);
       ++at) {
    const std::string_view rest = std::string_view(at->first).substr(name.size());
    if ((rest.empty() || rest.starts_with('{')) && rest.contains(labels)) visit(rest, at->second);
  }
}

std::string_view value_in(std::string_view labels, std::string_view name) {
  for (const char before : {'{', ','}) {
    const std::string opening = before + std::string(name) + "=\"";
    if (const size_t at = labels.find(opening); at != std::string_view::npos) {
      labels.remove_prefix(at + opening.size());
      return labels.substr(0, labels.find('"'));
    }
  }
  return {};
}

}  // namespace

std::string label(std::string_view name, std::string_view value) {
  std::string text = std::string(name) + "=\"";
  for (const char letter : printable(value)) {
    if (letter == '"' || letter == '\\') text += '\\';
    text += letter;
  }
  return text + '"';
}

std::string& Exposition::lines_of(std::string_view name) {
  const auto found =
      std::ranges::find(families_, name, &std::pair<std::string, std::string>::first);
  return found != families_.end() ? found->second : families_.emplace_back(name, "").second;
}

void Exposition::add(const Family& family, std::string_view labels, double value,
                     std::string_view suffix) {
  std::string& lines = lines_of(family.name);
  if (lines.empty()) {
    lines.append("# HELP ").append(family.name).append(" ").append(family.help);
    lines.append("\n# TYPE ").append(family.name).append(" ").append(family.type).append("\n");
  }
  lines.append(family.name).append(suffix);
  if (!labels.empty()) lines.append("{").append(labels).append("}");
  lines.append(" ").append(number_text(value)).append("\n");
}

void Exposition::merge(std::string_view text, std::string_view extra_label) {
  constexpr std::string_view kHelp = "# HELP ";
  std::string* lines = nullptr;
  bool is_new = false;
  for_each_line(text, [&](std::string_view line) {
    if (line.starts_with(kHelp)) {
      lines = &lines_of(line.substr(kHelp.size(), line.find(' ', kHelp.size()) - kHelp.size()));
      is_new = lines->empty();
    }
    const size_t end = line.find_first_of("{ ");
    if (lines == nullptr || end == std::string_view::npos) return;
    if (line.starts_with('#')) {
      if (is_new) lines->append(line).append("\n");
      return;
    }
    const bool has_labels = line[end] == '{';
    lines->append(line.substr(0, end))
        .append("{")
        .append(extra_label)
        .append(has_labels ? "," : "} ");
    lines->append(line.substr(end + 1)).append("\n");
  });
}

std::string Exposition::text() const {
  std::string text;
  for (const auto& family : families_) text += family.second;
  return text;
}

Readings::Readings(std::string_view text) {
  for_each_line(text, [&](std::string_view line) {
    const size_t space = line.rfind(' ');
    if (line.starts_with('#') || space == std::string_view::npos) return;
    samples_[std::string(line.substr(0, space))] =
        std::strtod(std::string(line.substr(space)).c_str(), nullptr);
  });
}

double Readings::sum(std::string_view name, std::string_view labels) const {
  double total = 0;
  for_each_sample(samples_, name, labels,
                  [&](std::string_view /*labels*/, double value) { total += value; });
  return total;
}

double Readings::quantile(std::string_view name, double fraction, std::string_view labels) const {
  std::map<double, double> buckets;
  for_each_sample(
      samples_, std::string(name) + "_bucket", labels, [&](std::string_view all, double count) {
        buckets[std::strtod(std::string(value_in(all, "le")).c_str(), nullptr)] += count;
      });
  if (buckets.empty() || buckets.rbegin()->second <= 0) return 0;
  const double rank = fraction * buckets.rbegin()->second;
  double lower = 0;
  double below = 0;
  for (const auto [bound, count] : buckets) {
    if (std::isinf(bound)) break;
    if (count >= rank && count > below)
      return lower + (bound - lower) * (rank - below) / (count - below);
    lower = bound;
    below = count;
  }
  return lower;
}

std::vector<std::string> Readings::values_of(std::string_view name,
                                             std::string_view label_name) const {
  std::vector<std::string> values;
  for_each_sample(samples_, name, "", [&](std::string_view labels, double /*value*/) {
    const std::string_view value = value_in(labels, label_name);
    if (!std::ranges::contains(values, value)) values.emplace_back(value);
  });
  return values;
}

Readings Readings::since(const Readings& earlier) const {
  Readings growth = *this;
  for (auto& [key, value] : growth.samples_) {
    if (const auto found = earlier.samples_.find(key); found != earlier.samples_.end())
      value -= found->second;
  }
  return growth;
}

void Readings::add(const Readings& other) {
  for (const auto& [key, value] : other.samples_) samples_[key] += value;
}

}  // namespace spindle::monitor
