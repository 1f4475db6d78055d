#include "engine/binding.h"

namespace spindle {
namespace {

using v8::Value;

template <bool (Value::*... Tests)() const>
bool passes_any(js::Value value) {
  return (((*value)->*Tests)() || ...);
}

template <bool (Value::*... Tests)() const>
constexpr js::Member test(const char* name) {
  return js::function<&passes_any<Tests...>>(name);
}

constexpr js::Member kMembers[] = {
    test<&Value::IsArgumentsObject>("isArgumentsObject"),
    test<&Value::IsArrayBuffer>("isArrayBuffer"),
    test<&Value::IsAsyncFunction>("isAsyncFunction"),
    test<&Value::IsBigIntObject>("isBigIntObject"),
    test<&Value::IsBooleanObject>("isBooleanObject"),
    test<&Value::IsDate>("isDate"),
    test<&Value::IsExternal>("isExternal"),
    test<&Value::IsGeneratorFunction>("isGeneratorFunction"),
    test<&Value::IsGeneratorObject>("isGeneratorObject"),
    test<&Value::IsMap>("isMap"),
    test<&Value::IsMapIterator>("isMapIterator"),
    test<&Value::IsModuleNamespaceObject>("isModuleNamespaceObject"),
    test<&Value::IsNativeError>("isNativeError"),
    test<&Value::IsNumberObject>("isNumberObject"),
    test<&Value::IsPromise>("isPromise"),
    test<&Value::IsProxy>("isProxy"),
    test<&Value::IsRegExp>("isRegExp"),
    test<&Value::IsSet>("isSet"),
    test<&Value::IsSetIterator>("isSetIterator"),
    test<&Value::IsSharedArrayBuffer>("isSharedArrayBuffer"),
    test<&Value::IsStringObject>("isStringObject"),
    test<&Value::IsSymbolObject>("isSymbolObject"),
    test<&Value::IsWeakMap>("isWeakMap"),
    test<&Value::IsWeakSet>("isWeakSet"),
    test<&Value::IsArrayBuffer, &Value::IsSharedArrayBuffer>("isAnyArrayBuffer"),
    test<&Value::IsNumberObject, &Value::IsStringObject, &Value::IsBooleanObject,
         &Value::IsBigIntObject, &Value::IsSymbolObject>("isBoxedPrimitive"),
};

}  // namespace

extern constexpr js::Module kTypesBinding{"types", kMembers};

}  // namespace spindle
