#include <unicode/ucnv.h>

#include <cmath>
#include <cstring>

#include "base/radix_text.h"
#include "base/utf8.h"
#include "engine/binding.h"
#include "modules/buffer/encoding.h"

// Offsets are clamped here, whatever TypeScript checked: a script can shrink a buffer in between.
namespace spindle {
namespace {

using String = v8::Local<v8::String>;

// Bytes to be read during one call. An array small enough to live on V8's heap is copied, which
// costs far less than moving it off the heap.
struct Readable {
  Readable() {}  // NOLINT(modernize-use-equals-default): that would zero `room` for every call.
  ByteView bytes;
  uint8_t room[64];
};

}  // namespace

template <>
struct js::detail::Parameter<Readable> {
  static constexpr const TypeInfo& kType = Convert<ByteView>::kType;
  Parameter() {}  // NOLINT(modernize-use-equals-default)
  bool load(Realm& realm, Value value) {
    if (!value->IsArrayBufferView()) return from_js(realm, value, held.bytes);
    const auto contents = value.As<v8::ArrayBufferView>()->GetContents(held.room);
    held.bytes = {contents.data(), contents.size()};
    return true;
  }
  const Readable& get() const { return held; }
  Readable held;
};

namespace {

template <class Byte>
std::span<Byte> window(std::span<Byte> bytes, size_t start, size_t end) {
  end = std::min(end, bytes.size());
  return start < end ? bytes.subspan(start, end - start) : std::span<Byte>();
}

Result<v8::Local<v8::ArrayBuffer>> allocate_uninitialized(Realm& realm, size_t size) {
  v8::Local<v8::ArrayBuffer> memory;
  if (size > v8::ArrayBuffer::kMaxByteLength ||
      !v8::ArrayBuffer::MaybeNew(realm.isolate(), size,
                                 v8::BackingStoreInitializationMode::kUninitialized)
           .ToLocal(&memory)) {
    return fail(Error::range("ERR_MEMORY_ALLOCATION_FAILED", "Failed to allocate memory"));
  }
  return memory;
}

// The memory that small Buffers are being cut from. Keeping it here saves unpacking it each time.
struct Slab {
  std::shared_ptr<v8::BackingStore> store;
  ByteSpan bytes;
};

void adopt_slab(Realm& realm, v8::Local<v8::ArrayBuffer> memory) {
  memory->SetDetachKey(v8::Object::New(realm.isolate()));
  realm.state<Slab>() = {memory->GetBackingStore(), js::bytes_of(memory).value_or(ByteSpan())};
}

uint32_t write_to_slab(Realm& realm, String text, uint32_t start, Encoding encoding) {
  return write_string(realm, text, encoding, window(realm.state<Slab>().bytes, start, SIZE_MAX));
}

size_t distance_to_alignment(ByteView bytes, size_t alignment) {
  return -reinterpret_cast<uintptr_t>(bytes.data()) & (alignment - 1);
}

// A string has fewer than 2^29 characters, so these fit 32 bits.
uint32_t length_of(Realm& realm, String text, Encoding encoding) {
  return byte_length(realm, text, encoding);
}

uint32_t write_text(Realm& realm, ByteSpan into, String text, size_t start, size_t end,
                    Encoding encoding) {
  return write_string(realm, text, encoding, window(into, start, end));
}

v8::MaybeLocal<v8::String> read_text(Realm& realm, const Readable& from, size_t start, size_t end,
                                     Encoding encoding) {
  return bytes_to_string(realm, window(from.bytes, start, end), encoding);
}

int compare(const Readable& left, const Readable& right) {
  const int order = as_text(left.bytes).compare(as_text(right.bytes));
  return int{order > 0} - int{order < 0};
}

void copy(const Readable& from, size_t start, size_t end, ByteSpan into, size_t at) {
  const ByteView source = window(from.bytes, start, end);
  const ByteSpan target = window(into, at, at + source.size());
  if (!target.empty()) std::memmove(target.data(), source.data(), target.size());
}

void fill(ByteSpan whole, size_t start, size_t end, const Readable& pattern) {
  const ByteSpan into = window(whole, start, end);
  size_t filled = std::min(pattern.bytes.size(), into.size());
  if (filled == 0) return;
  std::memmove(into.data(), pattern.bytes.data(), filled);
  while (filled < into.size()) {
    const size_t count = std::min(filled, into.size() - filled);
    std::memcpy(&into[filled], into.data(), count);
    filled += count;
  }
}

// Skipping to the first byte is many times faster than memmem, until that byte proves common.
const void* find_first(ByteView within, ByteView needle) {
  const uint8_t* at = within.data();
  const uint8_t* last = at + within.size() - needle.size();
  for (size_t wasted = 0; wasted <= 256 + static_cast<size_t>(at - within.data()); ++at) {
    at = static_cast<const uint8_t*>(std::memchr(at, needle[0], last + 1 - at));
    if (at == nullptr || std::memcmp(at, needle.data(), needle.size()) == 0) return at;
    wasted += 16 + needle.size();
  }
  return memmem(at, last + needle.size() - at, needle.data(), needle.size());
}

// Only matches at a multiple of `step` count.
double find(ByteView within, ByteView needle, size_t from, bool forward, size_t step) {
  if (needle.size() > within.size()) return -1;
  const size_t last = within.size() - needle.size();
  if (forward) {
    while (from <= last) {
      const void* hit = find_first(within.subspan(from), needle);
      if (hit == nullptr) break;
      from = static_cast<const uint8_t*>(hit) - within.data();
      if (from % step == 0) return static_cast<double>(from);
      ++from;
    }
    return -1;
  }
  for (size_t limit = std::min(from, last) + 1; limit > 0;) {
    const void* hit = memrchr(within.data(), needle[0], limit);
    if (hit == nullptr) break;
    limit = static_cast<const uint8_t*>(hit) - within.data();
    if (limit % step == 0 && std::memcmp(hit, needle.data(), needle.size()) == 0) {
      return static_cast<double>(limit);
    }
  }
  return -1;
}

// `offset` counts from the end when it is negative, and a match must finish by `end`.
double index_of(Realm& realm, const Readable& haystack, js::Value value, double offset, size_t end,
                Encoding encoding, bool forward) {
  std::string encoded;
  uint8_t byte = 0;
  ByteView needle;
  if (value->IsString()) {
    append_string(realm, value.As<v8::String>(), encoding, encoded);
    needle = as_bytes(encoded);
  } else if (js::from_js(realm, value, byte)) {
    needle = {&byte, 1};
  } else if (!js::from_js(realm, value, needle)) {
    return -1;
  }
  const size_t step = encoding == Encoding::kUtf16 ? 2 : 1;
  const ByteView within =
      window(haystack.bytes, 0, std::min(end, haystack.bytes.size()) / step * step);
  offset = std::trunc(offset);
  if (offset < 0) offset += static_cast<double>(haystack.bytes.size());
  const size_t from =
      offset > 0 ? static_cast<size_t>(std::min(offset, static_cast<double>(within.size()))) : 0;
  if (needle.empty()) return static_cast<double>(from);
  if (offset < 0 && !forward) return -1;
  if (needle.size() < step || (forward && from + step > within.size())) return -1;
  return find(within, needle.first(needle.size() / step * step), from / step * step, forward, step);
}

template <class Word>
void swap_words(ByteSpan bytes) {
  for (size_t at = 0; at + sizeof(Word) <= bytes.size(); at += sizeof(Word)) {
    Word word = 0;
    std::memcpy(&word, &bytes[at], sizeof word);
    word = std::byteswap(word);
    std::memcpy(&bytes[at], &word, sizeof word);
  }
}

void swap_bytes(ByteSpan bytes, int width) {
  if (width == 2) swap_words<uint16_t>(bytes);
  if (width == 4) swap_words<uint32_t>(bytes);
  if (width == 8) swap_words<uint64_t>(bytes);
}

bool holds_utf8(const Readable& input) { return is_utf8(input.bytes); }
bool holds_ascii(const Readable& input) { return is_ascii(input.bytes); }

Result<Bytes> transcode(ByteView source, Encoding from, Encoding to) {
  const auto refuse = [](UErrorCode status) {
    const std::string code = u_errorName(status);
    return fail(Error::plain(code, "Unable to transcode Buffer [" + code + "]")
                    .with("errno", static_cast<double>(status)));
  };
  constexpr std::array kCharsets{"utf-8", "iso8859-1", "us-ascii", "utf-16le"};
  if (from > Encoding::kUtf16 || to > Encoding::kUtf16 || source.size() > INT32_MAX / 4) {
    return refuse(U_ILLEGAL_ARGUMENT_ERROR);
  }
  if (from == Encoding::kUtf8 && to == Encoding::kUtf16 && !is_utf8(source)) {
    return refuse(U_INVALID_CHAR_FOUND);
  }
  if (from == Encoding::kAscii && to == Encoding::kUtf16) from = Encoding::kLatin1;
  if (from == Encoding::kUtf16) source = source.first(source.size() / 2 * 2);
  Result<Bytes> result = Bytes::allocate(source.size() * 3);
  if (!result || source.empty()) return result;

  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUConverterPointer reader(ucnv_open(kCharsets[std::to_underlying(from)], &status));
  const icu::LocalUConverterPointer writer(ucnv_open(kCharsets[std::to_underlying(to)], &status));
  if (to == Encoding::kLatin1 || to == Encoding::kAscii) {
    ucnv_setSubstChars(writer.getAlias(), "?", 1, &status);
  }
  char* const start = reinterpret_cast<char*>(result->data());
  char* out = start;
  const char* in = as_text(source).begin();
  ucnv_convertEx(writer.getAlias(), reader.getAlias(), &out, start + result->size(), &in,
                 as_text(source).end(), nullptr, nullptr, nullptr, nullptr, 1, 1, &status);
  if (U_FAILURE(status) != 0) return refuse(status);
  std::ignore = result->resize(out - start);
  return result;
}

// Undefined if `text` has a character above U+00FF.
std::optional<v8::MaybeLocal<v8::String>> latin1_to_base64(Realm& realm, String text) {
  if (!text->ContainsOnlyOneByte()) return std::nullopt;
  std::string bytes;
  append_string(realm, text, Encoding::kLatin1, bytes);
  return bytes_to_string(realm, as_bytes(bytes), Encoding::kBase64);
}

// The Infra Standard's forgiving decoding. A failure is true for a bad character, false for a bad
// length.
std::variant<v8::MaybeLocal<v8::String>, bool> base64_to_latin1(Realm& realm, std::string text) {
  std::erase_if(text, [](char c) { return c <= ' ' && std::string_view(" \t\n\f\r").contains(c); });
  if (text.size() % 4 == 0) {
    for (int pad = 0; pad < 2 && text.ends_with('='); ++pad) text.pop_back();
  }
  const auto is_digit = [](char c) {
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || (c >= '/' && c <= '9') || c == '+';
  };
  if (!std::ranges::all_of(text, is_digit)) return true;
  if (text.size() % 4 == 1) return false;
  const ByteSpan in_place(reinterpret_cast<uint8_t*>(text.data()), text.size());
  return bytes_to_string(realm, in_place.first(decode_base64(in_place, in_place)),
                         Encoding::kLatin1);
}

constexpr js::Member kMembers[] = {
    js::function<&allocate_uninitialized>("allocateUninitialized"),
    js::function<&adopt_slab>("adoptSlab"),
    js::function<&write_to_slab>("writeToSlab"),
    js::function<&distance_to_alignment>("distanceToAlignment"),
    js::function<&length_of>("byteLength"),
    js::function<&write_text>("writeText"),
    js::function<&read_text>("readText"),
    js::function<&compare>("compare"),
    js::function<&copy>("copy"),
    js::function<&fill>("fill"),
    js::function<&index_of>("indexOf"),
    js::function<&swap_bytes>("swapBytes"),
    js::function<&holds_utf8>("isUtf8"),
    js::function<&holds_ascii>("isAscii"),
    js::function<&transcode>("transcode"),
    js::function<&latin1_to_base64>("latin1ToBase64"),
    js::function<&base64_to_latin1>("base64ToLatin1"),
    js::constant("maxStringLength", v8::String::kMaxLength),
};

}  // namespace

extern constexpr js::Module kBufferBinding{"buffer", kMembers};

}  // namespace spindle
