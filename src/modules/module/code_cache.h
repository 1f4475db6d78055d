#pragma once

#include <v8-script.h>

#include "modules/module/compile.h"

namespace spindle {

// Source text with an optional code cache.
struct CachedSource : v8::ScriptCompiler::Source {
  CachedSource(Realm& realm, v8::Local<v8::String> text, const SourceOrigin& origin,
               const std::optional<Bytes>& cache, bool is_module = false)
      : Source(text, origin.for_v8(realm, is_module),
               cache ? new v8::ScriptCompiler::CachedData(cache->data(),
                                                          static_cast<int>(cache->size()))
                     : nullptr) {}

  v8::ScriptCompiler::CompileOptions options() const {
    return GetCachedData() != nullptr ? v8::ScriptCompiler::kConsumeCodeCache
                                      : v8::ScriptCompiler::kNoCompileOptions;
  }
  bool was_rejected() const { return GetCachedData() != nullptr && GetCachedData()->rejected; }
};

inline Result<Bytes> take_cache(v8::ScriptCompiler::CachedData* made) {
  const std::unique_ptr<v8::ScriptCompiler::CachedData> cache(made);
  return Bytes::copy_of(cache ? ByteView(cache->data, cache->length) : ByteView());
}

}  // namespace spindle
