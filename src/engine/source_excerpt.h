#pragma once

#include <v8-exception.h>
#include <v8-local-handle.h>

#include <string>

namespace spindle {

class Realm;

// "file:line", the line of source and a row of carets, each ending in a line break: what Node
// prints above an error. Empty if the place is unknown.
std::string source_excerpt(Realm& realm, v8::Local<v8::Message> message);

// The excerpt and the stack of what was caught.
std::string describe_caught(Realm& realm, const v8::TryCatch& catcher);

}  // namespace spindle
