#pragma once

#include <cppgc/allocation.h>
#include <v8-object.h>

#include "engine/convert.h"

namespace spindle::js {

// Native state behind a JavaScript object, freed by the collector. Derive from it directly, make
// one with `js::make`, and return its pointer from a binding, once. Its destructor may only free
// memory: what is open belongs to `Realm::resources`, and the wrapper holds a `Lease` on it.
class Wrapped : public v8::Object::Wrappable {
 public:
  const TypeInfo* wrapped_type = nullptr;  // Set by `make`.
};

cppgc::AllocationHandle& allocation_handle(Realm& realm);
Value wrap(Realm& realm, Wrapped& native);
// Null unless `value` wraps exactly that type.
Wrapped* unwrap(Realm& realm, Value value, const TypeInfo& type);

// For a method's receiver, which V8 has checked against the type's signature.
inline Wrapped& unwrap_receiver(v8::Isolate* isolate, v8::Local<v8::Object> receiver) {
  return *v8::Object::Unwrap<v8::CppHeapPointerTag::kDefaultTag, Wrapped>(isolate, receiver);
}

template <std::derived_from<Wrapped> T>
struct Convert<T*> {
  static constexpr TypeInfo kType{.shape = TypeInfo::Shape::kWrapped};
  static bool read(Realm& realm, Value value, T*& out) {
    out = static_cast<T*>(unwrap(realm, value, kType));
    return out != nullptr;
  }
  static Value write(Realm& realm, T* native) { return wrap(realm, *native); }
};

template <std::derived_from<Wrapped> T, class... Arguments>
T* make(Realm& realm, Arguments&&... arguments) {
  T* native = cppgc::MakeGarbageCollected<T>(allocation_handle(realm),
                                             std::forward<Arguments>(arguments)...);
  native->wrapped_type = &Convert<T*>::kType;
  return native;
}

}  // namespace spindle::js
