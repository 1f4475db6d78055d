// V8's module records. A realm keeps each one for good, and a script names it by its index.
#include <v8-promise.h>

#include <deque>
#include <unordered_map>

#include "engine/binding.h"
#include "engine/source_excerpt.h"
#include "modules/module/code_cache.h"
#include "modules/vm/contexts.h"

namespace spindle {
namespace {

using ModuleHandle = v8::Local<v8::Module>;
using Callable = v8::Local<v8::Function>;

struct Record {
  v8::Global<v8::Module> module;
  v8::Global<v8::Context> context;
  // Fills in `import.meta`, or for a synthetic module sets its exports.
  v8::Global<v8::Function> hook;
  std::string name;                    // Of one that has requests.
  std::vector<uint32_t> dependencies;  // One for each request.
};

void initialize_meta(v8::Local<v8::Context> context, ModuleHandle module,
                     v8::Local<v8::Object> meta);

class Records {
 public:
  explicit Records(Realm& realm) : isolate_(realm.isolate()) {
    isolate_->SetHostInitializeImportMetaObjectCallback(initialize_meta);
  }

  static Records& current() { return Realm::of(v8::Isolate::GetCurrent()).state<Records>(); }

  uint32_t add(ModuleHandle module, v8::Local<v8::Context> context, Callable hook) {
    Record& record = records_.emplace_back();
    record.module.Reset(isolate_, module);
    record.context.Reset(isolate_, context);
    record.hook.Reset(isolate_, hook);
    by_hash_.emplace(module->GetIdentityHash(), &record);
    return static_cast<uint32_t>(records_.size() - 1);
  }

  Record& at(uint32_t index) { return records_.at(index); }
  ModuleHandle module_at(uint32_t index) { return at(index).module.Get(isolate_); }

  Record& of(ModuleHandle module) {
    auto found = by_hash_.find(module->GetIdentityHash());
    while (found->second->module != module) ++found;
    return *found->second;
  }

  v8::MaybeLocal<v8::Value> call_hook(ModuleHandle module, v8::Local<v8::Context> context,
                                      js::Value argument) {
    return of(module).hook.Get(isolate_)->Call(context, v8::Undefined(isolate_), 1, &argument);
  }

 private:
  v8::Isolate* isolate_;
  std::deque<Record> records_;
  std::unordered_multimap<int, Record*> by_hash_;
};

void initialize_meta(v8::Local<v8::Context> context, ModuleHandle module,
                     v8::Local<v8::Object> meta) {
  Records::current().call_hook(module, context, meta);
}

v8::MaybeLocal<v8::Value> evaluate_synthetic(v8::Local<v8::Context> context, ModuleHandle module) {
  const js::Value none = v8::Undefined(v8::Isolate::GetCurrent());
  v8::Local<v8::Promise::Resolver> resolver;
  if (Records::current().call_hook(module, context, none).IsEmpty() ||
      !v8::Promise::Resolver::New(context).ToLocal(&resolver) ||
      resolver->Resolve(context, none).IsNothing()) {
    return {};
  }
  return resolver->GetPromise();
}

v8::MaybeLocal<v8::Module> find_dependency(v8::Local<v8::Context> /*context*/, size_t request,
                                           ModuleHandle referrer) {
  Records& records = Records::current();
  const std::vector<uint32_t>& dependencies = records.of(referrer).dependencies;
  if (request < dependencies.size()) return records.module_at(dependencies[request]);
  Realm& realm = Realm::of(v8::Isolate::GetCurrent());
  const auto wanted = referrer->GetModuleRequests()->Get(static_cast<int>(request));
  js::throw_error(
      realm, Error::plain("ERR_VM_MODULE_LINK_FAILURE",
                          "request for '" +
                              js::to_utf8(realm, wanted.As<v8::ModuleRequest>()->GetSpecifier()) +
                              "' can not be resolved on module '" + records.of(referrer).name +
                              "' that is not linked"));
  return {};
}

ModuleHandle module_at(Realm& realm, uint32_t index) {
  return realm.state<Records>().module_at(index);
}

Result<uint32_t> compile(Realm& realm, v8::Local<v8::String> text, const SourceOrigin& origin,
                         Callable fill_meta, js::Value sandbox, const std::optional<Bytes>& cache) {
  const v8::Local<v8::Context> context = context_of_sandbox(realm, sandbox);
  const v8::Context::Scope in_context(context);
  CachedSource source(realm, text, origin, cache, /*is_module=*/true);
  v8::TryCatch catcher(realm.isolate());
  ModuleHandle module;
  if (!v8::ScriptCompiler::CompileModule(realm.isolate(), &source, source.options())
           .ToLocal(&module)) {
    return rethrow_with_excerpt(realm, catcher);
  }
  if (source.was_rejected()) {
    return fail(
        Error::plain("ERR_VM_MODULE_CACHED_DATA_REJECTED", "cachedData buffer was rejected"));
  }
  const uint32_t index = realm.state<Records>().add(module, context, fill_meta);
  realm.state<Records>().at(index).name = js::to_utf8(realm, origin.name);
  return index;
}

Result<Bytes> create_cache(Realm& realm, uint32_t index) {
  const ModuleHandle module = module_at(realm, index);
  if (!module->IsSourceTextModule() || module->GetStatus() >= v8::Module::kEvaluating) {
    return fail(
        Error::plain("ERR_VM_MODULE_CANNOT_CREATE_CACHED_DATA",
                     "Cached data cannot be created for a module which has been evaluated"));
  }
  return take_cache(v8::ScriptCompiler::CreateCodeCache(module->GetUnboundModuleScript()));
}

// `names` must all differ.
uint32_t synthesize(Realm& realm, v8::Local<v8::String> url,
                    const std::vector<v8::Local<v8::String>>& names, Callable set_exports,
                    js::Value sandbox) {
  const v8::Local<v8::Context> context = context_of_sandbox(realm, sandbox);
  const v8::Context::Scope in_context(context);
  const ModuleHandle module = v8::Module::CreateSyntheticModule(
      realm.isolate(), url, {names.data(), names.size()}, evaluate_synthetic);
  return realm.state<Records>().add(module, context, set_exports);
}

void set_export(Realm& realm, uint32_t index, v8::Local<v8::String> name, js::Value value) {
  std::ignore = module_at(realm, index)->SetSyntheticModuleExport(realm.isolate(), name, value);
}

// Each specifier, with its attributes' keys and values in turn.
using Text = v8::Local<v8::String>;
std::vector<std::pair<Text, std::vector<Text>>> requests(Realm& realm, uint32_t index) {
  constexpr int kSlotsForAttribute = 3;  // Key, value and position.
  std::vector<std::pair<Text, std::vector<Text>>> list;
  const v8::Local<v8::FixedArray> all = module_at(realm, index)->GetModuleRequests();
  for (int at = 0; at < all->Length(); ++at) {
    const auto request = all->Get(at).As<v8::ModuleRequest>();
    const v8::Local<v8::FixedArray> slots = request->GetImportAttributes();
    std::vector<Text>& pairs =
        list.emplace_back(request->GetSpecifier(), std::vector<Text>()).second;
    for (int slot = 0; slot < slots->Length(); slot += kSlotsForAttribute) {
      pairs.push_back(slots->Get(slot).As<v8::String>());
      pairs.push_back(slots->Get(slot + 1).As<v8::String>());
    }
  }
  return list;
}

void link_dependencies(Realm& realm, uint32_t index, std::vector<uint32_t> dependencies) {
  realm.state<Records>().at(index).dependencies = std::move(dependencies);
}

v8::Local<v8::Context> context_at(Realm& realm, uint32_t index) {
  return realm.state<Records>().at(index).context.Get(realm.isolate());
}

Result<void> instantiate(Realm& realm, uint32_t index) {
  v8::TryCatch catcher(realm.isolate());
  if (module_at(realm, index)
          ->InstantiateModule(context_at(realm, index), find_dependency)
          .IsNothing()) {
    return rethrow_with_excerpt(realm, catcher);
  }
  return {};
}

Result<js::Typed<"Promise<void>">> evaluate(Realm& realm, uint32_t index) {
  const ModuleHandle module = module_at(realm, index);
  if (module->GetStatus() < v8::Module::kInstantiated ||
      module->GetStatus() == v8::Module::kEvaluating) {
    return fail(Error::plain("ERR_VM_MODULE_STATUS",
                             "Module status must be one of linked, evaluated, or errored"));
  }
  const v8::Local<v8::Context> context = context_at(realm, index);
  const js::Value done = module->Evaluate(context).FromMaybe(js::Value());
  if (!done.IsEmpty()) run_own_microtasks(realm, context);
  return js::Typed<"Promise<void>">{done};
}

int status(Realm& realm, uint32_t index) { return module_at(realm, index)->GetStatus(); }

js::Value failure(Realm& realm, uint32_t index) {
  const ModuleHandle module = module_at(realm, index);
  if (module->GetStatus() != v8::Module::kErrored) return v8::Undefined(realm.isolate());
  return module->GetException();
}

bool is_instantiated(ModuleHandle module) {
  return module->GetStatus() >= v8::Module::kInstantiated;
}

Result<js::Typed<"Record<string, unknown>">> namespace_of(Realm& realm, uint32_t index) {
  const ModuleHandle module = module_at(realm, index);
  if (!is_instantiated(module)) {
    return fail(
        Error::plain("ERR_VM_MODULE_STATUS", "Module status must not be unlinked or linking"));
  }
  return js::Typed<"Record<string, unknown>">{module->GetModuleNamespace()};
}

bool awaits(Realm& realm, uint32_t index, bool with_dependencies) {
  const ModuleHandle module = module_at(realm, index);
  return with_dependencies && is_instantiated(module) ? module->IsGraphAsync()
                                                      : module->HasTopLevelAwait();
}

std::vector<std::string> stalled_awaits(Realm& realm, uint32_t index) {
  std::vector<std::string> excerpts;
  const auto stalled = module_at(realm, index)->GetStalledTopLevelAwaitMessages(realm.isolate());
  for (const v8::Local<v8::Message> message : stalled.second) {
    excerpts.push_back(source_excerpt(realm, message));
  }
  return excerpts;
}

constexpr js::Member kMembers[] = {
    js::function<&compile>("compile"),
    js::function<&create_cache>("createCache"),
    js::function<&synthesize>("synthesize"),
    js::function<&set_export>("setExport"),
    js::function<&requests>("requests"),
    js::function<&link_dependencies>("link"),
    js::function<&instantiate>("instantiate"),
    js::function<&evaluate>("evaluate"),
    js::function<&status>("status"),
    js::function<&failure>("failure"),
    js::function<&namespace_of>("namespaceOf"),
    js::function<&awaits>("awaits"),
    js::function<&stalled_awaits>("stalledAwaits"),
    js::constant("INSTANTIATED", v8::Module::kInstantiated),
    js::constant("EVALUATING", v8::Module::kEvaluating),
    js::constant("ERRORED", v8::Module::kErrored),
};

}  // namespace

extern constexpr js::Module kEsmBinding{"esm", kMembers};

}  // namespace spindle
