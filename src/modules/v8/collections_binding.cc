// `v8.GCProfiler`: the heap's figures on each side of every collection.
#include "engine/binding.h"
#include "modules/v8/heap.h"

namespace spindle {
namespace {

// The whole heap's figures, and each space's.
using HeapState = std::pair<Figures, std::vector<std::pair<const char*, Figures>>>;
// Its kind, the heap before it, its length in microseconds, and the heap after it.
using Collection = std::tuple<const char*, HeapState, double, HeapState>;

const char* name_of(v8::GCType kind) {
  switch (kind) {
    case v8::kGCTypeScavenge:
      return "Scavenge";
    case v8::kGCTypeMinorMarkSweep:
      return "MinorMarkSweep";
    case v8::kGCTypeMarkSweepCompact:
      return "MarkSweepCompact";
    case v8::kGCTypeIncrementalMarking:
      return "IncrementalMarking";
    default:
      return "ProcessWeakCallbacks";
  }
}

class CollectionLog final : public Resource {
 public:
  explicit CollectionLog(Realm& realm) : realm_(realm) {
    realm_.isolate()->AddGCPrologueCallback(on_begin, this);
    realm_.isolate()->AddGCEpilogueCallback(on_end, this);
  }

  std::vector<Collection> take() { return std::move(collections_); }

  void on_close() override {
    realm_.isolate()->RemoveGCPrologueCallback(on_begin, this);
    realm_.isolate()->RemoveGCEpilogueCallback(on_end, this);
  }

 private:
  HeapState state() const { return {heap_statistics(realm_), space_statistics(realm_)}; }

  static void on_begin(v8::Isolate* /*isolate*/, v8::GCType /*kind*/, v8::GCCallbackFlags /*flags*/,
                       void* self) {
    auto& log = *static_cast<CollectionLog*>(self);
    log.before_ = log.state();
    log.began_at_ = monotonic_now();
  }

  static void on_end(v8::Isolate* /*isolate*/, v8::GCType kind, v8::GCCallbackFlags /*flags*/,
                     void* self) {
    auto& log = *static_cast<CollectionLog*>(self);
    if (log.began_at_ == 0) return;  // It began before the log did.
    const double cost = 1000 * to_milliseconds(monotonic_now() - log.began_at_);
    log.collections_.emplace_back(name_of(kind), log.before_, cost, log.state());
  }

  Realm& realm_;
  HeapState before_;
  Nanos began_at_ = 0;
  std::vector<Collection> collections_;
};

class LogHandle final : public js::Wrapped {
 public:
  explicit LogHandle(Lease<CollectionLog> lease) : lease_(lease) {}

  static LogHandle* start(Realm& realm) {
    return js::make<LogHandle>(realm,
                               realm.resources().adopt(std::make_unique<CollectionLog>(realm)));
  }

  std::vector<Collection> stop(Realm& realm) const {
    CollectionLog* log = realm.resources().find(lease_);
    realm.resources().close(lease_);
    return log != nullptr ? log->take() : std::vector<Collection>();
  }

 private:
  Lease<CollectionLog> lease_;
};

constexpr js::Member kMembers[] = {
    js::function<&LogHandle::start>("startLog"),
    js::type<LogHandle>("CollectionLog"),
    js::method<&LogHandle::stop>("stop"),
};

}  // namespace

extern constexpr js::Module kCollectionsBinding{"collections", kMembers};

}  // namespace spindle
