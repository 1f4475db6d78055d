#include "monitor/control.h"

#include "base/plain_text.h"
#include "monitor/agent.h"
#include "monitor/monitor.h"
#include "monitor/recorder.h"

namespace spindle::monitor {
namespace {

using Reply = ExchangeServer::Reply;

constexpr Nanos kWaitForLoops = 500 * kMillisecond;
constexpr Nanos kWaitForProfiles = 2 * kSecond;
constexpr double kLongestProfileSeconds = 55;

// Answers with `[{"thread": ..., KEY: ...}]`. `otherwise` speaks for a loop that cannot.
void reply_for_each_loop(const Reply& reply, const char* key,
                         const std::function<std::string(Realm&)>& question, Nanos limit,
                         const std::function<std::string(const Probe&)>& otherwise = {}) {
  const std::vector<std::shared_ptr<Probe>> probes = Monitor::get().probes();
  Monitor::get().ask_loops(
      probes, question, limit, [reply, key, probes, otherwise](const Monitor::Answers& answers) {
        size_t index = 0;
        reply(json_array(probes,
                         [&](const std::shared_ptr<Probe>& probe) {
                           const std::optional<std::string>& answer = answers[index++];
                           return JsonObject()
                               .text("thread", probe->name)
                               .raw(key, answer      ? *answer
                                         : otherwise ? otherwise(*probe)
                                                     : "null")
                               .done();
                         }) +
              "\n");
      });
}

using StackWriter = std::string (*)(const Stack&);

template <StackWriter Write>
std::string current_stack(Realm& realm) {
  Stack stack = take_sample(realm).stack;
  SourceMaps().apply(stack);
  return Write(stack);
}

// For a loop that cannot answer: the caller of its blocking call, or what its stall showed.
template <StackWriter Write>
std::string blocked_stack(const Probe& probe) {
  Stack stack = probe.blocking_call().value_or({}).stack;
  Monitor::get().stall_log().source_maps().apply(stack);
  for (const LoopWatch& watch : Monitor::get().watches()) {
    if (stack.empty() && watch.probe().get() == &probe && watch.stall() != nullptr)
      stack = watch.stall()->stack;
  }
  return Write(stack);
}

void reply_with_main_stack(const Reply& reply) {
  const std::vector<std::shared_ptr<Probe>> probes = Monitor::get().probes();
  if (probes.empty()) return reply("    (starting)\n");
  Monitor::get().ask_loops(
      {probes.data(), 1}, current_stack<to_text>, kWaitForLoops,
      [reply, main = probes[0]](const Monitor::Answers& answers) {
        const std::string text = answers[0].value_or(blocked_stack<to_text>(*main));
        reply(text.empty() ? "    (no JavaScript is known to be running)\n" : text);
      });
}

std::string what_holds_loop(Realm& realm) {
  std::map<std::string_view, double> counts;
  for (const std::string_view name : realm.resources().active_names()) ++counts[name];
  if (const size_t jobs = realm.loop().jobs_in_flight())
    counts["PoolJob"] = static_cast<double>(jobs);
  JsonObject json;
  for (const auto& [name, count] : counts) json.number(name, count);
  return json.done();
}

std::string stalls() {
  std::vector<const Stall*> current;
  for (const LoopWatch& watch : Monitor::get().watches()) {
    if (watch.stall() != nullptr) current.push_back(watch.stall());
  }
  JsonObject json;
  json.raw("current",
           json_array(current, [](const Stall* stall) { return stall->to_json("stall"); }));
  Monitor::get().stall_log().describe(json);
  return json.done() + "\n";
}

// The first answer comes once the profiler has started.
void take_recordings(const Reply& reply, bool goes_on) {
  if (goes_on) Monitor::get().set_recording(true);
  reply_for_each_loop(
      reply, "recording", [](Realm& realm) { return Recorder::of(realm).take(); },
      kWaitForProfiles);
  if (!goes_on) Monitor::get().set_recording(false);
}

void profile_for(double seconds, const Reply& reply) {
  Monitor::get().set_recording(true);
  Monitor::get().after(static_cast<Nanos>(seconds * kSecond),
                       [reply] { take_recordings(reply, false); });
}

}  // namespace

bool serve_control(std::string_view received, Reply reply) {
  constexpr std::string_view kProfile = "profile ";
  if (!received.contains('\n')) return false;
  const std::string command(received.substr(0, received.find_first_of("\r\n")));
  const double seconds =
      command.starts_with(kProfile) ? std::strtod(&command[kProfile.size()], nullptr) : 0;
  if (command == "metrics") {
    Monitor::get().metrics(std::move(reply));
  } else if (command == "stalls") {
    reply(stalls());
  } else if (command == "stack") {
    reply_for_each_loop(reply, "stack", current_stack<to_json>, kWaitForLoops,
                        blocked_stack<to_json>);
  } else if (command == "stack text") {
    reply_with_main_stack(reply);
  } else if (command == "alive") {
    reply_for_each_loop(reply, "holding", what_holds_loop, kWaitForLoops);
  } else if (command == "record" || command == "record-end") {
    take_recordings(reply, command == "record");
  } else if (seconds > 0 && seconds <= kLongestProfileSeconds) {
    profile_for(seconds, reply);
  } else {
    const char* known =
        "The commands are metrics, stalls, stack, alive, profile SECONDS (up to 55), record and "
        "record-end";
    reply(JsonObject().text("error", known).done() + "\n");
  }
  return true;
}

}  // namespace spindle::monitor
