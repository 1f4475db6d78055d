#include "doctor/recording.h"

#include <nlohmann/json.hpp>
#include <thread>

#include "monitor/control_client.h"

namespace spindle::doctor {
namespace {

using Json = nlohmann::json;
using monitor::Readings;

constexpr Nanos kPatience = 3 * kSecond;
constexpr std::chrono::milliseconds kTimeToBookAStall{25};
constexpr size_t kMostMoments = 2000;
constexpr size_t kMostProcesses = 512;
constexpr double kMebibyte = 1 << 20;

Json ask_json(pid_t process, std::string_view command) {
  const Json answer =
      Json::parse(monitor::ask_process(process, command, kPatience).value_or(""), nullptr, false);
  return answer.is_discarded() ? Json() : answer;
}

monitor::Frame frame_from(const Json& json) {
  return {json.value("function", ""), json.value("file", ""), json.value("line", 0),
          json.value("column", 0)};
}

void describe(Recording::StallSite& site, const Json& stall) {
  if (!stall.is_object() || stall.value("ms", 0.0) < site.longest_ms) return;
  site.longest_ms = stall.value("ms", 0.0);
  site.kind = stall.value("kind", "");
  site.call = stall.value("call", "");
  site.has_line = stall.value("site", Json()).is_string();
  site.request =
      stall.contains("method") ? stall.value("method", "") + " " + stall.value("path", "") : "";
  site.stack.clear();
  for (const Json& frame : stall.value("stack", Json::array()))
    site.stack.push_back(frame_from(frame));
}

// The totals by place since the process started, with the stalls that are still going on.
std::map<std::string, Recording::StallSite> stalls_from(const Json& answer) {
  std::map<std::string, Recording::StallSite> sites;
  for (const Json& entry : answer.value("sites", Json::array())) {
    Recording::StallSite& site = sites[entry.value("key", "")];
    site.count = entry.value("count", 0.0);
    site.seconds = entry.value("ms", 0.0) / 1000;
    describe(site, entry.value("longest", Json()));
  }
  for (const Json& stall : answer.value("current", Json::array())) {
    const Json place = stall.value("site", Json());
    Recording::StallSite& site =
        sites[place.is_string() ? place.get<std::string>() : stall.value("kind", "")];
    site.seconds += stall.value("ms", 0.0) / 1000;
    describe(site, stall);
  }
  return sites;
}

bool is_stalled(pid_t process) {
  const Json answer = ask_json(process, "stalls");
  return !answer.is_object() || !answer.value("current", Json::array()).empty();
}

void add_blame(Recording::Blames& blames, const Json& entry) {
  const monitor::Frame frame = frame_from(entry.value("frame", Json::object()));
  blames.try_emplace(frame.site(), frame, entry.value("call", ""), 0).first->second.amount +=
      entry.value("count", 0.0);
}

}  // namespace

void Recording::observe(const std::vector<pid_t>& processes, bool takes_profiles) {
  if (began_at_ == 0) began_at_ = monotonic_now();
  Moment moment;
  double requests = 0;
  double collecting = 0;
  for (const pid_t process : processes) {
    if (seen_.size() == kMostProcesses && !seen_.contains(process)) continue;
    // The profiler's start holds a loop for longer the more code there is, so counting begins after
    // it. A loop that is stalled already may not get that far, and is counted from now.
    if (!seen_.contains(process) && !is_stalled(process)) {
      take_profiles(process, "record");
      std::this_thread::sleep_for(kTimeToBookAStall);
    }
    const Result<std::string> text = monitor::ask_process(process, "metrics", kPatience);
    if (!text) continue;
    const Readings now(*text);
    const auto [entry, is_new] = seen_.try_emplace(process, now, now);
    Seen& seen = entry->second;
    if (is_new || takes_profiles) {
      const Json stalls = ask_json(process, "stalls");
      if (stalls.is_object()) seen.stalls = stalls_from(stalls);
      if (is_new) seen.earlier_stalls = seen.stalls;
      take_profiles(process, "record");
    }
    const Readings step = now.since(std::exchange(seen.latest, now));
    const double active = step.sum("spindle_loop_active_seconds_total");
    moment.lag_p99_ms =
        std::max(moment.lag_p99_ms, 1000 * step.quantile("spindle_loop_lag_seconds", 0.99));
    moment.utilization =
        std::max(moment.utilization,
                 active / std::max(active + step.sum("spindle_loop_idle_seconds_total"), 1e-9));
    requests += step.sum("spindle_http_requests_total");
    collecting = std::max(collecting, step.sum("nodejs_gc_duration_seconds_sum"));
    moment.heap_mib += now.sum("nodejs_heap_size_used_bytes") / kMebibyte;
    moment.retained_mib += now.sum("spindle_heap_retained_bytes") / kMebibyte;
    moment.rss_mib += now.sum("process_resident_memory_bytes") / kMebibyte;
    for (const std::string& lane :
         now.values_of("spindle_threadpool_oldest_wait_seconds", "lane")) {
      const double wait =
          now.sum("spindle_threadpool_oldest_wait_seconds", monitor::label("lane", lane));
      longest_waits[lane] = std::max(longest_waits[lane], wait);
    }
  }
  if (moment.rss_mib == 0) return;
  moment.seconds = to_seconds(monotonic_now() - began_at_);
  const double passed =
      std::max(moment.seconds - std::exchange(last_seconds_, moment.seconds), 1e-3);
  moment.request_rate = requests / passed;
  moment.gc_share = std::min(1.0, collecting / passed);
  add_moment(moment);
}

// When the timelines are full, every second point goes, and the one that stays has the worse lag.
void Recording::add_moment(Moment moment) {
  if (moments_seen_++ % stride_ != 0) {
    moment.lag_p99_ms = std::max(moment.lag_p99_ms, moments.back().lag_p99_ms);
    moments.pop_back();
  }
  moments.push_back(moment);
  if (moments.size() < kMostMoments) return;
  for (size_t index = 0; index < kMostMoments / 2; ++index) {
    const double lag = std::max(moments[2 * index].lag_p99_ms, moments[2 * index + 1].lag_p99_ms);
    (moments[index] = moments[2 * index + 1]).lag_p99_ms = lag;
  }
  moments.resize(kMostMoments / 2);
  stride_ *= 2;
}

void Recording::take_profiles(pid_t process, std::string_view command) {
  for (const Json& thread : ask_json(process, command)) {
    const Json& taken = thread.contains("recording") ? thread["recording"] : thread;
    if (!taken.contains("cpu")) continue;
    const bool is_main = taken.value("thread", "") == "main";
    (is_main ? main_threads : worker_threads).add(taken["cpu"]);
    if (!is_main) continue;
    for (const Json& entry : taken.value("allocations", Json::array()))
      add_blame(allocations, entry);
    for (const Json& entry : taken.value("callers", Json::array()))
      add_blame(callers[entry.value("kind", "")], entry);
  }
}

void Recording::finish(const std::vector<pid_t>& processes) {
  observe(processes, false);
  for (const pid_t process : processes) {
    if (!seen_.contains(process)) continue;
    if (const Json stalls = ask_json(process, "stalls"); stalls.is_object())
      seen_[process].stalls = stalls_from(stalls);
    take_profiles(process, "record-end");
  }
}

Readings Recording::totals() const {
  Readings all;
  for (const auto& [process, seen] : seen_) all.add(seen.latest.since(seen.first));
  return all;
}

Readings Recording::worst() const {
  Readings worst;
  double most = -1;
  for (const auto& [process, seen] : seen_) {
    Readings own = seen.latest.since(seen.first);
    const double active = own.sum("spindle_loop_active_seconds_total");
    if (std::exchange(most, std::max(most, active)) < active) worst = std::move(own);
  }
  return worst;
}

std::map<std::string, Recording::StallSite> Recording::stalls() const {
  Stalls all;
  for (const auto& [process, seen] : seen_) {
    for (auto [key, site] : seen.stalls) {
      if (const auto earlier = seen.earlier_stalls.find(key);
          earlier != seen.earlier_stalls.end()) {
        site.count -= earlier->second.count;
        site.seconds -= earlier->second.seconds;
      }
      if (site.seconds <= 0) continue;
      StallSite& total = all[key];
      site.count = std::max(site.count, 1.0) + total.count;
      site.seconds += total.seconds;
      site.longest_ms = std::max(site.longest_ms, total.longest_ms);
      total = std::move(site);
    }
  }
  return all;
}

}  // namespace spindle::doctor
