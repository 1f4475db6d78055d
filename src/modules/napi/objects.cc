// Node-API: the properties and prototypes of objects.
#include "modules/napi/env.h"

using namespace spindle::napi;

namespace {

using Context = v8::Local<v8::Context>;

// Runs `body(object, context)`. A primitive stands for its wrapper.
template <class Body>
napi_status with_object(napi_env env, napi_value value, bool has_arguments, Body body) {
  return attempt(env, has_arguments && given(value), [&] {
    const Context context = env->context();
    v8::Local<v8::Object> object;
    if (!local(value)->ToObject(context).ToLocal(&object)) return napi_object_expected;
    return body(**object, context);
  });
}

template <class Body>
napi_status with_named(napi_env env, napi_value value, const char* name, bool has_arguments,
                       Body body) {
  return with_object(env, value, has_arguments && given(name),
                     [&](v8::Object& object, Context context) {
                       v8::Local<v8::String> key;
                       if (!make_key(*env, name).ToLocal(&key)) return napi_generic_failure;
                       return body(object, context, key);
                     });
}

napi_status restrict_to(napi_env env, napi_value object, v8::IntegrityLevel level) {
  return with_object(env, object, true, [&](v8::Object& self, Context context) {
    return status_of(self.SetIntegrityLevel(context, level));
  });
}

}  // namespace

napi_status napi_set_property(napi_env env, napi_value object, napi_value key, napi_value value) {
  return with_object(env, object, given(key, value), [&](v8::Object& self, Context context) {
    return status_of(self.Set(context, local(key), local(value)));
  });
}

napi_status napi_get_property(napi_env env, napi_value object, napi_value key, napi_value* result) {
  return with_object(env, object, given(key, result), [&](v8::Object& self, Context context) {
    return give(result, self.Get(context, local(key)));
  });
}

napi_status napi_has_property(napi_env env, napi_value object, napi_value key, bool* result) {
  return with_object(env, object, given(key, result), [&](v8::Object& self, Context context) {
    return give(result, self.Has(context, local(key)));
  });
}

napi_status napi_delete_property(napi_env env, napi_value object, napi_value key, bool* result) {
  return with_object(env, object, given(key), [&](v8::Object& self, Context context) {
    return give(result, self.Delete(context, local(key)));
  });
}

napi_status napi_has_own_property(napi_env env, napi_value object, napi_value key, bool* result) {
  return with_object(env, object, given(key, result), [&](v8::Object& self, Context context) {
    if (!local(key)->IsName()) return napi_name_expected;
    return give(result, self.HasOwnProperty(context, local<v8::Name>(key)));
  });
}

napi_status napi_set_named_property(napi_env env, napi_value object, const char* utf8name,
                                    napi_value value) {
  return with_named(env, object, utf8name, given(value),
                    [&](v8::Object& self, Context context, Value key) {
                      return status_of(self.Set(context, key, local(value)));
                    });
}

napi_status napi_get_named_property(napi_env env, napi_value object, const char* utf8name,
                                    napi_value* result) {
  return with_named(env, object, utf8name, given(result),
                    [&](v8::Object& self, Context context, Value key) {
                      return give(result, self.Get(context, key));
                    });
}

napi_status napi_has_named_property(napi_env env, napi_value object, const char* utf8name,
                                    bool* result) {
  return with_named(env, object, utf8name, given(result),
                    [&](v8::Object& self, Context context, Value key) {
                      return give(result, self.Has(context, key));
                    });
}

napi_status napi_set_element(napi_env env, napi_value object, uint32_t index, napi_value value) {
  return with_object(env, object, given(value), [&](v8::Object& self, Context context) {
    return status_of(self.Set(context, index, local(value)));
  });
}

napi_status napi_get_element(napi_env env, napi_value object, uint32_t index, napi_value* result) {
  return with_object(env, object, given(result), [&](v8::Object& self, Context context) {
    return give(result, self.Get(context, index));
  });
}

napi_status napi_has_element(napi_env env, napi_value object, uint32_t index, bool* result) {
  return with_object(env, object, given(result), [&](v8::Object& self, Context context) {
    return give(result, self.Has(context, index));
  });
}

napi_status napi_delete_element(napi_env env, napi_value object, uint32_t index, bool* result) {
  return with_object(env, object, true, [&](v8::Object& self, Context context) {
    return give(result, self.Delete(context, index));
  });
}

napi_status napi_get_array_length(napi_env env, napi_value value, uint32_t* result) {
  return answer(env, given(value, result), [&] {
    if (!local(value)->IsArray()) return napi_array_expected;
    return give(result, local<v8::Array>(value)->Length());
  });
}

napi_status napi_get_all_property_names(napi_env env, napi_value object,
                                        napi_key_collection_mode key_mode,
                                        napi_key_filter key_filter,
                                        napi_key_conversion key_conversion, napi_value* result) {
  static_assert(int{napi_key_writable} == v8::ONLY_WRITABLE &&
                int{napi_key_enumerable} == v8::ONLY_ENUMERABLE &&
                int{napi_key_configurable} == v8::ONLY_CONFIGURABLE &&
                int{napi_key_skip_strings} == v8::SKIP_STRINGS &&
                int{napi_key_skip_symbols} == v8::SKIP_SYMBOLS);
  constexpr int kKnownFilters = 2 * napi_key_skip_symbols - 1;
  const auto mode = key_mode == napi_key_own_only ? v8::KeyCollectionMode::kOwnOnly
                                                  : v8::KeyCollectionMode::kIncludePrototypes;
  const auto conversion = key_conversion == napi_key_keep_numbers
                              ? v8::KeyConversionMode::kKeepNumbers
                              : v8::KeyConversionMode::kConvertToString;
  const auto filter = static_cast<v8::PropertyFilter>(key_filter & kKnownFilters);
  return with_object(env, object, given(result), [&](v8::Object& self, Context context) {
    return give(result, self.GetPropertyNames(context, mode, filter,
                                              v8::IndexFilter::kIncludeIndices, conversion));
  });
}

napi_status napi_get_property_names(napi_env env, napi_value object, napi_value* result) {
  const auto filter = static_cast<napi_key_filter>(napi_key_enumerable | napi_key_skip_symbols);
  return napi_get_all_property_names(env, object, napi_key_include_prototypes, filter,
                                     napi_key_numbers_to_strings, result);
}

napi_status napi_get_prototype(napi_env env, napi_value object, napi_value* result) {
  return with_object(env, object, given(result), [&](v8::Object& self, Context /*context*/) {
    return give(result, self.GetPrototypeV2());
  });
}

napi_status node_api_set_prototype(napi_env env, napi_value object, napi_value value) {
  return with_object(env, object, given(value), [&](v8::Object& self, Context context) {
    return status_of(self.SetPrototypeV2(context, local(value)));
  });
}

napi_status node_api_create_object_with_properties(napi_env env, napi_value prototype_or_null,
                                                   const napi_value* property_names,
                                                   const napi_value* property_values,
                                                   size_t property_count, napi_value* result) {
  const bool has_lists = property_count == 0 || given(property_names, property_values);
  return answer(env, has_lists && given(result), [&] {
    const Value prototype =
        given(prototype_or_null) ? local(prototype_or_null) : Value(v8::Null(env->isolate));
    if (!prototype->IsNull() && !prototype->IsObject()) return napi_object_expected;
    const std::span<Value> names = locals(property_names, property_count);
    if (!std::ranges::all_of(names, [](Value name) { return name->IsName(); })) {
      return napi_name_expected;
    }
    return give(result,
                v8::Object::New(env->isolate, prototype,
                                reinterpret_cast<v8::Local<v8::Name>*>(names.data()),
                                locals(property_values, property_count).data(), property_count));
  });
}

napi_status napi_object_freeze(napi_env env, napi_value object) {
  return restrict_to(env, object, v8::IntegrityLevel::kFrozen);
}

napi_status napi_object_seal(napi_env env, napi_value object) {
  return restrict_to(env, object, v8::IntegrityLevel::kSealed);
}

napi_status napi_instanceof(napi_env env, napi_value object, napi_value constructor, bool* result) {
  return with_object(env, constructor, given(object, result), [&](v8::Object&, Context context) {
    if (!local(constructor)->IsFunction()) {
      napi_throw_type_error(env, "ERR_NAPI_CONS_FUNCTION", "Constructor must be a function");
      return napi_function_expected;
    }
    return give(result, local(object)->InstanceOf(context, local<v8::Object>(constructor)));
  });
}
