#pragma once

#include "engine/convert.h"

namespace spindle {

// `process.env`: an object whose properties are the realm's environment variables.
js::Typed<"Record<string, string | undefined>"> make_env_object(Realm& realm);

}  // namespace spindle
