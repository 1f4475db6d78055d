#include "doctor/verdict.h"

#include <algorithm>
#include <cmath>

#include "monitor/settings.h"

namespace spindle::doctor {
namespace {

using Found = std::optional<Finding>;
using Blame = std::optional<Evidence::Blame>;

constexpr double kFeltLagMs = 10;
constexpr double kFullLoop = 0.85;
constexpr double kLongCallbackMs = 5;
// Less of the time than this in one kind of work explains no lag.
constexpr double kNoticeableShare = 0.01;
constexpr double kSlowAnswerMs = 50;
constexpr double kLongWaitMs = 20;
constexpr double kFewestRequests = 5;

std::string whole(double value) { return std::to_string(std::llround(value)); }
std::string percent(double share) { return whole(100 * share) + "%"; }

std::optional<monitor::Frame> frame_of(const Blame& blame) {
  return blame.transform([](const auto& found) { return found.frame; });
}

std::string name_of(const Blame& blame, const char* otherwise) {
  const auto is_letter = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '$';
  };
  return blame && !blame->frame.function.empty() &&
                 std::ranges::all_of(blame->frame.function, is_letter)
             ? blame->frame.function
             : otherwise;
}

struct Rules {
  Blame caller_of(const std::string& kind) const {
    const auto found = recording.callers.find(kind);
    return found != recording.callers.end() ? Evidence::heaviest(found->second) : std::nullopt;
  }

  // A queue of short callbacks makes lag too, and so does a busy machine.
  bool has_long_callbacks() const {
    if (seen.stalled_share - seen.starving_share >= kNoticeableShare) return true;
    if (seen.lag_p99_ms <= kFeltLagMs) return false;
    const bool is_out_of_sight = seen.json_share + seen.blocking_share >= kNoticeableShare;
    return seen.loop_ms_for_each_request >= kLongCallbackMs ||
           seen.long_seconds >= kNoticeableShare / 2 * seen.seconds ||
           (is_out_of_sight && seen.utilization < kFullLoop);
  }

  double long_share() const {
    return std::max(seen.stalled_share, seen.long_seconds / seen.seconds);
  }

  // The odd long callback is then a lesser matter.
  bool is_full_of_short_callbacks() const {
    return seen.utilization >= kFullLoop && seen.loop_ms_for_each_request < kLongCallbackMs &&
           long_share() < 0.15;
  }

  Found starvation() const {
    if (seen.starving_share < kNoticeableShare) return {};
    return Finding{
        "microtask-starvation",
        seen.starving_share + 0.1,
        "Ticks or promises that never yield held the loop for " + percent(seen.starving_share) +
            " of the time.",
        "They run before any I/O, however many there are. Yield to the loop with setImmediate.",
        "// In place of process.nextTick(step), or an await of what is already settled:\n"
        "setImmediate(step);\n"
        "await new Promise(setImmediate);",
        frame_of(Evidence::heaviest(seen.starving))};
  }

  // The profile knows only functions, and misses one that was compiled in mid-loop before it began.
  Blame computer() const {
    Blame blame = Evidence::heaviest(seen.computing);
    if (!blame) return {};
    const Blame exact = seen.json_share > seen.computing_share / 2 ? caller_of(monitor::kLargeJson)
                        : seen.long_seconds > blame->amount / 4 ? caller_of(monitor::kLongCallback)
                                                                : std::nullopt;
    if (exact) blame->frame = exact->frame;
    return blame;
  }

  Found cpu_bound() const {
    const double share =
        is_full_of_short_callbacks()
            ? long_share()
            : std::max(seen.computing_share,
                       seen.stalled_share - seen.blocking_share - seen.starving_share);
    const Blame blame = computer();
    // Many places that each take a little are ordinary request handling.
    const bool is_concentrated = !blame || blame->amount >= kNoticeableShare * seen.seconds;
    if (!has_long_callbacks() || share < kNoticeableShare || !is_concentrated) return {};
    const std::string name = name_of(blame, "compute");
    return Finding{
        "cpu-bound",
        share,
        "Long stretches of JavaScript held the loop for " + percent(share) + " of the time.",
        "Move that function to a worker pool. A larger thread pool will not help.",
        "// " + name + ".cjs\nmodule.exports = " + name +
            ";\n\n// The server\n"
            "const { Pool } = require('spindle:pool');\n"
            "const pool = new Pool({ filename: require.resolve('./" +
            name +
            ".cjs') });\n"
            "const result = await pool.run(input);",
        frame_of(blame)};
  }

  Found sync_io() const {
    const Blame blame = Evidence::heaviest(seen.blocking);
    const bool matters =
        has_long_callbacks() ? seen.blocking_share >= kNoticeableShare : seen.blocking_share >= 0.4;
    if (!blame || !matters) return {};
    const std::string call = blame->call.empty() ? "A blocking call" : blame->call;
    const std::string twin = call.ends_with("Sync") ? call.substr(0, call.size() - 4) : "";
    const std::string code =
        twin.empty() ? "// Use the call's asynchronous form, or write less."
        : twin == "spawn"
            ? "const child = spawn(command, args);\nawait events.once(child, 'close');"
            : "const result = await util.promisify(" + twin + ")(...sameArguments);";
    return Finding{
        "sync-io",
        seen.blocking_share,
        call + " and its like held the loop for " + percent(seen.blocking_share) + " of the time.",
        twin.empty() ? "Make the call asynchronous."
                     : "Call " + twin + " instead, which waits off the loop.",
        code,
        blame->frame};
  }

  Found gc_pressure() const {
    constexpr double kSmallestLeakMib = 20;
    const bool is_leaking = seen.heap_growth_mib >= kSmallestLeakMib;
    const bool is_collecting = seen.gc_share >= 0.1 && seen.gc_share >= 0.25 * seen.utilization;
    if (!is_collecting && !is_leaking) return {};
    const Blame blame = Evidence::heaviest(recording.allocations);
    // The code that allocates takes time too, and has the same cure, unless it is JSON's. A leak
    // that already keeps the collector busy ends in a crash, so it comes before all else.
    const double weight = is_leaking                        ? (seen.gc_share >= 0.03 ? 1 : 0.3)
                          : seen.json_share > seen.gc_share ? seen.gc_share
                                                            : 3 * seen.gc_share + 0.1;
    return Finding{"gc-pressure",
                   weight,
                   !is_leaking
                       ? "Garbage collection took " + percent(seen.gc_share) + " of the time."
                       : "The heap only grows: by " + whole(seen.heap_growth_mib) + " MiB in " +
                             whole(seen.seconds) + " s.",
                   "Most is allocated by " + name_of(blame, "the function shown") +
                       ". Keep less of it, and make less.",
                   "// Bound whatever keeps it:\nif (cache.size > LIMIT) "
                   "cache.delete(cache.keys().next().value);\n"
                   "// And reuse or stream large values instead of building them for each request.",
                   frame_of(blame)};
  }

  Found worker_churn() const {
    constexpr double kFewestStarts = 8;
    const bool is_constant =
        seen.workers_started >= 0.25 * seen.requests || seen.workers_started >= 10 * seen.seconds;
    if (seen.workers_started < kFewestStarts || !is_constant) return {};
    return Finding{"worker-churn",
                   0.7,
                   whole(seen.workers_started) + " workers were started, for " +
                       whole(seen.requests) + " requests.",
                   "Each start builds a whole JavaScript heap. Keep the threads in a pool.",
                   "const { Pool } = require('spindle:pool');\nconst pool = new Pool({ filename "
                   "});  // Once.\n"
                   "const result = await pool.run(input); // For each request.",
                   frame_of(caller_of("worker"))};
  }

  Found pool_saturated() const {
    const auto queue = std::ranges::max_element(seen.queues, {}, &Evidence::Queue::mean_wait_ms);
    if (queue == seen.queues.end() || queue->mean_wait_ms < kLongWaitMs) return {};
    const Blame blame = caller_of(queue->name);
    const std::string where = queue->name == "spindle:pool"
                                  ? "a spindle:pool"
                                  : "the thread pool's " + queue->name + " lane";
    const bool computes = queue->name == "compute" || queue->name == "spindle:pool";
    return Finding{
        "pool-saturated",
        0.5 * std::min(1.0, queue->mean_wait_ms / std::max(seen.mean_latency_ms, 1.0)) + 0.05,
        "Jobs waited " + whole(queue->mean_wait_ms) + " ms on average in " + where +
            (blame && !blame->call.empty() ? ", most of them from " + blame->call : "") + ".",
        computes ? "The cores are busy, so more threads will not help. Send fewer or cheaper jobs, "
                   "or add cores."
                 : "Send fewer jobs at once. If UV_THREADPOOL_SIZE is set, it is the lane's "
                   "ceiling: unset it.",
        "// Do the work once for each input, and share the result:\n"
        "if (!results.has(key)) results.set(key, work(key));\nconst result = await "
        "results.get(key);",
        frame_of(blame)};
  }

  Found core_saturated() const {
    const bool is_full =
        is_full_of_short_callbacks() || (seen.utilization >= kFullLoop && !has_long_callbacks());
    if (!is_full || seen.starving_share >= kNoticeableShare) return {};
    return Finding{
        "core-saturated",
        0.35,
        "The loop was busy for " + percent(seen.utilization) +
            " of the time, with short callbacks.",
        "One core is not enough for this traffic. Run an instance on each, or add replicas.",
        "spindle serve app.js",
        frame_of(Evidence::heaviest(seen.computing))};
  }

  // Time that requests spent neither on the loop nor being worked on by our other threads.
  Found waiting() const {
    double elsewhere = seen.worker_share * seen.seconds;
    for (const Evidence::Queue& queue : seen.queues) {
      elsewhere += queue.jobs * queue.mean_wait_ms / 1000 +
                   (queue.name == "compute" ? queue.run_seconds : 0);
    }
    const double awaited_ms = seen.mean_latency_ms -
                              std::max(seen.lag_p99_ms, seen.loop_ms_for_each_request) -
                              1000 * elsewhere / std::max(seen.requests, 1.0);
    if (seen.requests < kFewestRequests ||
        awaited_ms < std::max(kSlowAnswerMs, seen.mean_latency_ms / 2) || seen.utilization > 0.6)
      return {};
    return Finding{"waiting", 0.04,
                   "Answers took " + whole(seen.mean_latency_ms) +
                       " ms on average, while the loop was idle for " +
                       percent(1 - seen.utilization) + " of the time.",
                   "Look at what is awaited: a database, another service, a timer. Workers and "
                   "more processes will not help.",
                   "// Wait for independent things together:\nconst [user, orders] = await "
                   "Promise.all([getUser(id), getOrders(id)]);"};
  }

  Found needless_worker() const {
    const auto pool = std::ranges::find(seen.queues, "spindle:pool", &Evidence::Queue::name);
    const bool has_tasks = pool != seen.queues.end()
                               ? pool->run_seconds >= 0.2 * seen.seconds
                               : seen.worker_share > 0 && seen.mean_latency_ms >= kLongWaitMs;
    const double busy =
        pool != seen.queues.end() ? pool->run_seconds : seen.requests * seen.mean_latency_ms / 1000;
    if (!has_tasks || seen.worker_share * seen.seconds > 0.05 * busy) return {};
    return Finding{
        "needless-worker",
        0,
        "Worker threads are mostly waiting, not computing.",
        "Work that is already asynchronous gains nothing from a worker. Call it directly.",
        "",
        frame_of(caller_of("spindle:pool"))};
  }

  Found starved_of_cpu() const {
    if (seen.unscheduled_share < kNoticeableShare) return {};
    return Finding{
        "not-scheduled", 0,
        "The process was kept off the CPU for " + percent(seen.unscheduled_share) + " of the time.",
        "Look at its CPU limit, and at what else runs on the machine."};
  }

  Finding nothing_wrong() const {
    if (seen.requests < kFewestRequests && seen.utilization < 0.05) {
      return {"inconclusive", 0,
              "There was too little traffic to judge: " + whole(seen.requests) + " requests.",
              "Record while the service is in use, or give --load a URL to drive."};
    }
    return {"healthy", 0, "Nothing held the loop for long, and nothing kept answers waiting.",
            "Nothing needs doing."};
  }

  const Recording& recording;
  const Evidence& seen;
};

}  // namespace

std::vector<Finding> diagnose(const Recording& recording, const Evidence& evidence) {
  const Rules rules{recording, evidence};
  std::vector<Finding> findings;
  const auto apply = [&](std::initializer_list<Found (Rules::*)() const> list) {
    for (const auto rule : list) {
      if (Found found = (rules.*rule)()) findings.push_back(std::move(*found));
    }
  };
  apply({&Rules::starvation, &Rules::cpu_bound, &Rules::sync_io, &Rules::gc_pressure,
         &Rules::worker_churn, &Rules::pool_saturated, &Rules::core_saturated, &Rules::waiting});
  std::ranges::stable_sort(findings, std::greater(), &Finding::weight);
  if (findings.empty()) findings.push_back(rules.nothing_wrong());
  apply({&Rules::needless_worker, &Rules::starved_of_cpu});
  return findings;
}

const char* grade_lag(double p99_ms) {
  if (p99_ms > 100) return "critical";
  if (p99_ms > 50) return "health checks at risk";
  return p99_ms > kFeltLagMs ? "felt" : "fine";
}

}  // namespace spindle::doctor
