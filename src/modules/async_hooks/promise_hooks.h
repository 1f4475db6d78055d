#pragma once

#include "engine/realm.h"

namespace spindle {

// Gives a new context the realm's promise hooks, now and whenever they change.
void share_promise_hooks(Realm& realm, v8::Local<v8::Context> context);

}  // namespace spindle
