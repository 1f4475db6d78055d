#pragma once

#include "engine/image.h"

// cmake/image.s defines these.
extern "C" const char spindle_image_begin[];
extern "C" const char spindle_image_end[];

namespace spindle {

inline Image embedded_image() { return Image({spindle_image_begin, spindle_image_end}); }

}  // namespace spindle
