#include <cppgc/visitor.h>
#include <v8-cppgc.h>
#include <v8-promise.h>
#include <v8-statistics.h>
#include <v8-traced-handle.h>

#include "engine/binding.h"
#include "engine/engine.h"
#include "engine/units.h"
#include "modules/module/code_cache.h"
#include "modules/vm/contexts.h"
#include "modules/vm/run_limit.h"

namespace spindle {
namespace {

using Compiler = v8::ScriptCompiler;
using Text = v8::Local<v8::String>;
using Url = js::Typed<"string | undefined">;

class Script final : public js::Wrapped {
 public:
  Script(Realm& realm, v8::Local<v8::UnboundScript> script) : script_(realm.isolate(), script) {}

  // The script, whether the cache was rejected, and the URLs that its comments give.
  static Result<std::tuple<Script*, bool, Url, Url>> compile(Realm& realm, Text text,
                                                             const SourceOrigin& origin,
                                                             const std::optional<Bytes>& cache,
                                                             js::Value sandbox) {
    const v8::Context::Scope in_context(context_of_sandbox(realm, sandbox));
    CachedSource source(realm, text, origin, cache);
    v8::TryCatch catcher(realm.isolate());
    v8::Local<v8::UnboundScript> script;
    if (!Compiler::CompileUnboundScript(realm.isolate(), &source, source.options())
             .ToLocal(&script)) {
      return rethrow_with_excerpt(realm, catcher);
    }
    return std::tuple(js::make<Script>(realm, realm, script), source.was_rejected(),
                      Url{script->GetSourceMappingURL()}, Url{script->GetSourceURL()});
  }

  Result<js::Value> run(Realm& realm, js::Value sandbox, const std::optional<RunLimit>& limit,
                        bool shows_excerpt) const {
    const v8::Local<v8::Context> context = context_of_sandbox(realm, sandbox);
    return run_within(realm, limit, shows_excerpt, [&] {
      const v8::Context::Scope in_context(context);
      const auto result = script_.Get(realm.isolate())->BindToCurrentContext()->Run(context);
      if (!result.IsEmpty()) run_own_microtasks(realm, context);
      return result;
    });
  }

  Result<Bytes> create_cache(Realm& realm) const {
    return take_cache(Compiler::CreateCodeCache(script_.Get(realm.isolate())));
  }

  void Trace(cppgc::Visitor* visitor) const override {
    Wrapped::Trace(visitor);
    visitor->Trace(script_);
  }

 private:
  v8::TracedReference<v8::UnboundScript> script_;
};

Result<std::pair<js::Typed<"AnyFunction">, bool>> compile_function(
    Realm& realm, Text text, const SourceOrigin& origin, const std::optional<Bytes>& cache,
    js::Value sandbox, std::vector<Text> parameters,
    std::vector<v8::Local<v8::Object>> extensions) {
  const v8::Local<v8::Context> context = context_of_sandbox(realm, sandbox);
  const v8::Context::Scope in_context(context);
  CachedSource source(realm, text, origin, cache);
  v8::TryCatch catcher(realm.isolate());
  v8::Local<v8::Function> function;
  if (Compiler::CompileFunction(context, &source, parameters.size(), parameters.data(),
                                extensions.size(), extensions.data(), source.options())
          .ToLocal(&function)) {
    return std::pair(js::Typed<"AnyFunction">{function}, source.was_rejected());
  }
  if (catcher.HasCaught()) return rethrow_with_excerpt(realm, catcher);
  return fail(Error::syntax("", "A parameter's name is not an identifier"));
}

Result<Bytes> function_cache(v8::Local<v8::Function> function) {
  return take_cache(Compiler::CreateCodeCacheForFunction(function));
}

js::Typed<"object"> make_context(Realm& realm, js::Value sandbox, bool allows_eval,
                                 bool allows_wasm, bool has_own_microtasks) {
  return {create_context(realm, sandbox, {allows_eval, allows_wasm, has_own_microtasks})};
}

Result<js::Value> call_within(Realm& realm, const std::optional<RunLimit>& limit,
                              v8::Local<v8::Function> function) {
  return run_within(realm, limit, false,
                    [&] { return function->Call(realm.context(), function, 0, nullptr); });
}

// Runs a built-in unit anew, so that what it defines belongs to the sandbox's context. What it
// imports, through `require`, does not.
v8::MaybeLocal<v8::Value> run_unit_in(Realm& realm, js::Value sandbox, std::string_view id,
                                      js::Value require) {
  const v8::Local<v8::Context> context = context_of_sandbox(realm, sandbox);
  const v8::Context::Scope in_context(context);
  const std::optional<Image::Unit> unit = Engine::get().image().find(id);
  v8::Local<v8::Function> body;
  if (!unit || !compile_unit(realm, *unit).ToLocal(&body)) return {};
  return body->Call(context, v8::Undefined(realm.isolate()), 1, &require);
}

v8::MaybeLocal<v8::Promise> measure_memory(Realm& realm, bool is_detailed, bool is_eager) {
  v8::Local<v8::Promise::Resolver> resolver;
  if (!v8::Promise::Resolver::New(realm.context()).ToLocal(&resolver)) return {};
  const auto mode =
      is_detailed ? v8::MeasureMemoryMode::kDetailed : v8::MeasureMemoryMode::kSummary;
  realm.isolate()->MeasureMemory(
      v8::MeasureMemoryDelegate::Default(realm.isolate(), realm.context(), resolver, mode),
      is_eager ? v8::MeasureMemoryExecution::kEager : v8::MeasureMemoryExecution::kDefault);
  return resolver->GetPromise();
}

constexpr js::Member kMembers[] = {
    js::function<&measure_memory>("measureMemory"),
    js::function<&make_context>("createContext"),
    js::function<&set_referrer>("setReferrer"),
    js::function<&is_sandbox>("isContext"),
    js::function<&compile_function>("compileFunction"),
    js::function<&function_cache>("functionCache"),
    js::function<&run_unit_in>("runUnitIn"),
    js::function<&call_within>("callWithin"),
    js::function<&Script::compile>("compileScript"),
    js::type<Script>("NativeScript"),
    js::method<&Script::run>("run"),
    js::method<&Script::create_cache>("createCache"),
};

}  // namespace

extern constexpr js::Module kVmBinding{"vm", kMembers};

}  // namespace spindle
