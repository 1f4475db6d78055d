#include "engine/binding.h"

namespace spindle {
namespace {

using Hook = std::optional<v8::Local<v8::Function>>;

void set_promise_hooks(Realm& realm, Hook init, Hook before, Hook after, Hook settled) {
  realm.context()->SetPromiseHooks(init.value_or({}), before.value_or({}), after.value_or({}),
                                   settled.value_or({}));
}

void wrap_callbacks(Realm& realm, Hook wrap) {
  js::StoredFunction::wrap_all(realm, wrap.value_or({}));
}

constexpr js::Member kMembers[] = {
    js::function<&set_promise_hooks>("setPromiseHooks"),
    js::function<&wrap_callbacks>("wrapCallbacks"),
};

}  // namespace

extern constexpr js::Module kHooksBinding{"hooks", kMembers};

}  // namespace spindle
