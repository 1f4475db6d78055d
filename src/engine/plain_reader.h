#pragma once

#include "engine/convert.h"

namespace spindle {

// Reads the output of V8's serializer when that is small and holds only primitives, dense arrays
// and plain objects, none of them twice. It makes objects from remembered shapes, which is several
// times quicker than V8's own reader. For anything else it returns nothing, and has no effect.
js::Value read_plain(Realm& realm, ByteView payload);

}  // namespace spindle
