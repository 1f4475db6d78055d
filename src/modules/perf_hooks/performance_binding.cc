#include "base/start_time.h"
#include "engine/binding.h"
#include "engine/engine.h"

namespace spindle {
namespace {

double since_start(Nanos time) { return to_milliseconds(time - kStartTime.monotonic); }

double engine_start() { return since_start(Engine::get().started_at); }

double time_origin() { return to_milliseconds(kStartTime.wall); }

// When the loop started, or -1, and how long it has been idle.
std::pair<double, double> loop_times(Realm& realm) {
  const std::shared_ptr<const Heartbeat> heartbeat = realm.loop().heartbeat();
  return {heartbeat->started_at() == 0 ? -1 : since_start(heartbeat->started_at()),
          to_milliseconds(heartbeat->idle_time())};
}

// Reports each collection, later and from the loop: its start, length, kind and flags.
class CollectionReporter : Pinned {
 public:
  using OnCollection = js::Callback<double, double, int, int>;

  explicit CollectionReporter(Realm& realm) : realm_(realm) {
    realm_.isolate()->AddGCPrologueCallback(on_begin, this);
    realm_.isolate()->AddGCEpilogueCallback(on_end, this);
  }
  ~CollectionReporter() {
    realm_.isolate()->RemoveGCPrologueCallback(on_begin, this);
    realm_.isolate()->RemoveGCEpilogueCallback(on_end, this);
  }

  OnCollection on_collection;

 private:
  static void on_begin(v8::Isolate* /*isolate*/, v8::GCType /*kind*/, v8::GCCallbackFlags /*flags*/,
                       void* self) {
    static_cast<CollectionReporter*>(self)->began_at_ = monotonic_now();
  }

  static void on_end(v8::Isolate* /*isolate*/, v8::GCType kind, v8::GCCallbackFlags flags,
                     void* self) {
    auto& reporter = *static_cast<CollectionReporter*>(self);
    if (!reporter.on_collection) return;
    reporter.realm_.loop().before_poll(
        [&reporter, begin = reporter.began_at_, end = monotonic_now(), kind, flags] {
          reporter.on_collection(since_start(begin), to_milliseconds(end - begin), kind, flags);
        });
  }

  Realm& realm_;
  Nanos began_at_ = 0;
};

void observe_collections(Realm& realm, std::optional<CollectionReporter::OnCollection> callback) {
  realm.state<CollectionReporter>().on_collection = std::move(callback).value_or({});
}

constexpr js::Member kMembers[] = {
    js::function<&engine_start>("engineStart"),
    js::function<&time_origin>("timeOrigin"),
    js::function<&loop_times>("loopTimes"),
    js::function<&observe_collections>("observeCollections"),
};

}  // namespace

extern constexpr js::Module kPerformanceBinding{"performance", kMembers};

}  // namespace spindle
