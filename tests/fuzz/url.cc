// A base URL on the first line, then a URL. The parsers must agree with each other, and leave
// their own output as it is.
#include <algorithm>
#include <array>
#include <bit>

#include "modules/url/quick_parser.h"
#include "target.h"

namespace spindle {
namespace {

using url::Verdict;

auto offsets(const url::Bounds& bounds) { return std::bit_cast<std::array<uint32_t, 6>>(bounds); }

}  // namespace

void fuzz(std::string_view input) {
  std::string base;
  if (url::parse(take_line(input), "", base) != Verdict::kParsed) base.clear();
  std::string href;
  const Verdict verdict = url::parse(input, base, href);
  if (const std::optional<url::Bounds> bounds = url::locate_if_canonical(input)) {
    check(verdict == Verdict::kUnusual || (verdict == Verdict::kParsed && href == input));
    check(offsets(*bounds) == offsets(url::locate(input)));
  }
  if (verdict != Verdict::kParsed) return;

  const url::Bounds bounds = url::locate(href);
  check(std::ranges::is_sorted(offsets(bounds)) && bounds.fragment_start <= href.size());
  check(std::ranges::all_of(href, [](char letter) { return letter >= ' ' && letter <= '~'; }));
  std::string again;
  const Verdict second = url::parse(href, "", again);
  check(second == Verdict::kUnusual || (second == Verdict::kParsed && again == href));
}

}  // namespace spindle
