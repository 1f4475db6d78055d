#include <v8-promise.h>

#include "engine/binding.h"
#include "modules/module/compile.h"
#include "modules/vm/contexts.h"

namespace spindle {
namespace {

constexpr Export kImportDynamically{"#module/dynamic_import", "importDynamically"};

using Compiled = js::Typed<"AnyFunction">;

Result<Compiled> compile_wrapper(Realm& realm, v8::Local<v8::String> text,
                                 v8::Local<v8::String> filename) {
  std::array parameters{js::name(realm, "exports"), js::name(realm, "require"),
                        js::name(realm, "module"), js::name(realm, "__filename"),
                        js::name(realm, "__dirname")};
  v8::ScriptCompiler::Source source(text, SourceOrigin{.name = filename}.for_v8(realm, false));
  v8::TryCatch catcher(realm.isolate());
  v8::Local<v8::Function> function;
  if (!v8::ScriptCompiler::CompileFunction(realm.context(), &source, parameters.size(),
                                           parameters.data())
           .ToLocal(&function)) {
    return rethrow_with_excerpt(realm, catcher);
  }
  return Compiled{function};
}

v8::MaybeLocal<v8::Promise> import_dynamically(v8::Local<v8::Context> context,
                                               v8::Local<v8::Data> options, js::Value resource_name,
                                               v8::Local<v8::String> specifier,
                                               v8::Local<v8::FixedArray> attributes) {
  Realm& realm = Realm::of(v8::Isolate::GetCurrent());
  const auto given = options.As<v8::FixedArray>();
  std::vector<js::Value> pairs;
  pairs.reserve(attributes->Length());
  for (int index = 0; index < attributes->Length(); ++index) {
    pairs.push_back(attributes->Get(index).As<v8::Value>());
  }
  js::Value referrer = given->Length() == 1 ? given->Get(0).As<v8::Value>() : resource_name;
  if (const js::Value own = referrer_of(context); referrer->IsNullOrUndefined() && !own.IsEmpty()) {
    referrer = own;
  }
  std::array<js::Value, 3> arguments{referrer, specifier, js::make_array(realm, pairs)};
  js::Value promise;
  if (realm.call(kImportDynamically, arguments).ToLocal(&promise)) return promise.As<v8::Promise>();
  v8::Local<v8::Promise::Resolver> never;
  if (realm.isolate()->HasPendingException() ||
      !v8::Promise::Resolver::New(context).ToLocal(&never))
    return {};
  return never->GetPromise();
}

void enable_dynamic_import(Realm& realm) {
  realm.isolate()->SetHostImportModuleDynamicallyCallback(import_dynamically);
}

constexpr js::Member kMembers[] = {
    js::function<&compile_wrapper>("compileWrapper"),
    js::function<&enable_dynamic_import>("enableDynamicImport"),
};

}  // namespace

extern constexpr js::Module kCommonjsBinding{"commonjs", kMembers};

}  // namespace spindle
