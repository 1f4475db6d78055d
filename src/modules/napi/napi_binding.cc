// Loading an addon.
#include <dlfcn.h>

#include <map>
#include <mutex>

#include "engine/binding.h"
#include "modules/napi/host.h"
#include "modules/napi/imports.h"

namespace spindle {
namespace {

using napi::Env;

constexpr int32_t kDefaultVersion = 8;

// An older addon announces itself from a constructor, which runs only when it is first opened.
thread_local napi_addon_register_func announced = nullptr;

struct Addon {
  napi_addon_register_func initialize = nullptr;
  int32_t version = kDefaultVersion;
};

std::unexpected<Error> refuse(const std::string& message) {
  return fail(Error::plain("ERR_DLOPEN_FAILED", message));
}

// A library is never closed: its threads and its finalizers can outlast any realm.
Result<Addon> open_addon(const std::string& path, int flags) {
  static std::mutex mutex;
  static auto& announcements = *new std::map<void*, napi_addon_register_func>;
  const std::scoped_lock guard(mutex);
  announced = nullptr;
  void* library = dlopen(path.c_str(), flags);
  if (library == nullptr) return refuse(dlerror());
  Addon addon{announcements.try_emplace(library, announced).first->second};
  if (addon.initialize == nullptr) {
    addon.initialize =
        reinterpret_cast<napi_addon_register_func>(dlsym(library, "napi_register_module_v1"));
  }
  if (addon.initialize == nullptr) return refuse("Module did not self-register: '" + path + "'.");
  if (void* get_version = dlsym(library, "node_api_module_get_api_version_v1")) {
    addon.version = reinterpret_cast<node_api_addon_get_api_version_func>(get_version)();
  }
  if (addon.version > napi::kVersion && addon.version != NAPI_VERSION_EXPERIMENTAL) {
    return refuse(path + " requires Node-API version " + std::to_string(addon.version) +
                  ", but this version of spindle supports only " + std::to_string(napi::kVersion));
  }
  return addon;
}

// Returns what the module is to export.
Result<js::Value> load(Realm& realm, const std::string& path, std::string url, int flags,
                       v8::Local<v8::Object> exports) {
  const Result<Addon> addon =
      napi::check_imports(path).and_then([&] { return open_addon(path, flags); });
  if (!addon) return fail(addon.error());
  Env& env = realm.state<napi::Host>().add_env(addon->version, std::move(url));
  napi_value returned = addon->initialize(&env, napi::handle(exports));
  if (const js::Value error = env.take_exception(); !error.IsEmpty()) {
    if (env.can_run_scripts()) realm.isolate()->ThrowException(error);
    return fail(Error::thrown());
  }
  return returned != nullptr ? napi::local(returned) : js::Value(exports);
}

void end_addons(Realm& realm) {
  if (realm.is_main()) realm.state<napi::Host>().end();  // A worker's end with its realm.
}

constexpr js::Member kMembers[] = {
    js::function<&load>("load"),
    js::function<&end_addons>("endAddons"),
};

}  // namespace

extern constexpr js::Module kNapiBinding{"napi", kMembers};

}  // namespace spindle

void napi_module_register(napi_module* mod) { spindle::announced = mod->nm_register_func; }
