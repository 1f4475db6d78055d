#include "engine/binding.h"
#include "modules/buffer/encoding.h"
#include "modules/url/percent.h"
#include "modules/url/quick_parser.h"

namespace spindle {
namespace {

// Where `parse` and `locate` leave their `url::Bounds`.
struct BoundsMemory {
  explicit BoundsMemory(Realm& realm)
      : store(v8::ArrayBuffer::NewBackingStore(realm.isolate(), sizeof(url::Bounds))),
        bounds(static_cast<url::Bounds*>(store->Data())) {}

  std::shared_ptr<v8::BackingStore> store;
  url::Bounds* bounds;
};

v8::Local<v8::ArrayBuffer> bounds_memory(Realm& realm) {
  return v8::ArrayBuffer::New(realm.isolate(), realm.state<BoundsMemory>().store);
}

void locate(Realm& realm, std::string_view href) {
  *realm.state<BoundsMemory>().bounds = url::locate(href);
}

// The serialised URL, or true if that is `input` itself. False if it is invalid, and undefined if
// this parser cannot tell.
js::Typed<"(string | boolean | undefined)"> parse(Realm& realm, std::string_view input,
                                                  std::string_view base) {
  std::string href;
  const url::Verdict verdict = url::parse(input, base, href);
  if (verdict == url::Verdict::kUnusual) return {v8::Undefined(realm.isolate())};
  if (verdict == url::Verdict::kInvalid) return {js::to_js(realm, false)};
  locate(realm, href);
  return {href == input ? js::to_js(realm, true) : js::to_js(realm, js::Latin1{href})};
}

std::string encode_form(std::string_view text) {
  std::string encoded;
  for (size_t space = text.find(' '); space != std::string_view::npos; space = text.find(' ')) {
    url::append_encoded(text.substr(0, space), url::kFormSet, encoded);
    encoded += '+';
    text.remove_prefix(space + 1);
  }
  url::append_encoded(text, url::kFormSet, encoded);
  return encoded;
}

// Also hides from the parser all that it would not take literally.
std::string encode_file_path(std::string_view path) {
  static constexpr url::EncodeSet kFileSet = url::kPathSet.with("%\\[]|~");
  std::string encoded;
  url::append_encoded(path, kFileSet, encoded);
  return encoded;
}

v8::MaybeLocal<v8::String> decode_text(Realm& realm, std::string_view text, bool plus_is_space) {
  return bytes_to_string(realm, as_bytes(url::percent_decode(text, plus_is_space)),
                         Encoding::kUtf8);
}

Result<Bytes> decode_bytes(std::string_view text, bool plus_is_space) {
  return Bytes::copy_of(as_bytes(url::percent_decode(text, plus_is_space)));
}

constexpr js::Member kMembers[] = {
    js::function<&bounds_memory>("boundsMemory"),
    js::function<&parse>("parse"),
    js::function<&locate>("locate"),
    js::function<&encode_form>("encodeForm"),
    js::function<&encode_file_path>("encodeFilePath"),
    js::function<&decode_text>("decodeText"),
    js::function<&decode_bytes>("decodeBytes"),
};

}  // namespace

extern constexpr js::Module kUrlBinding{"url", kMembers};

}  // namespace spindle
