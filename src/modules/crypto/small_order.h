#pragma once

#include "base/bytes.h"
#include "modules/crypto/key.h"

namespace spindle {

// Whether `key` is an EdDSA key, and it or the signature's R is a point of small order. OpenSSL
// accepts those, though with such a key anyone can make a signature that fits many messages.
bool has_small_order_point(const Key& key, ByteView signature);

}  // namespace spindle
