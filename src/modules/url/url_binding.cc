#include "engine/binding.h"
#include "modules/buffer/encoding.h"
#include "modules/url/percent.h"
#include "modules/url/quick_parser.h"

namespace spindle {
namespace {

struct Scratch {
  explicit Scratch(Realm& realm)
      : store(v8::ArrayBuffer::NewBackingStore(realm.isolate(), sizeof(url::Bounds))),
        bounds(static_cast<url::Bounds*>(store->Data())) {}

  std::shared_ptr<v8::BackingStore> store;
  url::Bounds* bounds;  // Where `parse` and `locate` leave their findings.
  std::string href;     // Kept for its capacity.
};

v8::Local<v8::ArrayBuffer> bounds_memory(Realm& realm) {
  return v8::ArrayBuffer::New(realm.isolate(), realm.state<Scratch>().store);
}

void locate(Realm& realm, std::string_view href) {
  *realm.state<Scratch>().bounds = url::locate(href);
}

// The serialised URL, or true if that is `input` itself. False if it is invalid, and undefined if
// this parser cannot tell.
using Parsed = js::Typed<"(string | boolean | undefined)">;

Parsed parse_against(Realm& realm, std::string_view input, std::string_view base) {
  std::string large;
  std::string& href = input.size() + base.size() < 4096 ? realm.state<Scratch>().href : large;
  href.clear();
  const url::Verdict verdict = url::parse(input, base, href);
  if (verdict == url::Verdict::kUnusual) return {v8::Undefined(realm.isolate())};
  if (verdict == url::Verdict::kInvalid) return {js::to_js(realm, false)};
  locate(realm, href);
  return {href == input ? js::to_js(realm, true) : js::to_js(realm, js::Latin1{href})};
}

std::optional<url::Bounds> locate_if_canonical(Realm& realm, v8::Local<v8::String> input) {
  const v8::String::ValueView view(realm.isolate(), input);
  if (!view.is_one_byte()) return std::nullopt;
  return url::locate_if_canonical(as_text({view.data8(), view.length()}));
}

Parsed parse(Realm& realm, v8::Local<v8::String> input) {
  if (const std::optional<url::Bounds> bounds = locate_if_canonical(realm, input)) {
    *realm.state<Scratch>().bounds = *bounds;
    return {js::to_js(realm, true)};
  }
  return parse_against(realm, js::to_utf8(realm, input), "");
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
    js::function<&bounds_memory>("boundsMemory"), js::function<&parse>("parse"),
    js::function<&parse_against>("parseAgainst"), js::function<&locate>("locate"),
    js::function<&encode_form>("encodeForm"),     js::function<&encode_file_path>("encodeFilePath"),
    js::function<&decode_text>("decodeText"),     js::function<&decode_bytes>("decodeBytes"),
};

}  // namespace

extern constexpr js::Module kUrlBinding{"url", kMembers};

}  // namespace spindle
