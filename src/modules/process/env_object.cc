#include "modules/process/env_object.h"

#include <v8-template.h>

#include <ctime>

#include "engine/interceptors.h"
#include "modules/process/environment.h"

namespace spindle {
namespace {

using js::Info;
using v8::Intercepted;
using Key = v8::Local<v8::Name>;

constexpr Export kWarnOfValue{"#process/warnings", "warnOfEnvValue"};

Environment& variables(Realm& realm) { return *realm.state<RealmEnvironment>().variables; }

std::optional<std::string> value_of(Realm& realm, Key key) {
  if (!key->IsString()) return std::nullopt;
  return variables(realm).get(js::to_utf8(realm, key.As<v8::String>()));
}

void store(Realm& realm, v8::Local<v8::String> key, const std::optional<std::string>& value) {
  const std::string name = js::to_utf8(realm, key);
  variables(realm).set(name, value);
  if (name != "TZ" || !variables(realm).is_real()) return;
  tzset();
  realm.isolate()->DateTimeConfigurationChangeNotification(
      v8::Isolate::TimeZoneDetection::kRedetect);
}

Intercepted get(Key key, Info<v8::Value> info) {
  Realm& realm = Realm::of(info.GetIsolate());
  const std::optional<std::string> value = value_of(realm, key);
  if (!value) return Intercepted::kNo;
  info.GetReturnValue().Set(js::to_js(realm, *value));
  return Intercepted::kYes;
}

Intercepted set(Key key, js::Value value, Info<void> info) {
  Realm& realm = Realm::of(info.GetIsolate());
  const bool is_plain = value->IsString() || value->IsNumber() || value->IsBoolean();
  if (!is_plain && realm.call(kWarnOfValue, {}).IsEmpty()) return Intercepted::kYes;
  v8::Local<v8::String> name;
  v8::Local<v8::String> text;
  if (key->ToString(realm.context()).ToLocal(&name) &&
      value->ToString(realm.context()).ToLocal(&text)) {
    store(realm, name, js::to_utf8(realm, text));
  }
  return Intercepted::kYes;
}

Intercepted query(Key key, Info<v8::Integer> info) {
  if (!value_of(Realm::of(info.GetIsolate()), key)) return Intercepted::kNo;
  info.GetReturnValue().Set(v8::None);
  return Intercepted::kYes;
}

Intercepted erase(Key key, Info<v8::Boolean> info) {
  if (key->IsString()) store(Realm::of(info.GetIsolate()), key.As<v8::String>(), std::nullopt);
  info.GetReturnValue().Set(true);
  return Intercepted::kYes;
}

void enumerate(Info<v8::Array> info) {
  Realm& realm = Realm::of(info.GetIsolate());
  std::vector<js::Value> names;
  for (const auto& entry : variables(realm).entries())
    names.push_back(js::name(realm, entry.first));
  info.GetReturnValue().Set(v8::Array::New(realm.isolate(), names.data(), names.size()));
}

Intercepted define(Key key, const v8::PropertyDescriptor& given, Info<void> info) {
  const bool is_accessor = given.has_get() || given.has_set();
  if (given.has_value() && given.has_writable() && given.writable() && given.has_enumerable() &&
      given.enumerable() && given.has_configurable() && given.configurable()) {
    return set(key, given.value(), info);
  }
  js::throw_error(
      Realm::of(info.GetIsolate()),
      Error::type("ERR_INVALID_OBJECT_DEFINE_PROPERTY",
                  is_accessor
                      ? "'process.env' does not accept an accessor(getter/setter) descriptor"
                      : "'process.env' only accepts a configurable, writable, and "
                        "enumerable data descriptor"));
  return Intercepted::kYes;
}

}  // namespace

js::Typed<"Record<string, string | undefined>"> make_env_object(Realm& realm) {
  using js::by_index;
  const v8::Local<v8::ObjectTemplate> shape = v8::ObjectTemplate::New(realm.isolate());
  shape->SetHandler(
      v8::NamedPropertyHandlerConfiguration(get, set, query, erase, enumerate, define, nullptr));
  shape->SetHandler(v8::IndexedPropertyHandlerConfiguration(by_index<get>, by_index<set>,
                                                            by_index<query>, by_index<erase>,
                                                            nullptr, by_index<define>, nullptr));
  return {shape->NewInstance(realm.context()).FromMaybe(v8::Local<v8::Object>())};
}

}  // namespace spindle
