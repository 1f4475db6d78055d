// docs/metrics.md lists these. A figure that prom-client also has keeps its name there.
#include "monitor/metrics.h"

#include <dirent.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <cmath>

#include "base/plain_text.h"
#include "base/process_memory.h"
#include "base/start_time.h"
#include "loop/pool_lane.h"
#include "loop/thread_pool.h"

namespace spindle::monitor {
namespace {

using Family = Exposition::Family;
constexpr auto& kBounds = DurationHistogram::kBounds;

struct Sources {
  std::mutex mutex;
  std::vector<std::function<void(Exposition&)>> all;
};

Sources& sources() {
  static Sources& instance = *new Sources;
  return instance;
}

void add_buckets(Exposition& out, const Family& family, const std::string& labels, double sum,
                 const std::function<double(size_t)>& count_up_to) {
  for (size_t index = 0; index <= kBounds.size(); ++index) {
    const std::string bound =
        index < kBounds.size() ? number_text(to_seconds(kBounds[index])) : "+Inf";
    out.add(family, labels + (labels.empty() ? "" : ",") + label("le", bound), count_up_to(index),
            "_bucket");
  }
  out.add(family, labels, sum, "_sum");
  out.add(family, labels, count_up_to(kBounds.size()), "_count");
}

// Lag is the wait of an event that arrives at a random moment: none while the loop is idle, and
// anything up to T, evenly, during a stretch of length T. Each millisecond is one observation.
void add_lag(Exposition& out, const std::string& thread, const Heartbeat& heartbeat) {
  const bool is_in_stretch = heartbeat.started_at() != 0 && !heartbeat.is_waiting();
  const Nanos current = is_in_stretch ? monotonic_now() - heartbeat.stretch_began_at() : 0;
  const Nanos idle = heartbeat.idle_time();
  std::array<std::pair<int64_t, Nanos>, kBounds.size() + 1> stretches;
  std::ranges::transform(heartbeat.stretches().buckets, stretches.begin(), [](const auto& bucket) {
    return std::pair(bucket.count.get(), bucket.total.get());
  });

  const double squares =
      heartbeat.stretches().squared_seconds.get() + to_seconds(current) * to_seconds(current);
  add_buckets(out,
              {"spindle_loop_lag_seconds", "histogram",
               "How long an event would have waited for the loop, observed once a millisecond."},
              thread, squares / 2 * to_milliseconds(kSecond), [&](size_t limit) {
                const bool is_bounded = limit < kBounds.size();
                Nanos time = idle + (is_bounded ? std::min(current, kBounds[limit]) : current);
                for (size_t index = 0; index < stretches.size(); ++index) {
                  time += index <= limit ? stretches[index].second
                                         : stretches[index].first * kBounds[limit];
                }
                return std::floor(to_milliseconds(time));
              });
}

void add_loop(Exposition& out, const Probe& probe) {
  const Heartbeat& heartbeat = *probe.heartbeat;
  const std::string thread = label("thread", probe.name);
  const Nanos idle = heartbeat.idle_time();
  const Nanos age = heartbeat.started_at() != 0 ? monotonic_now() - heartbeat.started_at() : 0;
  add_lag(out, thread, heartbeat);
  out.add({"spindle_loop_active_seconds_total", "counter",
           "Time not spent waiting for events. Its rate is the loop's utilisation."},
          thread, to_seconds(std::max<Nanos>(0, age - idle)));
  out.add({"spindle_loop_idle_seconds_total", "counter", "Time spent waiting for events."}, thread,
          to_seconds(idle));
  for (size_t phase = 1; phase < kPhaseNames.size(); ++phase) {
    out.add(
        {"spindle_loop_phase_seconds_total", "counter", "Working time in each phase of the loop."},
        thread + "," + label("phase", kPhaseNames[phase]),
        to_seconds(heartbeat.time_in(static_cast<Phase>(phase))));
  }
  out.add(
      {"spindle_loop_stalls_total", "counter", "Times that the loop was held past the threshold."},
      thread, static_cast<double>(probe.stall_count.get()));
  out.add(
      {"spindle_loop_stall_seconds_total", "counter", "The length of the stalls that have ended."},
      thread, to_seconds(probe.stall_time.get()));
  out.add({"spindle_loop_blocked_seconds", "gauge", "The age of the current stall, or 0."}, thread,
          to_seconds(probe.blocked_for.get()));

  for (size_t index = 0; index < probe.responses_by_class.size(); ++index) {
    out.add({"spindle_http_requests_total", "counter", "HTTP requests answered."},
            thread + "," + label("status", std::to_string(index + 1) + "xx"),
            static_cast<double>(probe.responses_by_class[index].get()));
  }
  add_histogram(out,
                {"spindle_http_request_duration_seconds", "histogram",
                 "From a request's arrival to its response's end."},
                thread, probe.responses);
}

void add_heap(Exposition& out, const Probe& probe) {
  for (size_t kind = 0; kind < probe.collections.size(); ++kind) {
    add_histogram(out,
                  {"nodejs_gc_duration_seconds", "histogram",
                   "Garbage collection pauses of the main thread."},
                  label("kind", Probe::kCollectionNames[kind]), probe.collections[kind]);
  }
  const HeapFigures heap = probe.heap();
  const auto gauge = [&](std::string_view name, std::string_view help, size_t bytes,
                         const std::string& labels = "") {
    out.add({name, "gauge", help}, labels, static_cast<double>(bytes));
  };
  gauge("nodejs_heap_size_total_bytes", "The size of the main thread's heap.", heap.total);
  gauge("nodejs_heap_size_used_bytes", "The part of the heap in use.", heap.used);
  gauge("nodejs_external_memory_bytes", "Memory outside the heap that JavaScript holds.",
        heap.external);
  gauge("spindle_heap_retained_bytes", "The heap in use after the latest full collection.",
        heap.retained);
  for (const HeapFigures::Space& space : heap.spaces) {
    const std::string_view name = space.name;
    const std::string labels = label("space", name.substr(0, name.rfind("_space")));
    gauge("nodejs_heap_space_size_total_bytes", "The size of a heap space.", space.total, labels);
    gauge("nodejs_heap_space_size_used_bytes", "The part of a heap space in use.", space.used,
          labels);
    gauge("nodejs_heap_space_size_available_bytes", "The part of a heap space that is free.",
          space.available, labels);
  }
}

void add_lanes(Exposition& out) {
  for (size_t index = 0; index < kLaneNames.size(); ++index) {
    const LaneStats lane = thread_pool::stats(static_cast<Lane>(index));
    const std::string labels = label("lane", kLaneNames[index]);
    out.add({"spindle_threadpool_threads", "gauge", "Threads in a lane of the thread pool."},
            labels, static_cast<double>(lane.threads));
    out.add({"spindle_threadpool_queue_length", "gauge", "Jobs waiting for a thread."}, labels,
            static_cast<double>(lane.queued));
    out.add({"spindle_threadpool_oldest_wait_seconds", "gauge",
             "How long the oldest waiting job has waited."},
            labels, to_seconds(lane.oldest_wait));
    out.add({"spindle_threadpool_jobs_total", "counter", "Jobs finished."}, labels,
            static_cast<double>(lane.completed));
    out.add(
        {"spindle_threadpool_wait_seconds_total", "counter", "Time that jobs waited for a thread."},
        labels, to_seconds(lane.total_wait));
    out.add({"spindle_threadpool_run_seconds_total", "counter", "Time that jobs ran."}, labels,
            to_seconds(lane.total_run));
  }
}

// Since Linux 6.2 the folder's size is the count, which spares a walk over every connection.
double open_descriptors() {
  struct stat status{};
  if (::stat("/proc/self/fd", &status) == 0 && status.st_size > 0)
    return static_cast<double>(status.st_size);
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir("/proc/self/fd"), closedir);
  double count = -3;  // The two dots, and the folder itself.
  while (folder && readdir(folder.get()) != nullptr) ++count;
  return std::max(0.0, count);
}

void add_process(Exposition& out) {
  rusage used{};
  getrusage(RUSAGE_SELF, &used);
  const auto seconds = [](timeval time) {
    return to_seconds(time.tv_sec * kSecond + time.tv_usec * kMicrosecond);
  };
  out.add({"process_cpu_user_seconds_total", "counter", "User CPU time."}, "",
          seconds(used.ru_utime));
  out.add({"process_cpu_system_seconds_total", "counter", "System CPU time."}, "",
          seconds(used.ru_stime));
  out.add({"process_cpu_seconds_total", "counter", "User and system CPU time."}, "",
          seconds(used.ru_utime) + seconds(used.ru_stime));
  out.add({"process_start_time_seconds", "gauge", "When the process started, since the epoch."}, "",
          std::round(to_seconds(kStartTime.wall)));

  const ProcessMemory memory = process_memory();
  out.add({"process_virtual_memory_bytes", "gauge", "Virtual memory."}, "",
          static_cast<double>(memory.mapped));
  out.add({"process_resident_memory_bytes", "gauge", "Resident memory."}, "",
          static_cast<double>(memory.resident));

  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  out.add({"process_open_fds", "gauge", "Open descriptors."}, "", open_descriptors());
  out.add({"process_max_fds", "gauge", "The limit on open descriptors."}, "",
          static_cast<double>(descriptors.rlim_cur));
}

}  // namespace

void add_histogram(Exposition& out, const Family& family, const std::string& labels,
                   const DurationHistogram& histogram) {
  std::array<int64_t, kBounds.size() + 1> counts{};
  int64_t count = 0;
  Nanos total = 0;
  for (size_t index = 0; index < counts.size(); ++index) {
    counts[index] = count += histogram.buckets[index].count.get();
    total += histogram.buckets[index].total.get();
  }
  add_buckets(out, family, labels, to_seconds(total),
              [&](size_t index) { return static_cast<double>(counts[index]); });
}

void add_metrics_source(std::function<void(Exposition&)> source) {
  const std::scoped_lock guard(sources().mutex);
  sources().all.push_back(std::move(source));
}

Exposition gather_metrics(std::span<const std::shared_ptr<Probe>> probes) {
  // Workers come and go, so only those that serve have series, and only so many.
  constexpr size_t kMostLoops = 64;
  Exposition out;
  size_t loops = 0;
  for (const std::shared_ptr<Probe>& probe : probes) {
    if ((probe->is_main || probe->has_listened.get()) && ++loops <= kMostLoops)
      add_loop(out, *probe);
    if (probe->is_main) add_heap(out, *probe);
  }
  out.add({"spindle_workers", "gauge", "Worker threads running."}, "",
          static_cast<double>(std::max<size_t>(probes.size(), 1) - 1));
  out.add({"spindle_workers_started_total", "counter", "Worker threads started."}, "",
          static_cast<double>(Probe::worker_count()));
  add_lanes(out);
  add_process(out);
  const std::scoped_lock guard(sources().mutex);
  for (const auto& source : sources().all) source(out);
  return out;
}

}  // namespace spindle::monitor
