#pragma once

#include <string>

#include "modules/buffer/encoding.h"

namespace spindle::js {

// A string exactly as JavaScript has it, lone surrogates included.
template <>
struct Convert<std::u16string> {
  static constexpr TypeInfo kType{.name = "string"};
  static bool read(Realm& realm, Value value, std::u16string& out) {
    if (!value->IsString()) return false;
    const v8::Local<v8::String> text = value.As<v8::String>();
    const auto length = static_cast<uint32_t>(text->Length());
    out.resize_and_overwrite(length, [&](char16_t* units, size_t /*room*/) {
      text->WriteV2(realm.isolate(), 0, length, reinterpret_cast<uint16_t*>(units));
      return length;
    });
    return true;
  }
  static Value write(Realm& realm, std::u16string_view text) {
    const auto* units = reinterpret_cast<const uint16_t*>(text.data());
    return to_js(realm, utf16_to_string(realm, {units, text.size()}));
  }
};

}  // namespace spindle::js
