#pragma once

#include "engine/convert.h"
#include "engine/message.h"

namespace spindle {

// Writes primitives, and small objects of them in shapes that it has met before, without the fixed
// costs of V8's serializer. It runs no JavaScript, so giving up (false) has no effect.
bool write_plain(Realm& realm, js::Value value, Message& into);

}  // namespace spindle
