#include "monitor/stall.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "base/plain_text.h"

namespace spindle::monitor {
namespace {

constexpr std::array kRegexMethods{"test",    "exec",       "match",  "matchAll",
                                   "replace", "replaceAll", "search", "split"};

std::string site_of(const Sample& sample) {
  const Frame* culprit = sample.is_late ? nullptr : culprit_in(sample.stack);
  return culprit != nullptr ? culprit->site() : "";
}

// A sample from the place that most of them are at, doing what most do there. The earliest wins.
const Sample& most_typical(std::span<const Sample> samples) {
  return *std::ranges::max_element(samples, {}, [&](const Sample& sample) {
    const std::string site = site_of(sample);
    const auto is_alike = [&](const Sample& other) {
      return other.in_blocking_call == sample.in_blocking_call && site_of(other) == site;
    };
    return std::pair(site.empty() ? 0 : std::ranges::count(samples, site, site_of),
                     std::ranges::count_if(samples, is_alike));
  });
}

}  // namespace

void Stall::explain(std::span<const Sample> samples) {
  kind = Kind::kBuiltIn;
  if (samples.empty()) return;
  const Sample& typical = most_typical(samples);
  stack = typical.stack;
  method = typical.method;
  path = typical.path;
  const auto later = samples.subspan(1);
  const size_t advances = std::ranges::count_if(later, &Sample::queue_advanced);
  if (advances >= 2 && 2 * advances > later.size() && !typical.is_late) {
    kind = Kind::kStarvation;
  } else if (typical.in_blocking_call) {
    call = built_in_called(stack);
    // monitor/large_json.ts marks a large JSON text as a blocking call.
    const bool is_json = is_in_json(stack);
    kind = is_json ? Kind::kJson : Kind::kSyncCall;
    if (is_json) call = "JSON." + stack[0].function;
  } else if (typical.is_late) {
    stack.clear();
  } else if (typical.callee.starts_with("JSON.")) {
    kind = Kind::kJson;
    call = typical.callee;
  } else {
    kind = std::ranges::contains(kRegexMethods, typical.callee) ? Kind::kRegex : Kind::kJavaScript;
  }
}

std::string Stall::to_json(std::string_view event) const {
  JsonObject json;
  json.text("event", event)
      .number("time", std::round(to_milliseconds(began_at)))
      .number("pid", getpid())
      .text("thread", thread)
      .raw("site", culprit() != nullptr ? json_string(culprit()->site()) : "null")
      .text("kind", kind_name())
      .text("phase", kPhaseNames[static_cast<size_t>(phase)])
      .number("ms", std::round(to_milliseconds(length)))
      .number("count", static_cast<double>(count));
  if (!call.empty()) json.text("call", call);
  if (!method.empty()) json.text("method", method).text("path", path);
  return json.raw("stack", monitor::to_json(stack)).done();
}

}  // namespace spindle::monitor
