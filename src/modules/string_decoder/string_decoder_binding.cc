#include <bit>

#include "engine/binding.h"
#include "modules/buffer/encoding.h"

namespace spindle {
namespace {

// A decoder's memory, which TypeScript keeps in a Buffer: the start of an unfinished character.
struct Carry {
  std::array<uint8_t, 4> bytes;
  uint8_t count;
  uint8_t missing;
};

struct Unfinished {
  size_t count = 0;
  size_t whole = 0;
};

// Node holds back any lead byte with its continuations, even if they can never become valid.
Unfinished unfinished_utf8(ByteView bytes) {
  for (size_t count = 1; count <= std::min<size_t>(3, bytes.size()); ++count) {
    const size_t ones = std::countl_one(bytes[bytes.size() - count]);
    if (ones != 1) return ones > count && ones <= 4 ? Unfinished{count, ones} : Unfinished{};
  }
  return {};
}

// `carried` of the bytes were held back before.
Unfinished unfinished_suffix(ByteView bytes, size_t carried, Encoding encoding) {
  switch (encoding) {
    case Encoding::kUtf8:
      return unfinished_utf8(bytes);
    case Encoding::kUtf16: {
      const size_t odd = bytes.size() % 2;
      const bool has_lead = bytes.size() >= 2 && (bytes[bytes.size() - odd - 1] & 0xfc) == 0xd8;
      // As on Node, a lead surrogate before half a unit waits only if it was waiting already.
      const bool waits = odd == 0 || (carried >= 2 && bytes.size() == 3);
      return has_lead && waits ? Unfinished{odd + 2, 4} : Unfinished{odd, odd * 2};
    }
    case Encoding::kBase64:
    case Encoding::kBase64Url:
      return bytes.size() % 3 == 0 ? Unfinished{} : Unfinished{bytes.size() % 3, 3};
    default:
      return {};
  }
}

v8::MaybeLocal<v8::String> decode(Realm& realm, ByteSpan state, ByteView chunk, Encoding encoding) {
  if (state.size() != sizeof(Carry)) return v8::String::Empty(realm.isolate());
  auto& carry = *reinterpret_cast<Carry*>(state.data());
  std::string joined;
  if (carry.count > 0) {
    joined.append(as_text(ByteView(carry.bytes)).substr(0, carry.count)).append(as_text(chunk));
    chunk = as_bytes(joined);
  }
  const Unfinished rest = unfinished_suffix(chunk, carry.count, encoding);
  std::ranges::copy(chunk.last(rest.count), carry.bytes.begin());
  carry.count = rest.count;
  carry.missing = rest.whole - rest.count;
  return bytes_to_string(realm, chunk.first(chunk.size() - rest.count), encoding);
}

constexpr js::Member kMembers[] = {
    js::function<&decode>("decode"),
    js::constant("stateSize", sizeof(Carry)),
    js::constant("countAt", offsetof(Carry, count)),
    js::constant("missingAt", offsetof(Carry, missing)),
};

}  // namespace

extern constexpr js::Module kStringDecoderBinding{"string_decoder", kMembers};

}  // namespace spindle
