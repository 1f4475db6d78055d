#pragma once

#include <span>

#include "engine/convert.h"
#include "engine/message.h"

// Structured clone. Objects that built-ins implement are host objects, which
// modules/internal/cloning.ts turns into plain data and back.
namespace spindle {

// `transferred` lists host objects that move, and is handed to the script's `describeHost`.
// `buffers` are detached only if the whole value can be cloned.
Result<Message> serialize(Realm& realm, js::Value value, js::Value transferred,
                          std::span<const v8::Local<v8::ArrayBuffer>> buffers);

// `transferred` is handed to the script's `reviveHost`. Empty if it threw.
js::Value deserialize(Realm& realm, const Message& message, js::Value transferred);

// Throws a DataCloneError.
std::unexpected<Error> refuse_clone(Realm& realm, js::Value message);

}  // namespace spindle
