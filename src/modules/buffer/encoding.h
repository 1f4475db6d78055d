#pragma once

#include <string>

#include "engine/convert.h"

namespace spindle {

// The numbers are those of `encodingId` in encodings.ts.
enum class Encoding : uint8_t { kUtf8, kLatin1, kAscii, kUtf16, kHex, kBase64, kBase64Url };

// The room that `write_string` needs. It is exact, except for hex and base64 that is malformed.
size_t byte_length(Realm& realm, v8::Local<v8::String> text, Encoding encoding);

// Writes the whole characters that fit, and returns the number of bytes.
size_t write_string(Realm& realm, v8::Local<v8::String> text, Encoding encoding, ByteSpan into);

void append_string(Realm& realm, v8::Local<v8::String> text, Encoding encoding, std::string& to);
Result<Bytes> string_to_bytes(Realm& realm, v8::Local<v8::String> text, Encoding encoding);

// Empty, with ERR_STRING_TOO_LONG thrown, if the result would not fit in a string.
v8::MaybeLocal<v8::String> bytes_to_string(Realm& realm, ByteView bytes, Encoding encoding);
v8::MaybeLocal<v8::String> utf16_to_string(Realm& realm, std::span<const uint16_t> units);

// A result that reaches a script as a string, or as a Buffer if it has no encoding.
struct EncodedBytes {
  Bytes bytes;
  std::optional<Encoding> encoding;
};

template <>
struct js::Convert<EncodedBytes> {
  static constexpr TypeInfo kType{.name = "(string | Buffer)"};
  static Value write(Realm& realm, EncodedBytes result);
};

}  // namespace spindle
