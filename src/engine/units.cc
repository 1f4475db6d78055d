#include "engine/units.h"

#include <v8-container.h>
#include <v8-function.h>
#include <v8-script.h>

#include "engine/binding_table.h"
#include "engine/convert.h"
#include "engine/engine.h"

namespace spindle {
namespace {

constexpr std::string_view kBindingPrefix = "#binding/";

// The registry maps an id to its exports, or to null while the unit runs. It lives in the context,
// and so in the snapshot, together with the `require` function under the key `true`.
constexpr int kRegistrySlot = 1;

v8::Local<v8::Map> registry_of(Realm& realm) {
  return realm.context()->GetEmbedderData(kRegistrySlot).As<v8::Map>();
}

// Lets V8 read a unit's ASCII source straight from the image.
class ImageText final : public v8::String::ExternalOneByteStringResource {
 public:
  explicit ImageText(std::string_view text) : text_(text) {}
  const char* data() const override { return text_.data(); }
  size_t length() const override { return text_.size(); }

 private:
  std::string_view text_;
};

v8::MaybeLocal<v8::Value> instantiate(Realm& realm, std::string_view id) {
  const v8::Context::Scope own_context(realm.context());  // The caller may be in one of vm's.
  const Engine& engine = Engine::get();
  if (id.starts_with(kBindingPrefix)) {
    for (const js::Module* module : engine.bindings()) {
      if (module->name == id.substr(kBindingPrefix.size())) return js::instantiate(realm, *module);
    }
  }
  const std::optional<Image::Unit> unit = engine.image().find(id);
  if (!unit) {
    js::throw_error(realm, Error::plain("ERR_NOT_IMPLEMENTED",
                                        "spindle does not provide " + std::string(id.substr(1))));
    return {};
  }
  v8::Local<v8::Function> body;
  v8::Local<v8::Value> require;
  if (!compile_unit(realm, *unit).ToLocal(&body) ||
      !registry_of(realm)->Get(realm.context(), v8::True(realm.isolate())).ToLocal(&require)) {
    return {};
  }
  return body->Call(realm.context(), v8::Undefined(realm.isolate()), 1, &require);
}

}  // namespace

void install_unit_registry(Realm& realm) {
  const v8::Local<v8::Context> context = realm.context();
  const v8::Local<v8::Map> registry = v8::Map::New(realm.isolate());
  const auto add = [&](v8::Local<v8::Value> key, v8::Local<v8::Value> value) {
    registry->Set(context, key, value).ToLocalChecked();
  };
  add(v8::True(realm.isolate()),
      v8::Function::New(context, require_unit_callback).ToLocalChecked());
  add(js::name(realm, "#binding/extras"), context->GetExtrasBindingObject());
  context->SetEmbedderData(kRegistrySlot, registry);
}

v8::MaybeLocal<v8::Value> require_unit(Realm& realm, v8::Local<v8::String> id) {
  const v8::Local<v8::Context> context = realm.context();
  const v8::Local<v8::Map> registry = registry_of(realm);
  v8::Local<v8::Value> exports;
  if (!registry->Get(context, id).ToLocal(&exports)) return {};
  if (exports->IsObject()) return exports;

  const std::string name = js::to_utf8(realm, id);
  if (exports->IsNull()) {
    js::throw_error(realm, Error::plain("ERR_INTERNAL_ASSERTION", name + " requires itself"));
    return {};
  }
  if (registry->Set(context, id, v8::Null(realm.isolate())).IsEmpty()) return {};
  v8::TryCatch catcher(realm.isolate());
  if (!instantiate(realm, name).ToLocal(&exports)) {
    if (catcher.HasTerminated()) return {};
    // It may have failed only because the stack was full, so a later call tries again.
    const v8::Local<v8::Value> error = catcher.Exception();
    std::ignore = registry->Delete(context, id);
    realm.isolate()->ThrowException(error);
    catcher.ReThrow();
    return {};
  }
  if (registry->Set(context, id, exports).IsEmpty()) return {};
  return exports;
}

void require_unit_callback(const v8::FunctionCallbackInfo<v8::Value>& info) {
  v8::Local<v8::Value> exports;
  if (info[0]->IsString() &&
      require_unit(Realm::of(info.GetIsolate()), info[0].As<v8::String>()).ToLocal(&exports)) {
    info.GetReturnValue().Set(exports);
  }
}

v8::MaybeLocal<v8::Function> compile_unit(Realm& realm, const Image::Unit& unit) {
  using Compiler = v8::ScriptCompiler;
  v8::Local<v8::String> text;
  if (!v8::String::NewExternalOneByte(realm.isolate(), new ImageText(unit.source)).ToLocal(&text)) {
    return {};
  }
  // Packages read stack traces to learn which module called them, as in "node:https:".
  constexpr std::string_view kFace = "/index";
  std::string_view file = unit.id.substr(1);
  if (file.ends_with(kFace)) file.remove_suffix(kFace.size());
  const v8::ScriptOrigin origin(js::name(realm, "node:" + std::string(file)));
  auto* cache = unit.cache.empty() ? nullptr
                                   : new Compiler::CachedData(as_bytes(unit.cache).data(),
                                                              static_cast<int>(unit.cache.size()));
  Compiler::Source source(text, origin, cache);
  v8::Local<v8::String> parameter = js::name(realm, "require");
  return Compiler::CompileFunction(
      realm.isolate()->GetCurrentContext(), &source, 1, &parameter, 0, nullptr,
      cache != nullptr ? Compiler::kConsumeCodeCache : Compiler::kEagerCompile);
}

}  // namespace spindle
