#pragma once

#include <v8-function-callback.h>
#include <v8-template.h>

#include <string>

#include "engine/convert.h"

namespace spindle::js {

template <class T>
using Info = const v8::PropertyCallbackInfo<T>&;

template <auto Named>
struct ByIndex;

template <class... Rest, v8::Intercepted (*Named)(v8::Local<v8::Name>, Rest...)>
struct ByIndex<Named> {
  static v8::Intercepted call(uint32_t index, Rest... rest) {
    return Named(name(Realm::of(v8::Isolate::GetCurrent()), std::to_string(index)), rest...);
  }
};

// Makes a named-property interceptor serve a property whose name is an index.
template <auto Named>
constexpr auto by_index = &ByIndex<Named>::call;

}  // namespace spindle::js
