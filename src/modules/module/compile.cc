#include "modules/module/compile.h"

#include "engine/source_excerpt.h"

namespace spindle {

v8::ScriptOrigin SourceOrigin::for_v8(Realm& realm, bool is_module) const {
  v8::Local<v8::PrimitiveArray> options;
  if (referrer && referrer->value->IsSymbol()) {
    options = v8::PrimitiveArray::New(realm.isolate(), 1);
    options->Set(realm.isolate(), 0, referrer->value.As<v8::Symbol>());
  }
  return {name,
          line_offset.value_or(0),
          column_offset.value_or(0),
          true,
          -1,
          {},
          false,
          false,
          is_module,
          options};
}

std::unexpected<Error> rethrow_with_excerpt(Realm& realm, v8::TryCatch& catcher) {
  if (catcher.HasTerminated() || !catcher.HasCaught()) return fail(Error::thrown());
  if (catcher.Exception()->IsNativeError()) {
    const v8::Local<v8::Context> context = realm.context();
    const auto error = catcher.Exception().As<v8::Object>();
    const std::string excerpt = source_excerpt(realm, catcher.Message());
    const auto mark = v8::Private::ForApi(realm.isolate(), js::name(realm, "has excerpt"));
    const v8::TryCatch ignored(realm.isolate());
    const js::Value stack = js::property_of(realm, error, "stack");
    if (!excerpt.empty() && !stack.IsEmpty() && stack->IsString() &&
        !error->HasPrivate(context, mark).FromMaybe(true)) {
      const js::Value text =
          js::to_js(realm, excerpt + "\n" + js::to_utf8(realm, stack.As<v8::String>()));
      if (!text.IsEmpty()) std::ignore = error->Set(context, js::name(realm, "stack"), text);
      std::ignore = error->SetPrivate(context, mark, error);
    }
  }
  catcher.ReThrow();
  return fail(Error::thrown());
}

}  // namespace spindle
