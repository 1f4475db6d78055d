#include "modules/buffer/encoding.h"

#include <cstring>

#include "base/radix_text.h"
#include "base/utf8.h"
#include "base/utf8_vector.h"

namespace spindle {
namespace {

using MaybeString = v8::MaybeLocal<v8::String>;
constexpr size_t kLongestString = v8::String::kMaxLength;

// Uninitialised room, on the stack when it is small.
template <class T>
class Scratch {
 public:
  explicit Scratch(size_t count) {
    if (count > std::size(small_)) large_ = std::make_unique_for_overwrite<T[]>(count);
  }
  T* data() { return large_ ? large_.get() : small_; }

 private:
  std::unique_ptr<T[]> large_;
  T small_[2048];
};

MaybeString too_long(Realm& realm) {
  js::throw_error(realm, Error::plain("ERR_STRING_TOO_LONG",
                                      "Cannot create a string longer than 0x1fffffe8 characters"));
  return {};
}

MaybeString from_latin1(Realm& realm, ByteView bytes) {
  if (bytes.size() > kLongestString) return too_long(realm);
  return v8::String::NewFromOneByte(realm.isolate(), bytes.data(), v8::NewStringType::kNormal,
                                    static_cast<int>(bytes.size()));
}

template <class Fill>
MaybeString build_latin1(Realm& realm, size_t length, Fill fill) {
  if (length > kLongestString) return too_long(realm);
  Scratch<uint8_t> text(length);
  fill(text.data());
  return from_latin1(realm, {text.data(), length});
}

MaybeString from_utf8(Realm& realm, ByteView bytes) {
  if (is_ascii(bytes)) return from_latin1(realm, bytes);
  if (bytes.size() > kLongestString * 3) return too_long(realm);
  Scratch<uint16_t> units(bytes.size());
  return utf16_to_string(realm, {units.data(), utf8_to_utf16(bytes, units.data())});
}

MaybeString from_utf16(Realm& realm, ByteView bytes) {
  const size_t length = bytes.size() / 2;
  if (length > kLongestString) return too_long(realm);
  if (reinterpret_cast<uintptr_t>(bytes.data()) % 2 == 0) {
    return utf16_to_string(realm, {reinterpret_cast<const uint16_t*>(bytes.data()), length});
  }
  Scratch<uint16_t> units(length);
  std::memcpy(units.data(), bytes.data(), length * 2);
  return utf16_to_string(realm, {units.data(), length});
}

// Calls `use` with the low byte of each character. It must not allocate on V8's heap.
template <class Use>
size_t with_low_bytes(Realm& realm, v8::Local<v8::String> text, Use use) {
  const v8::String::ValueView view(realm.isolate(), text);
  if (view.is_one_byte()) return use(ByteView(view.data8(), view.length()));
  Scratch<uint8_t> narrow(view.length());
  std::copy_n(view.data16(), view.length(), narrow.data());
  return use(ByteView(narrow.data(), view.length()));
}

size_t write_utf16(Realm& realm, v8::Local<v8::String> text, ByteSpan into) {
  const auto length = static_cast<uint32_t>(std::min<size_t>(text->Length(), into.size() / 2));
  if (reinterpret_cast<uintptr_t>(into.data()) % 2 == 0) {
    text->WriteV2(realm.isolate(), 0, length, reinterpret_cast<uint16_t*>(into.data()));
  } else {
    Scratch<uint16_t> units(length);
    text->WriteV2(realm.isolate(), 0, length, units.data());
    std::memcpy(into.data(), units.data(), size_t{length} * 2);
  }
  return size_t{length} * 2;
}

size_t base64_byte_length(Realm& realm, v8::Local<v8::String> text) {
  const v8::String::ValueView view(realm.isolate(), text);
  size_t length = view.length();
  const auto ends_in_padding = [&] {
    return (view.is_one_byte() ? view.data8()[length - 1] : view.data16()[length - 1]) == '=';
  };
  if (length > 0 && ends_in_padding()) --length;
  if (length > 1 && ends_in_padding()) --length;
  return length * 3 / 4;
}

// V8 takes two passes over a two-byte string. Where one pass of ours gets through, that will do.
size_t utf8_length(Realm& realm, v8::Local<v8::String> text) {
  constexpr int kShortest = 256;
  if (text->Length() >= kShortest && !text->IsOneByte()) {
    const v8::String::ValueView view(realm.isolate(), text);
    if (!view.is_one_byte()) {
      const uint16_t* at = view.data16();
      const uint16_t* const end = at + view.length();
      const size_t size = measure_utf8_blocks(at, end);
      std::array<uint8_t, 3 * kShortest> rest;
      if (end - at < kShortest) return size + utf16_to_utf8({at, end}, rest);
    }
  }
  return text->Utf8LengthV2(realm.isolate());
}

}  // namespace

size_t byte_length(Realm& realm, v8::Local<v8::String> text, Encoding encoding) {
  switch (encoding) {
    case Encoding::kLatin1:
    case Encoding::kAscii:
      return text->Length();
    case Encoding::kUtf16:
      return static_cast<size_t>(text->Length()) * 2;
    case Encoding::kHex:
      return text->Length() / 2;
    case Encoding::kBase64:
    case Encoding::kBase64Url:
      return base64_byte_length(realm, text);
    default:
      return utf8_length(realm, text);
  }
}

size_t write_string(Realm& realm, v8::Local<v8::String> text, Encoding encoding, ByteSpan into) {
  if (into.empty()) return 0;
  switch (encoding) {
    case Encoding::kLatin1:
    case Encoding::kAscii: {
      const auto length = static_cast<uint32_t>(std::min<size_t>(text->Length(), into.size()));
      text->WriteOneByteV2(realm.isolate(), 0, length, into.data());
      return length;
    }
    case Encoding::kUtf16:
      return write_utf16(realm, text, into);
    case Encoding::kHex:
      return with_low_bytes(realm, text, [&](ByteView digits) { return decode_hex(digits, into); });
    case Encoding::kBase64:
    case Encoding::kBase64Url:
      return with_low_bytes(realm, text,
                            [&](ByteView digits) { return decode_base64(digits, into); });
    default: {
      const v8::String::ValueView view(realm.isolate(), text);
      return view.is_one_byte() ? latin1_to_utf8({view.data8(), view.length()}, into)
                                : utf16_to_utf8({view.data16(), view.length()}, into);
    }
  }
}

void append_string(Realm& realm, v8::Local<v8::String> text, Encoding encoding, std::string& to) {
  const size_t start = to.size();
  const size_t room = byte_length(realm, text, encoding);
  to.resize_and_overwrite(start + room, [&](char* data, size_t /*size*/) {
    const ByteSpan into(reinterpret_cast<uint8_t*>(data) + start, room);
    return start + write_string(realm, text, encoding, into);
  });
}

Result<Bytes> string_to_bytes(Realm& realm, v8::Local<v8::String> text, Encoding encoding) {
  Result<Bytes> bytes = Bytes::allocate(byte_length(realm, text, encoding));
  if (!bytes) return bytes;
  const size_t written = write_string(realm, text, encoding, bytes->span());
  if (written != bytes->size()) std::ignore = bytes->resize(written);
  return bytes;
}

MaybeString utf16_to_string(Realm& realm, std::span<const uint16_t> units) {
  if (units.size() > kLongestString) return too_long(realm);
  return v8::String::NewFromTwoByte(realm.isolate(), units.data(), v8::NewStringType::kNormal,
                                    static_cast<int>(units.size()));
}

MaybeString bytes_to_string(Realm& realm, ByteView bytes, Encoding encoding) {
  if (bytes.empty()) return v8::String::Empty(realm.isolate());
  switch (encoding) {
    case Encoding::kLatin1:
      return from_latin1(realm, bytes);
    case Encoding::kAscii:
      if (is_ascii(bytes)) return from_latin1(realm, bytes);
      return build_latin1(realm, bytes.size(), [&](uint8_t* text) {
        std::ranges::transform(bytes, text, [](uint8_t byte) { return byte & 0x7f; });
      });
    case Encoding::kUtf16:
      return from_utf16(realm, bytes);
    case Encoding::kHex:
      return build_latin1(realm, bytes.size() * 2, [&](uint8_t* text) { encode_hex(bytes, text); });
    case Encoding::kBase64:
    case Encoding::kBase64Url: {
      const Base64 dialect = encoding == Encoding::kBase64 ? Base64::kPadded : Base64::kUrl;
      return build_latin1(realm, base64_length(bytes.size(), dialect),
                          [&](uint8_t* text) { encode_base64(bytes, dialect, text); });
    }
    default:
      return from_utf8(realm, bytes);
  }
}

js::Value js::Convert<EncodedBytes>::write(Realm& realm, EncodedBytes result) {
  if (!result.encoding) return to_js(realm, std::move(result.bytes));
  return to_js(realm, bytes_to_string(realm, result.bytes.span(), *result.encoding));
}

}  // namespace spindle
