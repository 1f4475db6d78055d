#include "monitor/stall_log.h"

#include <unistd.h>

#include <cmath>

#include "base/plain_text.h"
#include "io/background_writer.h"

namespace spindle::monitor {
namespace {

constexpr size_t kMostRecent = 100;
constexpr size_t kMostSites = 1000;

std::string milliseconds(Nanos time) {
  return std::to_string(std::lround(to_milliseconds(time))) + " ms";
}

std::string place_of(const Stall& stall) {
  if (const Frame* culprit = stall.culprit()) return " at " + printable(culprit->site());
  if (stall.kind == Stall::Kind::kCollection) return " by garbage collection";
  if (stall.kind == Stall::Kind::kNotScheduled) return " while the process was not scheduled";
  return " at an unknown line";
}

void write_log(const std::string& text) {
  const auto& writer = io::BackgroundWriter::standard(STDERR_FILENO);
  if (!writer->is_behind()) writer->write(text);
}

std::string prefix() { return "spindle[" + std::to_string(getpid()) + "]: "; }

std::string request_text(const std::string& method, const std::string& path) {
  return method.empty() ? "" : "  request: " + printable(method) + " " + printable(path) + "\n";
}

}  // namespace

StallLog::Tally& StallLog::tally_of(const Stall& stall) {
  const bool has_room = tallies_.size() < kMostSites || tallies_.contains(stall.key());
  return tallies_[has_room ? stall.key() : "elsewhere"];
}

void StallLog::begin(Stall& stall, bool prints) {
  maps_.apply(stall.stack);
  stall.count = ++tally_of(stall).count;
  if (!prints || stall.count > 1) return;
  print(prefix() + "event loop blocked" + place_of(stall) + " (" + milliseconds(stall.length) +
            " so far)\n" + to_text(stall.stack) + request_text(stall.method, stall.path) +
            "  phase: " + kPhaseNames[static_cast<size_t>(stall.phase)] +
            ", thread: " + stall.thread + ", kind: " + stall.kind_name() +
            (stall.call.empty() ? "" : " (" + printable(stall.call) + ")") + "\n",
        stall.to_json("stall"));
}

void StallLog::end(const Stall& stall, bool prints) {
  Tally& tally = tally_of(stall);
  tally.total += stall.length;
  if (stall.length > tally.longest.length) tally.longest = stall;
  if (recent_.size() == kMostRecent) recent_.pop_front();
  recent_.push_back(stall);
  if (!prints || stall.count > 1) return;
  print(prefix() + "event loop was blocked for " + milliseconds(stall.length) + place_of(stall) +
            "\n",
        stall.to_json("stall-end"));
}

void StallLog::report_sync_call(Sample call) {
  maps_.apply(call.stack);
  const std::string site = culprit_in(call.stack)->site();
  const std::string api = built_in_called(call.stack);
  const std::string json = JsonObject()
                               .text("event", "sync-in-request")
                               .number("pid", getpid())
                               .text("site", site)
                               .text("call", api)
                               .text("method", call.method)
                               .text("path", call.path)
                               .raw("stack", monitor::to_json(call.stack))
                               .done();
  write_log(format_ == Settings::Log::kJson
                ? json + "\n"
                : prefix() + printable(api) + " called while serving a request, at " +
                      printable(site) + "\n" + to_text(call.stack) +
                      request_text(call.method, call.path));
}

void StallLog::print(const std::string& text, const std::string& json) const {
  if (format_ != Settings::Log::kOff)
    write_log(format_ == Settings::Log::kJson ? json + "\n" : text);
}

void StallLog::describe(JsonObject& json) const {
  const auto site_json = [](const auto& entry) {
    const Tally& tally = entry.second;
    return JsonObject()
        .text("key", entry.first)
        .number("count", static_cast<double>(tally.count))
        .number("ms", std::round(to_milliseconds(tally.total)))
        .raw("longest", tally.longest.length > 0 ? tally.longest.to_json("stall-end") : "null")
        .done();
  };
  json.raw("recent",
           json_array(recent_, [](const Stall& stall) { return stall.to_json("stall-end"); }))
      .raw("sites", json_array(tallies_, site_json));
}

}  // namespace spindle::monitor
