#pragma once

#include "engine/convert.h"
#include "protocols/http2/fields.h"

namespace spindle::http2 {

// A block of headers as arrays, from which `headersFrom` of headers.ts makes an object. (One made
// here would have a hidden class of its own, and every read of it would be slow.)
struct HeaderLists {
  // Names and values in turn.
  js::Value raw;
  // Undefined if `raw` can be used as it is. Otherwise a pair: a list like `raw` with each name
  // once, and the names that must not be indexed.
  js::Value merged;
};

// Either result is empty if the realm is being terminated.
HeaderLists make_header_lists(Realm& realm, const FieldList& fields);

}  // namespace spindle::http2
