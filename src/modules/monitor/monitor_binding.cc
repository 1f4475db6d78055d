#include "engine/binding.h"
#include "monitor/agent.h"
#include "monitor/recorder.h"
#include "monitor/settings.h"

namespace spindle {
namespace {

void count_server(Realm& realm, int change) { monitor::Agent::of(realm).count_server(change); }

void note_json(Realm& realm) { monitor::Recorder::of(realm).note_caller(monitor::kLargeJson); }

js::Value call_with(Realm& realm, v8::Local<v8::Function> function, js::Value argument) {
  note_json(realm);
  return function->Call(realm.context(), v8::Undefined(realm.isolate()), 1, &argument)
      .FromMaybe(js::Value());
}

constexpr js::Member kMembers[] = {
    js::function<&count_server>("countServer"),
    js::blocking<&call_with>("callAsBlocking"),
    js::blocking<&note_json>("endBlocking"),
};

}  // namespace

extern constexpr js::Module kMonitorBinding{"monitor", kMembers};

}  // namespace spindle
