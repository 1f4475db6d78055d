#include "engine/binding.h"
#include "io/file_watch.h"
#include "modules/fs/conversions.h"

namespace spindle {
namespace {

class WatchHandle final : public js::Wrapped {
 public:
  explicit WatchHandle(Lease<FileWatch> lease) : lease_(lease) {}

  static Result<WatchHandle*> start(Realm& realm, std::string path, bool recursive,
                                    js::Callback<bool, files::Name> on_change,
                                    js::Callback<Error> on_error) {
    Resources& resources = realm.resources();
    const Lease<FileWatch> lease = resources.adopt(std::make_unique<FileWatch>(
        realm.state<RealmInotify>().shared, std::move(path), recursive,
        [on_change = std::move(on_change)](bool renamed, const std::string& name) {
          on_change(renamed, {name});
        },
        std::move(on_error)));
    if (Result<void> started = resources.find(lease)->start(); !started) {
      resources.close(lease);
      return fail(started.error());
    }
    return js::make<WatchHandle>(realm, lease);
  }

  void hold_loop(Realm& realm, bool held) {
    if (FileWatch* watch = realm.resources().find(lease_)) watch->hold_loop(held);
  }

  void close(Realm& realm) { realm.resources().close(lease_); }

 private:
  struct RealmInotify {
    explicit RealmInotify(Realm& realm) : shared(realm.loop()) {}
    Inotify shared;
  };

  Lease<FileWatch> lease_;
};

constexpr js::Member kMembers[] = {
    js::blocking<&WatchHandle::start>("start"),
    js::type<WatchHandle>("WatchHandle"),
    js::method<&WatchHandle::hold_loop>("holdLoop"),
    js::method<&WatchHandle::close>("close"),
};

}  // namespace

extern constexpr js::Module kFsWatchBinding{"fs_watch", kMembers};

}  // namespace spindle
