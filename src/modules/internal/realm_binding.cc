#include <v8-message.h>

#include "engine/binding.h"

namespace spindle {
namespace {

void run_microtasks(Realm& realm) { realm.isolate()->PerformMicrotaskCheckpoint(); }

void enqueue_microtask(Realm& realm, v8::Local<v8::Function> task) {
  realm.isolate()->EnqueueMicrotask(task);
}

void report_uncaught(Realm& realm, js::Value error, bool from_promise) {
  realm.report_uncaught(error, v8::Exception::CreateMessage(realm.isolate(), error), from_promise);
}

// A termination is noticed only when JavaScript next checks its stack, so make it check.
js::Value exit_realm(Realm& realm, int code, v8::Local<v8::Function> no_op) {
  realm.exit(code);
  return no_op->Call(realm.context(), no_op, 0, nullptr).FromMaybe(js::Value());
}

// As V8 names a value in its own messages, which runs none of the value's code.
v8::MaybeLocal<v8::String> describe(Realm& realm, js::Value value) {
  return value->ToDetailString(realm.context());
}

bool is_main(Realm& realm) { return realm.is_main(); }

constexpr js::Member kMembers[] = {
    js::function<&run_microtasks>("runMicrotasks"),
    js::function<&enqueue_microtask>("enqueueMicrotask"),
    js::function<&report_uncaught>("reportUncaught"),
    js::function<&exit_realm>("exit"),
    js::function<&describe>("describe"),
    js::function<&is_main>("isMain"),
};

}  // namespace

extern constexpr js::Module kRealmBinding{"realm", kMembers};

}  // namespace spindle
