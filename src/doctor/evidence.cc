#include "doctor/evidence.h"

#include <algorithm>
#include <array>
#include <span>

#include "monitor/settings.h"

namespace spindle::doctor {
namespace {

using Blames = Recording::Blames;
using monitor::Frame;

double total_of(const Blames& blames) {
  double total = 0;
  for (const auto& entry : blames) total += entry.second.amount;
  return total;
}

// The profile knows a function by its first line. Time that is known to the line is taken from
// the nearest function above it that has had enough.
void deduct(Blames& profiled, const Recording::Blame& exact) {
  Recording::Blame* nearest = nullptr;
  for (auto& [site, function] : profiled) {
    if (function.frame.file == exact.frame.file && function.frame.line <= exact.frame.line &&
        function.amount >= exact.amount / 2 &&
        (nearest == nullptr || function.frame.line > nearest->frame.line)) {
      nearest = &function;
    }
  }
  if (nearest != nullptr) nearest->amount -= exact.amount;
}

// A leak raises the floor that collections come down to, all through the recording.
double steady_growth(const std::vector<Recording::Moment>& moments) {
  constexpr size_t kParts = 4;
  if (moments.size() < 2 * kParts) return 0;
  std::array<double, kParts> floors{};
  for (size_t part = 0; part < kParts; ++part) {
    const std::span slice(moments.begin() + static_cast<ptrdiff_t>(part * moments.size() / kParts),
                          moments.size() / kParts);
    floors[part] = std::ranges::min(slice, {}, &Recording::Moment::heap_mib).heap_mib;
  }
  const double growth = floors.back() - floors.front();
  for (size_t part = 1; part < kParts; ++part) {
    if (floors[part] - floors[part - 1] < growth / (2 * kParts)) return 0;
  }
  // Without a full collection to confirm it, it may be garbage that has not been collected yet.
  return std::clamp(moments.back().retained_mib - floors.front(), 0.0, std::max(growth, 0.0));
}

}  // namespace

Evidence::Evidence(const Recording& recording)
    : seconds(recording.seconds()), processes(recording.process_count()) {
  const monitor::Readings totals = recording.totals();
  const monitor::Readings worst = recording.worst();
  const auto ratio = [](double part, double whole) { return whole > 0 ? part / whole : 0; };
  const double active = worst.sum("spindle_loop_active_seconds_total");
  const double all_active = totals.sum("spindle_loop_active_seconds_total");
  lag_p99_ms = 1000 * worst.quantile("spindle_loop_lag_seconds", 0.99);
  utilization = ratio(active, active + worst.sum("spindle_loop_idle_seconds_total"));
  requests = totals.sum("spindle_http_requests_total");
  mean_latency_ms = 1000 * ratio(totals.sum("spindle_http_request_duration_seconds_sum"),
                                 totals.sum("spindle_http_request_duration_seconds_count"));
  latency_p99_ms = 1000 * totals.quantile("spindle_http_request_duration_seconds", 0.99);
  loop_ms_for_each_request = 1000 * ratio(all_active, requests);
  gc_share = ratio(worst.sum("nodejs_gc_duration_seconds_sum"), seconds);
  heap_growth_mib = steady_growth(recording.moments);
  workers_started = totals.sum("spindle_workers_started_total");
  for (const std::string& phase : totals.values_of("spindle_loop_phase_seconds_total", "phase")) {
    phase_seconds.emplace_back(
        phase, totals.sum("spindle_loop_phase_seconds_total", monitor::label("phase", phase)));
  }

  for (const auto& [lane, longest] : recording.longest_waits) {
    const std::string labels = monitor::label("lane", lane);
    const double jobs = totals.sum("spindle_threadpool_jobs_total", labels);
    const double wait =
        jobs > 0 ? totals.sum("spindle_threadpool_wait_seconds_total", labels) / jobs : longest;
    if (lane != "engine")
      queues.push_back(
          {lane, jobs, 1000 * wait, totals.sum("spindle_threadpool_run_seconds_total", labels)});
  }
  if (const double tasks = totals.sum("spindle_pool_wait_seconds_count"); tasks > 0) {
    queues.push_back({"spindle:pool", tasks,
                      1000 * totals.sum("spindle_pool_wait_seconds_sum") / tasks,
                      totals.sum("spindle_pool_run_seconds_sum")});
  }

  // Several busy processes together spend more than the recording's length.
  const double span = seconds * std::max(1.0, ratio(all_active, active));
  recording.worker_threads.for_each_stack(
      [&](const monitor::Stack& /*stack*/, double time) { worker_share += ratio(time, seconds); });
  Blames profiled;
  recording.main_threads.for_each_stack([&](const monitor::Stack& stack, double time) {
    const Frame* culprit = culprit_in(stack);
    if (culprit == nullptr || is_loading_module(stack)) return;
    if (is_in_json(stack)) json_share += ratio(time, span);
    profiled.try_emplace(culprit->site(), *culprit, "", 0).first->second.amount += time;
  });
  if (const auto timed = recording.callers.find(monitor::kBlockingCalls);
      timed != recording.callers.end())
    blocking = timed->second;
  if (const auto noted = recording.callers.find(monitor::kLongCallback);
      noted != recording.callers.end())
    long_seconds = total_of(noted->second) * to_seconds(monitor::kLongCallbackInterval);

  // A stall is timed exactly, and is known even where the loop was too stuck to be profiled.
  for (auto& [key, site] : recording.stalls()) stalls.push_back(std::move(site));
  std::ranges::sort(stalls, std::greater(), &Recording::StallSite::seconds);
  for (const Recording::StallSite& site : stalls) {
    if (site.kind == "not-scheduled") unscheduled_share += ratio(site.seconds, span);
    if (site.kind == "not-scheduled" || site.kind == "garbage-collection") continue;
    stalled_share += ratio(site.seconds, span);
    const Frame* culprit = site.has_line ? culprit_in(site.stack) : nullptr;
    if (culprit == nullptr) continue;
    Blames& kind = site.kind == "microtask-starvation" ? starving
                   : site.kind == "sync-call"          ? blocking
                                                       : computing;
    Blame& entry = kind[culprit->site()];
    entry = {*culprit, site.call, std::max(entry.amount, site.seconds)};
  }
  for (const Blames* exact : {&computing, &blocking, &starving}) {
    for (const auto& entry : *exact) deduct(profiled, entry.second);
  }
  for (const auto& [site, blame] : profiled) {
    if (blame.amount > 0)
      computing.try_emplace(site, blame.frame, "", 0).first->second.amount += blame.amount;
  }
  computing_share = std::min(1.0, ratio(total_of(computing), span));
  blocking_share = std::min(1.0, ratio(total_of(blocking), span));
  starving_share = std::min(1.0, ratio(total_of(starving), span));
  // Before its first turn a loop has no figures but its stall.
  if (active == 0 && !stalls.empty()) {
    utilization = std::min(1.0, stalled_share);
    lag_p99_ms = stalls.front().longest_ms;
  }
}

std::optional<Evidence::Blame> Evidence::heaviest(const Blames& blames) {
  constexpr double kPreferenceForOwnCode = 4;
  const auto found = std::ranges::max_element(blames, {}, [](const auto& entry) {
    return entry.second.amount * (entry.second.frame.is_users() ? kPreferenceForOwnCode : 1);
  });
  return found != blames.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace spindle::doctor
