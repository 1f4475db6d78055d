#pragma once

#include "engine/convert.h"
#include "protocols/http2/fields.h"

namespace spindle::http2 {

struct HeaderObjects {
  js::Value merged;  // By name, with no prototype.
  js::Value raw;     // Names and values in turn.
};

// `sensitive_key` is the symbol under which `merged` lists the names that must not be indexed.
// Either result is empty if the realm is being terminated.
HeaderObjects make_header_objects(Realm& realm, const FieldList& fields,
                                  v8::Local<v8::Name> sensitive_key);

}  // namespace spindle::http2
