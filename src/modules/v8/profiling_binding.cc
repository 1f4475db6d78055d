#include "base/plain_text.h"
#include "engine/binding.h"
#include "modules/v8/profiles.h"
#include "monitor/recorder.h"

namespace spindle {
namespace {

struct Profiler : Pinned {
  explicit Profiler(Realm& realm) : cpu(v8::CpuProfiler::New(realm.isolate())) {}
  // Disposing of it while its sampling thread runs would crash that thread.
  ~Profiler() {
    for (const v8::ProfilerId id : running) cpu->Stop(id);
    cpu->Dispose();
  }
  v8::CpuProfiler* cpu;
  std::vector<v8::ProfilerId> running;
};

std::string node_json(Realm& realm, const v8::AllocationProfile::Node* node) {
  double bytes = 0;
  for (const auto& allocation : node->allocations)
    bytes += static_cast<double>(allocation.size) * allocation.count;
  const std::string frame = JsonObject()
                                .text("functionName", js::to_utf8(realm, node->name))
                                .text("scriptId", std::to_string(node->script_id))
                                .text("url", js::to_utf8(realm, node->script_name))
                                .number("lineNumber", node->line_number - 1)
                                .number("columnNumber", node->column_number - 1)
                                .done();
  return JsonObject()
      .raw("callFrame", frame)
      .number("selfSize", bytes)
      .number("id", node->node_id)
      .raw("children",
           json_array(node->children, [&](const auto* child) { return node_json(realm, child); }))
      .done();
}

constexpr js::Member kMembers[] = {
    js::function<&start_cpu_profile>("startCpuProfile"),
    js::function<&stop_cpu_profile>("stopCpuProfile"),
    js::function<&start_heap_profile>("startHeapProfile"),
    js::function<&stop_heap_profile>("stopHeapProfile"),
};

}  // namespace

Result<uint32_t> start_cpu_profile(Realm& realm, CpuProfileOptions options) {
  const v8::CpuProfilingResult started = realm.state<Profiler>().cpu->Start(
      v8::CpuProfilingOptions(v8::kLeafNodeLineNumbers, options.most_samples,
                              static_cast<int>(options.interval_ms * 1000)));
  if (started.status == v8::CpuProfilingStatus::kStarted)
    return realm.state<Profiler>().running.emplace_back(started.id);
  return fail(Error::plain("ERR_CPU_PROFILE_TOO_MANY", "There are too many CPU profiles"));
}

std::string stop_cpu_profile(Realm& realm, uint32_t id) {
  std::erase(realm.state<Profiler>().running, id);
  return monitor::finish_profile(*realm.state<Profiler>().cpu, id);
}

Result<void> start_heap_profile(Realm& realm, HeapProfileOptions options) {
  using Heap = v8::HeapProfiler;
  const auto flags = static_cast<Heap::SamplingFlags>(
      (options.collects_first ? Heap::kSamplingForceGC : 0) |
      (options.includes_major_garbage ? Heap::kSamplingIncludeObjectsCollectedByMajorGC : 0) |
      (options.includes_minor_garbage ? Heap::kSamplingIncludeObjectsCollectedByMinorGC : 0));
  Heap& profiler = *realm.isolate()->GetHeapProfiler();
  if (profiler.StartSamplingHeapProfiler(options.interval_bytes, options.depth, flags)) return {};
  return fail(
      Error::plain("ERR_HEAP_PROFILE_HAVE_BEEN_STARTED", "heap profiler have been started"));
}

// In the .heapprofile format.
Result<std::string> stop_heap_profile(Realm& realm) {
  v8::HeapProfiler& profiler = *realm.isolate()->GetHeapProfiler();
  const std::unique_ptr<v8::AllocationProfile> profile(profiler.GetAllocationProfile());
  if (!profile)
    return fail(Error::plain("ERR_HEAP_PROFILE_NOT_STARTED", "heap profile not started"));
  profiler.StopSamplingHeapProfiler();
  const auto sample_json = [](const v8::AllocationProfile::Sample& sample) {
    return JsonObject()
        .number("size", static_cast<double>(sample.size) * sample.count)
        .number("nodeId", sample.node_id)
        .number("ordinal", static_cast<double>(sample.sample_id))
        .done();
  };
  return JsonObject()
      .raw("head", node_json(realm, profile->GetRootNode()))
      .raw("samples", json_array(profile->GetSamples(), sample_json))
      .done();
}

extern constexpr js::Module kProfilingBinding{"profiling", kMembers};

}  // namespace spindle
