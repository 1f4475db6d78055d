#include "monitor/recorder.h"

#include "base/plain_text.h"
#include "engine/convert.h"
#include "monitor/agent.h"
#include "monitor/settings.h"

namespace spindle::monitor {
namespace {

constexpr int kSampleIntervalMicroseconds = 10000;
// Bounds a profile that nobody comes back for: five minutes' worth keep their times.
constexpr unsigned kMostSamples = 30000;
constexpr uint64_t kBytesForEachAllocationSample = 1 << 20;
constexpr int kAllocationStackDepth = 24;
constexpr Nanos kBetweenNotes = 2 * kMillisecond;
constexpr size_t kMostCallers = 200;

// Bytes by the innermost function of the user's, or failing that of a package.
using Allocators = std::map<std::string, std::pair<Frame, double>>;

void add_allocations(Realm& realm, const v8::AllocationProfile::Node& node, Frame blamed,
                     Allocators& totals) {
  const Frame own{js::to_utf8(realm, node.name),
                  path_of_script(js::to_utf8(realm, node.script_name)), node.line_number,
                  node.column_number};
  if (own.is_users() || (!own.is_built_in() && !blamed.is_users())) blamed = own;
  for (const v8::AllocationProfile::Allocation& allocation : node.allocations) {
    if (blamed.is_built_in()) break;
    totals.try_emplace(blamed.site(), blamed, 0).first->second.second +=
        static_cast<double>(allocation.size) * allocation.count;
  }
  for (const v8::AllocationProfile::Node* child : node.children)
    add_allocations(realm, *child, blamed, totals);
}

}  // namespace

std::string finish_profile(v8::CpuProfiler& profiler, v8::ProfilerId id) {
  struct TextStream final : v8::OutputStream {
    void EndOfStream() override {}
    WriteResult WriteAsciiChunk(char* data, int size) override {
      text.append(data, size);
      return kContinue;
    }
    std::string text;
  } json;
  v8::CpuProfile* profile = profiler.Stop(id);
  if (profile == nullptr) return "null";
  profile->Serialize(&json);
  profile->Delete();
  return json.text;
}

void Recorder::start() {
  if (profiler_ != nullptr) return;
  profiler_ = v8::CpuProfiler::New(realm_.isolate(), v8::kDebugNaming, v8::kEagerLogging);
  profiler_->SetSamplingInterval(kSampleIntervalMicroseconds);
  realm_.loop().on_offload = [this](Work kind) {
    note_caller(kLaneNames[static_cast<size_t>(lane_of(kind))]);
  };
  begin_profiles();
}

void Recorder::begin_profiles() {
  using Heap = v8::HeapProfiler;
  profile_ = profiler_->Start(v8::CpuProfilingOptions(v8::kLeafNodeLineNumbers, kMostSamples)).id;
  realm_.isolate()->GetHeapProfiler()->StartSamplingHeapProfiler(
      kBytesForEachAllocationSample, kAllocationStackDepth,
      static_cast<Heap::SamplingFlags>(Heap::kSamplingIncludeObjectsCollectedByMajorGC |
                                       Heap::kSamplingIncludeObjectsCollectedByMinorGC));
}

std::string Recorder::take() {
  if (profiler_ == nullptr) return "null";
  const v8::HandleScope handles(realm_.isolate());
  const std::string allocated = allocations();
  realm_.isolate()->GetHeapProfiler()->StopSamplingHeapProfiler();
  const v8::ProfilerId finished = profile_;
  begin_profiles();  // First, so that the profiler's thread goes on.
  const std::string cpu = finish_profile(*profiler_, finished);
  const auto caller_json = [](const auto& entry) {
    const Caller& caller = entry.second;
    return JsonObject()
        .text("kind", caller.kind)
        .text("call", built_in_called(caller.sample.stack))
        .raw("frame", to_json(*culprit_in(caller.sample.stack)))
        .number("count", caller.count)
        .done();
  };
  return JsonObject()
      .text("thread", Agent::of(realm_).probe()->name)
      .raw("cpu", cpu)
      .raw("allocations", allocated)
      .raw("callers", json_array(std::exchange(callers_, {}), caller_json))
      .done();
}

std::string Recorder::allocations() const {
  const std::unique_ptr<v8::AllocationProfile> profile(
      realm_.isolate()->GetHeapProfiler()->GetAllocationProfile());
  Allocators totals;
  if (profile) add_allocations(realm_, *profile->GetRootNode(), {}, totals);
  return json_array(totals, [](const auto& entry) {
    return JsonObject()
        .raw("frame", to_json(entry.second.first))
        .number("count", entry.second.second)
        .done();
  });
}

void Recorder::stop() {
  if (profiler_ == nullptr) return;
  realm_.isolate()->GetHeapProfiler()->StopSamplingHeapProfiler();
  if (v8::CpuProfile* profile = profiler_->Stop(profile_)) profile->Delete();
  std::exchange(profiler_, nullptr)->Dispose();
  realm_.loop().on_offload = nullptr;
  callers_.clear();
}

void Recorder::note_caller(std::string_view kind) {
  if (profiler_ == nullptr || monotonic_now() < next_note_at_) return;
  next_note_at_ = monotonic_now() + kBetweenNotes;
  count_caller(kind, 1);
}

void Recorder::note_blocking(Nanos time) {
  if (profiler_ == nullptr || (unassigned_blocking_ += time) < kBetweenNotes) return;
  count_caller(kBlockingCalls, to_seconds(std::exchange(unassigned_blocking_, 0)));
}

void Recorder::count_caller(std::string_view kind, double amount) {
  if (callers_.size() == kMostCallers) return;
  Sample sample = take_sample(realm_);
  const Frame* culprit = culprit_in(sample.stack);
  if (culprit == nullptr) return;
  if (kind == kBlockingCalls && (is_loading_module(sample.stack) || is_in_json(sample.stack)))
    return;
  Caller& caller = callers_[std::string(kind) + culprit->site()];
  caller.count += amount;
  if (!caller.kind.empty()) return;
  caller.kind = kind;
  caller.sample = std::move(sample);
}

}  // namespace spindle::monitor
