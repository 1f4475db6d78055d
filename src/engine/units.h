#pragma once

#include <v8-function-callback.h>
#include <v8-function.h>
#include <v8-local-handle.h>

#include <string_view>

#include "engine/image.h"

// A unit is one built-in TypeScript file, compiled to a function that takes `require` and returns
// the file's exports. A binding table counts as a unit too, with the id "#binding/NAME".
namespace spindle {

class Realm;

// Prepares a new context, as opposed to one from the snapshot, to load units.
void install_unit_registry(Realm& realm);

// A unit's exports. It runs on first use, once for each realm.
v8::MaybeLocal<v8::Value> require_unit(Realm& realm, v8::Local<v8::String> id);
void require_unit_callback(const v8::FunctionCallbackInfo<v8::Value>& info);

// Uses the unit's code cache, or compiles all of it at once if it has none.
v8::MaybeLocal<v8::Function> compile_unit(Realm& realm, const Image::Unit& unit);

}  // namespace spindle
