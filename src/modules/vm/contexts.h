#pragma once

#include <v8-microtask-queue.h>

#include "engine/convert.h"

// Contexts for `node:vm`. One lives for as long as its sandbox or any of its objects does.
namespace spindle {

struct ContextOptions {
  bool allows_eval = true;
  bool allows_wasm = true;
  bool has_own_microtasks = false;
};

// Makes a context whose global object stands for `sandbox`, or an ordinary one if that is
// undefined. Returns the sandbox, or the new global object to use as one.
js::Value create_context(Realm& realm, js::Value sandbox, const ContextOptions& options);

bool is_sandbox(Realm& realm, js::Value value);
// The realm's own context, unless `value` is a sandbox.
v8::Local<v8::Context> context_of_sandbox(Realm& realm, js::Value value);

// What `import()` goes by in code that belongs to no script. Empty for the main context.
js::Value referrer_of(v8::Local<v8::Context> context);
void set_referrer(Realm& realm, js::Value sandbox, js::Value referrer);

// Drains the context's microtasks, if it has a queue of its own.
inline void run_own_microtasks(Realm& realm, v8::Local<v8::Context> context) {
  v8::MicrotaskQueue* queue = context->GetMicrotaskQueue();
  if (queue != realm.context()->GetMicrotaskQueue()) queue->PerformCheckpoint(realm.isolate());
}

}  // namespace spindle
