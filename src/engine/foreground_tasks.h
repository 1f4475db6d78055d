#pragma once

#include <v8-platform.h>

#include <memory>

namespace spindle {

class Realm;

// Runs V8's tasks for one isolate on that realm's loop. They do not keep it alive.
std::shared_ptr<v8::TaskRunner> make_foreground_runner(Realm& realm);

}  // namespace spindle
