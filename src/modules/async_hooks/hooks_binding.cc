#include "engine/binding.h"
#include "modules/async_hooks/promise_hooks.h"

namespace spindle {
namespace {

using Hook = std::optional<v8::Local<v8::Function>>;

// V8 keeps promise hooks for each context.
struct PromiseHooks {
  void apply(v8::Isolate* isolate, v8::Local<v8::Context> context) const {
    context->SetPromiseHooks(functions[0].Get(isolate), functions[1].Get(isolate),
                             functions[2].Get(isolate), functions[3].Get(isolate));
  }

  std::array<v8::Global<v8::Function>, 4> functions;
  std::vector<v8::Global<v8::Context>> other_contexts;  // Weak.
};

void set_promise_hooks(Realm& realm, Hook init, Hook before, Hook after, Hook settled) {
  auto& hooks = realm.state<PromiseHooks>();
  for (size_t index = 0; const Hook& hook : {init, before, after, settled})
    hooks.functions[index++].Reset(realm.isolate(), hook.value_or({}));
  hooks.apply(realm.isolate(), realm.context());
  for (const auto& context : hooks.other_contexts) {
    if (!context.IsEmpty()) hooks.apply(realm.isolate(), context.Get(realm.isolate()));
  }
}

void wrap_callbacks(Realm& realm, Hook wrap) {
  js::StoredFunction::wrap_all(realm, wrap.value_or({}));
}

constexpr js::Member kMembers[] = {
    js::function<&set_promise_hooks>("setPromiseHooks"),
    js::function<&wrap_callbacks>("wrapCallbacks"),
};

}  // namespace

void share_promise_hooks(Realm& realm, v8::Local<v8::Context> context) {
  auto& hooks = realm.state<PromiseHooks>();
  if (hooks.other_contexts.size() == hooks.other_contexts.capacity()) {
    std::erase_if(hooks.other_contexts, [](const auto& other) { return other.IsEmpty(); });
    hooks.other_contexts.reserve(2 * hooks.other_contexts.size());
  }
  hooks.other_contexts.emplace_back(realm.isolate(), context).SetWeak();
  if (!std::ranges::all_of(hooks.functions, [](const auto& hook) { return hook.IsEmpty(); }))
    hooks.apply(realm.isolate(), context);
}

extern constexpr js::Module kHooksBinding{"hooks", kMembers};

}  // namespace spindle
