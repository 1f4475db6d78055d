#pragma once

#include <v8-message.h>
#include <v8-script.h>

#include "engine/convert.h"

// What compiling a script, a function and a module have in common.
namespace spindle {

// Where source text comes from. `import()` inside it is resolved from `name`, unless `referrer` is
// a symbol, which is then handed to the loader instead.
struct SourceOrigin {
  v8::ScriptOrigin for_v8(Realm& realm, bool is_module) const;

  v8::Local<v8::String> name;
  std::optional<int> line_offset;
  std::optional<int> column_offset;
  std::optional<js::Typed<"symbol">> referrer;
};

template <>
inline constexpr auto js::kFields<SourceOrigin> = std::tuple{
    js::field("name", &SourceOrigin::name), js::field("lineOffset", &SourceOrigin::line_offset),
    js::field("columnOffset", &SourceOrigin::column_offset),
    js::field("referrer", &SourceOrigin::referrer)};

// Throws on what was caught, with the line at fault written above its stack: a syntax error's own
// stack shows only the loader.
std::unexpected<Error> rethrow_with_excerpt(Realm& realm, v8::TryCatch& catcher);

}  // namespace spindle
