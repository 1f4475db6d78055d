#include "engine/binding.h"

namespace spindle::js::detail {

void throw_wrong_argument(Realm& realm, int index) {
  if (realm.isolate()->HasPendingException()) return;
  throw_error(realm, Error::type("ERR_INVALID_ARG_TYPE", "Argument " + std::to_string(index + 1) +
                                                             " has the wrong type or range"));
}

bool Parameter<std::string_view>::load(Realm& realm, Value value) {
  constexpr size_t kMostBytesForOneUnit = 3;
  if (!value->IsString()) {
    const std::optional<ByteSpan> bytes = bytes_of(value);
    if (bytes) text = as_text(*bytes);
    return bytes.has_value();
  }
  const v8::Local<v8::String> string = value.As<v8::String>();
  if (string->Length() * kMostBytesForOneUnit <= sizeof room) {
    text = {room, string->WriteUtf8V2(realm.isolate(), room, sizeof room,
                                      v8::String::WriteFlags::kReplaceInvalidUtf8)};
  } else {
    spilled = to_utf8(realm, string);
    text = spilled;
  }
  return true;
}

}  // namespace spindle::js::detail
