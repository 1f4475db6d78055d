#include "doctor/report.h"

#include <cmath>
#include <ranges>

#include "base/whole_file.h"
#include "monitor/source_maps.h"

namespace spindle::doctor {
namespace {

using monitor::Frame;

constexpr size_t kMostStallsShown = 20;

double rounded(double value) { return std::round(value * 1000) / 1000; }

std::string source_of(const Frame& frame) {
  return frame.file.starts_with('/') ? read_whole_file(frame.file).value_or("") : "";
}

// A profile's frames are in generated code, and do not say where their map is.
void map_to_source(Frame& frame) {
  constexpr std::string_view kMarker = "//# sourceMappingURL=";
  const std::string source = source_of(frame);
  const size_t at = source.rfind(kMarker);
  if (at == std::string::npos) return;
  const std::string rest = source.substr(at + kMarker.size());
  frame.map_url = std::make_shared<std::string>(rest.substr(0, rest.find_first_of(" \r\n")));
  monitor::SourceMaps().apply(frame);
}

// `[[number, text], ...]` for the lines around a place.
std::string excerpt_json(const Frame* frame) {
  constexpr int kAround = 3;
  constexpr size_t kLongestLine = 200;
  std::vector<std::string> lines;
  const std::string source = frame != nullptr ? source_of(*frame) : "";
  int number = 0;
  for (const auto line : std::views::split(source, '\n')) {
    if (std::abs(++number - frame->line) > kAround) continue;
    const std::string_view text = std::string_view(line).substr(0, kLongestLine);
    lines.push_back("[" + std::to_string(number) + "," +
                    json_string(text.substr(0, text.find('\r'))) + "]");
  }
  return json_array(lines, std::identity());
}

void add_place(JsonObject& json, const Frame* frame) {
  json.raw("culprit", frame != nullptr ? json_string(frame->site()) : "null")
      .raw("frame", frame != nullptr ? to_json(*frame) : "null")
      .raw("source", excerpt_json(frame));
}

void add_finding(JsonObject& json, const Finding& finding) {
  json.text("verdict", finding.verdict);
  add_place(json, finding.culprit ? &*finding.culprit : nullptr);
  json.text("summary", finding.summary).text("advice", finding.advice).text("remedy", finding.code);
}

std::string stall_json(const Recording::StallSite& site) {
  JsonObject json;
  add_place(json, site.has_line ? culprit_in(site.stack) : nullptr);
  return json.text("kind", site.kind)
      .text("call", site.call)
      .text("request", site.request)
      .number("count", site.count)
      .number("totalMs", std::round(1000 * site.seconds))
      .number("longestMs", site.longest_ms)
      .raw("stack", to_json(site.stack))
      .done();
}

std::string evidence_json(const Evidence& seen) {
  JsonObject phases;
  for (const auto& [phase, seconds] : seen.phase_seconds) phases.number(phase, rounded(seconds));
  const auto queue_json = [](const Evidence::Queue& queue) {
    return JsonObject()
        .text("name", queue.name)
        .number("jobs", queue.jobs)
        .number("meanWaitMs", rounded(queue.mean_wait_ms))
        .done();
  };
  return JsonObject()
      .number("seconds", rounded(seen.seconds))
      .number("processes", static_cast<double>(seen.processes))
      .number("lagP99Ms", rounded(seen.lag_p99_ms))
      .text("lagGrade", grade_lag(seen.lag_p99_ms))
      .number("utilization", rounded(seen.utilization))
      .number("requests", seen.requests)
      .number("meanLatencyMs", rounded(seen.mean_latency_ms))
      .number("latencyP99Ms", rounded(seen.latency_p99_ms))
      .number("gcShare", rounded(seen.gc_share))
      .number("heapGrowthMib", rounded(seen.heap_growth_mib))
      .number("workersStarted", seen.workers_started)
      .raw("phaseSeconds", phases.done())
      .raw("queues", json_array(seen.queues, queue_json))
      .done();
}

std::string indented(std::string_view text) {
  std::string out;
  for (const auto line : std::views::split(text, '\n'))
    out += (line.empty() ? "" : "    ") + printable(std::string_view(line)) + "\n";
  return out;
}

}  // namespace

Report::Report(std::string subject, const Recording& recording)
    : subject_(std::move(subject)),
      recording_(recording),
      evidence_(recording),
      findings_(diagnose(recording, evidence_)) {
  for (Finding& finding : findings_) {
    if (finding.culprit) map_to_source(*finding.culprit);
  }
}

std::string Report::to_text() const {
  const auto whole = [](double value) { return std::to_string(std::llround(value)); };
  const Finding& first = findings_.front();
  std::string text = "Verdict: " + first.verdict + "\n" + printable(first.summary) + "\n";
  if (first.culprit)
    text += "Where: " +
            printable(first.culprit->site() +
                      (first.culprit->function.empty() ? "" : " in " + first.culprit->function)) +
            "\n";
  text += "\nLag at p99 " + whole(evidence_.lag_p99_ms) + " ms (" +
          grade_lag(evidence_.lag_p99_ms) + "), loop busy " + whole(100 * evidence_.utilization) +
          "%, " + whole(evidence_.requests) + " requests of " + whole(evidence_.mean_latency_ms) +
          " ms on average, in " + whole(evidence_.seconds) + " s.\n\n" + printable(first.advice) +
          "\n";
  if (!first.code.empty()) text += "\n" + indented(first.code);
  for (const Finding& lesser : std::span(findings_).subspan(1)) {
    text += "\nAlso " + lesser.verdict +
            (lesser.culprit ? " at " + printable(lesser.culprit->site()) : "") + ": " +
            printable(lesser.summary) + "\n";
  }
  return text;
}

std::string Report::to_json(JsonObject more) const {
  const auto finding_json = [](const Finding& finding) {
    JsonObject json;
    add_finding(json, finding);
    return json.done();
  };
  add_finding(more, findings_.front());
  return more.text("subject", subject_)
      .raw("evidence", evidence_json(evidence_))
      .raw("findings", json_array(std::span(findings_).subspan(1), finding_json))
      .raw("stalls", json_array(evidence_.stalls | std::views::take(kMostStallsShown), stall_json))
      .done();
}

std::string Report::to_html(std::string_view script) const {
  using Moment = Recording::Moment;
  JsonObject timelines;
  for (const auto& [name, member] :
       {std::pair("seconds", &Moment::seconds), std::pair("lag", &Moment::lag_p99_ms),
        std::pair("utilization", &Moment::utilization),
        std::pair("requests", &Moment::request_rate), std::pair("gc", &Moment::gc_share),
        std::pair("heap", &Moment::heap_mib), std::pair("rss", &Moment::rss_mib)}) {
    timelines.raw(name, json_array(recording_.moments, [&](const Moment& moment) {
                    return number_text(rounded(moment.*member));
                  }));
  }
  JsonObject more;
  more.raw("timelines", timelines.done())
      .raw("flame", recording_.main_threads.to_flame_graph())
      .raw("workerFlame", recording_.worker_threads.to_flame_graph());
  return "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">"
         "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">"
         "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; script-src "
         "'unsafe-inline'; style-src 'unsafe-inline'\">"
         "<title>spindle doctor: " +
         verdict() +
         "</title></head><body>"
         "<noscript>The verdict is " +
         verdict() +
         ". The rest needs JavaScript.</noscript>\n"
         "<script id=\"report\" type=\"application/json\">" +
         to_json(more) + "</script>\n<script>" + std::string(script) + "</script></body></html>\n";
}

}  // namespace spindle::doctor
