#include <unicode/ucnv.h>
#include <unicode/ucnv_cb.h>

#include <ranges>

#include "base/utf8.h"
#include "engine/binding.h"
#include "modules/buffer/encoding.h"
#include "modules/text_codec/labels.h"

namespace spindle {
namespace {

// Undefined if the input is malformed and that is fatal.
using Decoded = std::optional<v8::MaybeLocal<v8::String>>;

// ICU would put U+001A for some malformed input, where the Standard always wants U+FFFD.
void replace_malformed(const void* /*context*/, UConverterToUnicodeArgs* arguments,
                       const char* /*bytes*/, int32_t /*length*/, UConverterCallbackReason reason,
                       UErrorCode* status) {
  if (reason > UCNV_IRREGULAR) return;
  *status = U_ZERO_ERROR;
  ucnv_cbToUWriteUChars(arguments, u"\ufffd", 1, 0, status);
}

// Decodes a stream in pieces. UTF-8, which is nearly all there is, does without ICU.
class Decoder final : public js::Wrapped {
 public:
  Decoder(const Charset& charset, UConverter* converter, bool is_fatal, bool drops_mark)
      : charset_(charset), converter_(converter), is_fatal_(is_fatal), drops_mark_(drops_mark) {}

  static std::optional<Decoder*> create(Realm& realm, std::string_view label, bool is_fatal,
                                        bool keeps_mark) {
    const Charset* charset = find_charset(label);
    if (charset == nullptr) return std::nullopt;
    UConverter* converter = nullptr;
    if (charset->name != "utf-8" && charset->converter != nullptr) {
      UErrorCode status = U_ZERO_ERROR;
      converter = ucnv_open(charset->converter, &status);
      const bool stops = is_fatal && charset->corrections.empty();
      ucnv_setToUCallBack(converter, stops ? UCNV_TO_U_CALLBACK_STOP : replace_malformed, nullptr,
                          nullptr, nullptr, &status);
      if (converter == nullptr) return std::nullopt;
    }
    return js::make<Decoder>(realm, *charset, converter, is_fatal,
                             !keeps_mark && charset->name.starts_with("utf-"));
  }

  std::string_view name() const { return charset_.name; }

  Decoded decode(Realm& realm, ByteView bytes, bool is_last) {
    if (charset_.decode_byte != nullptr) {
      std::vector<uint16_t> units(bytes.size());
      std::ranges::transform(bytes, units.begin(), charset_.decode_byte);
      return utf16_to_string(realm, std::span(units));
    }
    const Decoded text = converter_.isValid() != 0 ? convert(realm, bytes, is_last)
                                                   : decode_utf8(realm, bytes, is_last);
    if (is_last || !text) {
      is_at_start_ = true;
      unfinished_.clear();
      if (converter_.isValid() != 0) ucnv_resetToUnicode(converter_.getAlias());
    }
    return text;
  }

 private:
  // Whether a byte order mark here would be dropped.
  bool takes_start(bool has_text) {
    return has_text && std::exchange(is_at_start_, false) && drops_mark_;
  }

  Decoded decode_utf8(Realm& realm, ByteView bytes, bool is_last) {
    std::string joined = std::exchange(unfinished_, {});
    if (!joined.empty()) bytes = as_bytes(joined.append(as_text(bytes)));
    if (!is_last) {
      unfinished_ = as_text(bytes.last(unfinished_utf8_suffix(bytes)));
      bytes = bytes.first(bytes.size() - unfinished_.size());
    }
    if (is_fatal_ && !is_utf8(bytes)) return std::nullopt;
    if (takes_start(!bytes.empty()) && as_text(bytes).starts_with("\ufeff")) {
      bytes = bytes.subspan(3);
    }
    return bytes_to_string(realm, bytes, Encoding::kUtf8);
  }

  Decoded convert(Realm& realm, ByteView bytes, bool is_last) {
    constexpr size_t kStep = size_t{1} << 20;
    std::vector<uint16_t> units;
    const char* in = bytes.empty() ? "" : as_text(bytes).begin();
    const char* end = in + bytes.size();
    UErrorCode status = U_BUFFER_OVERFLOW_ERROR;
    while (status == U_BUFFER_OVERFLOW_ERROR && units.size() <= v8::String::kMaxLength) {
      status = U_ZERO_ERROR;
      const size_t done = units.size();
      units.resize(done + std::min<size_t>(end - in, kStep) + 8);
      auto* const start = reinterpret_cast<UChar*>(units.data());
      UChar* out = start + done;
      ucnv_toUnicode(converter_.getAlias(), &out, start + units.size(), &in, end, nullptr,
                     static_cast<UBool>(is_last), &status);
      units.resize(out - start);
    }
    if (U_FAILURE(status) != 0 && status != U_BUFFER_OVERFLOW_ERROR) return std::nullopt;
    if (!charset_.corrections.empty() && !correct(bytes, units)) return std::nullopt;
    const bool has_mark = takes_start(!units.empty()) && units[0] == 0xfeff;
    return utf16_to_string(realm, std::span(units).subspan(has_mark ? 1 : 0));
  }

  // False if a byte has no meaning and that is fatal.
  bool correct(ByteView bytes, std::span<uint16_t> units) const {
    for (auto [byte, unit] : std::views::zip(bytes, units)) {
      for (const auto pair : charset_.corrections | std::views::chunk(2)) {
        if (pair[0] == byte) unit = pair[1];
      }
      if (is_fatal_ && unit == 0xfffd) return false;
    }
    return true;
  }

  const Charset& charset_;
  icu::LocalUConverterPointer converter_;
  std::string unfinished_;
  bool is_fatal_;
  bool drops_mark_;
  bool is_at_start_ = true;
};

// How much was read and written, or one number where they are the same, which spares an array.
std::variant<size_t, std::pair<size_t, size_t>> encode_into(Realm& realm,
                                                            v8::Local<v8::String> text,
                                                            ByteSpan into) {
  size_t read = 0;
  if (into.empty()) return read;
  const size_t written =
      text->WriteUtf8V2(realm.isolate(), reinterpret_cast<char*>(into.data()), into.size(),
                        v8::String::WriteFlags::kReplaceInvalidUtf8, &read);
  if (read == written) return read;
  return std::pair(read, written);
}

constexpr js::Member kMembers[] = {
    js::function<&encode_into>("encodeInto"),
    js::function<&Decoder::create>("createDecoder"),
    js::type<Decoder>("Decoder"),
    js::method<&Decoder::name>("name"),
    js::method<&Decoder::decode>("decode"),
};

}  // namespace

extern constexpr js::Module kTextCodecBinding{"text_codec", kMembers};

}  // namespace spindle
