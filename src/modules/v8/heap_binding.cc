#include <fcntl.h>
#include <v8-cppgc.h>
#include <v8-initialization.h>
#include <v8-profiler.h>
#include <v8-script.h>
#include <v8-statistics.h>

#include "base/fd.h"
#include "engine/binding.h"
#include "modules/process/diagnostic_file.h"
#include "modules/v8/heap.h"

namespace spindle {
namespace {

Figures code_statistics(Realm& realm) {
  v8::HeapCodeStatistics code;
  realm.isolate()->GetHeapCodeAndMetadataStatistics(&code);
  return {{"code_and_metadata_size", code.code_and_metadata_size()},
          {"bytecode_and_metadata_size", code.bytecode_and_metadata_size()},
          {"external_script_source_size", code.external_script_source_size()},
          {"cpu_profiler_metadata_size", code.cpu_profiler_metadata_size()}};
}

void set_flags(std::string_view flags) { v8::V8::SetFlagsFromString(flags.data(), flags.size()); }

// Hands each piece of a heap snapshot's JSON to `write`.
Result<void> stream_snapshot(Realm& realm, SnapshotOptions options,
                             std::function<Result<void>(std::string_view)> write) {
  struct Stream final : v8::OutputStream {
    void EndOfStream() override {}
    int GetChunkSize() override { return 1 << 16; }
    WriteResult WriteAsciiChunk(char* data, int size) override {
      outcome = write({data, static_cast<size_t>(size)});
      return outcome ? kContinue : kAbort;
    }
    std::function<Result<void>(std::string_view)> write;
    Result<void> outcome;
  } stream;
  stream.write = std::move(write);
  v8::HeapProfiler& profiler = *realm.isolate()->GetHeapProfiler();
  v8::HeapProfiler::HeapSnapshotOptions wanted;
  if (options.exposes_internals)
    wanted.snapshot_mode = v8::HeapProfiler::HeapSnapshotMode::kExposeInternals;
  if (options.exposes_numbers)
    wanted.numerics_mode = v8::HeapProfiler::NumericsMode::kExposeNumericValues;
  profiler.TakeHeapSnapshot(wanted)->Serialize(&stream);
  profiler.DeleteAllHeapSnapshots();
  return stream.outcome;
}

Result<void> write_snapshot(Realm& realm, const std::string& path, SnapshotOptions options) {
  const Fd file(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file) return fail(Error::file(errno, "open", path));
  return stream_snapshot(realm, options,
                         [&](std::string_view text) { return write_fully(file.get(), text); });
}

std::string usual_snapshot_path(Realm& realm) {
  return diagnostic_path(realm, diagnostic_file_name(realm, "Heap", "heapsnapshot"));
}

// Writes a snapshot each time that the heap is about to run out, so many times.
class LastResortSnapshots {
 public:
  explicit LastResortSnapshots(Realm& realm) : realm_(realm) {}

  void allow(uint32_t count) {
    if (std::exchange(left_, count) > 0) return;
    realm_.isolate()->AddNearHeapLimitCallback(on_heap_limit, this);
    realm_.isolate()->AutomaticallyRestoreInitialHeapLimit();
  }

 private:
  // Taking one moves the whole young generation into the old, which needs room for it.
  static size_t on_heap_limit(void* data, size_t limit, size_t /*initial_limit*/) {
    auto& self = *static_cast<LastResortSnapshots*>(data);
    v8::Isolate* isolate = self.realm_.isolate();
    v8::HeapStatistics heap;
    isolate->GetHeapStatistics(&heap);
    const size_t raised = std::max(limit, heap.total_heap_size()) + (size_t{1} << 20);
    if (std::exchange(self.is_writing_, true)) return raised;
    const std::string path = usual_snapshot_path(self.realm_);
    const Result<void> written = write_snapshot(self.realm_, path, {});
    const std::string news = written ? "Wrote snapshot to " + path : written.error().message();
    std::ignore = write_fully(STDERR_FILENO, news + "\n");
    self.is_writing_ = false;
    if (--self.left_ == 0) isolate->RemoveNearHeapLimitCallback(on_heap_limit, 0);
    return raised;
  }

  Realm& realm_;
  uint32_t left_ = 0;
  bool is_writing_ = false;
};

void snapshot_near_limit(Realm& realm, uint32_t count) {
  if (count > 0) realm.state<LastResortSnapshots>().allow(count);
}

Figures cpp_heap_statistics(Realm& realm) {
  const cppgc::HeapStatistics heap =
      realm.isolate()->GetCppHeap()->CollectStatistics(cppgc::HeapStatistics::kBrief);
  return {{"committed_size_bytes", heap.committed_size_bytes},
          {"resident_size_bytes", heap.resident_size_bytes},
          {"used_size_bytes", heap.used_size_bytes}};
}

// What is left after a full collection that has `prototype` in its chain.
std::vector<js::Value> find_instances(Realm& realm, js::Value prototype) {
  struct Inherits final : v8::QueryObjectPredicate {
    bool Filter(v8::Local<v8::Object> object) override {
      js::Value at = object;
      while (at->IsObject() && !at->IsProxy() && at != wanted)
        at = at.As<v8::Object>()->GetPrototypeV2();
      return at == wanted && at != object;
    }
    js::Value wanted;
  } inherits;
  inherits.wanted = prototype;
  std::vector<v8::Global<v8::Object>> found;
  realm.isolate()->GetHeapProfiler()->QueryObjects(realm.context(), &inherits, &found);
  std::vector<js::Value> instances;
  instances.reserve(found.size());
  for (const auto& object : found) instances.emplace_back(object.Get(realm.isolate()));
  return instances;
}

bool is_one_byte(v8::Local<v8::String> text) { return text->IsOneByte(); }

constexpr js::Member kMembers[] = {
    js::function<&heap_statistics>("heapStatistics"),
    js::function<&space_statistics>("spaceStatistics"),
    js::function<&code_statistics>("codeStatistics"),
    js::function<&cpp_heap_statistics>("cppHeapStatistics"),
    js::blocking<&find_instances>("findInstances"),
    js::function<&set_flags>("setFlags"),
    js::function<&v8::ScriptCompiler::CachedDataVersionTag>("cachedDataVersionTag"),
    js::function<&is_one_byte>("isOneByte"),
    js::function<&diagnostic_file_name>("diagnosticFileName"),
    js::function<&usual_snapshot_path>("usualSnapshotPath"),
    js::function<&snapshot_near_limit>("snapshotNearLimit"),
    js::blocking<&write_snapshot>("writeSnapshot"),
    js::blocking<&take_snapshot>("takeSnapshot"),
};

}  // namespace

Figures heap_statistics(Realm& realm) {
  v8::HeapStatistics heap;
  realm.isolate()->GetHeapStatistics(&heap);
  return {{"total_heap_size", heap.total_heap_size()},
          {"total_heap_size_executable", heap.total_heap_size_executable()},
          {"total_physical_size", heap.total_physical_size()},
          {"total_available_size", heap.total_available_size()},
          {"used_heap_size", heap.used_heap_size()},
          {"heap_size_limit", heap.heap_size_limit()},
          {"malloced_memory", heap.malloced_memory()},
          {"peak_malloced_memory", heap.peak_malloced_memory()},
          {"does_zap_garbage", heap.does_zap_garbage()},
          {"number_of_native_contexts", heap.number_of_native_contexts()},
          {"number_of_detached_contexts", heap.number_of_detached_contexts()},
          {"total_global_handles_size", heap.total_global_handles_size()},
          {"used_global_handles_size", heap.used_global_handles_size()},
          {"external_memory", heap.external_memory()},
          {"total_allocated_bytes", heap.total_allocated_bytes()}};
}

std::vector<std::pair<const char*, Figures>> space_statistics(Realm& realm) {
  std::vector<std::pair<const char*, Figures>> spaces;
  v8::HeapSpaceStatistics space;
  for (size_t index = 0; realm.isolate()->GetHeapSpaceStatistics(&space, index); ++index) {
    spaces.emplace_back(space.space_name(),
                        Figures{{"space_size", space.space_size()},
                                {"space_used_size", space.space_used_size()},
                                {"space_available_size", space.space_available_size()},
                                {"physical_space_size", space.physical_space_size()}});
  }
  return spaces;
}

Result<std::vector<Bytes>> take_snapshot(Realm& realm, SnapshotOptions options) {
  std::vector<Bytes> pieces;
  const auto keep = [&](std::string_view text) {
    return Bytes::copy_of(as_bytes(text)).transform([&](Bytes piece) {
      pieces.push_back(std::move(piece));
    });
  };
  return stream_snapshot(realm, options, keep).transform([&] { return std::move(pieces); });
}

extern constexpr js::Module kHeapBinding{"heap", kMembers};

}  // namespace spindle
