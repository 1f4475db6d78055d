#include <openssl/objects.h>

#include "engine/binding.h"
#include "modules/crypto/cipher.h"
#include "modules/crypto/digest.h"

namespace spindle {
namespace {

class CipherHandle final : public js::Wrapped {
 public:
  explicit CipherHandle(Cipher cipher) : cipher_(std::move(cipher)) {}

  static Result<CipherHandle*> create(Realm& realm, const std::string& name, bool encrypts,
                                      std::string_view key, std::string_view iv,
                                      std::optional<uint32_t> tag_size) {
    return Cipher::start(name, encrypts, key, iv, tag_size).transform([&](Cipher cipher) {
      return js::make<CipherHandle>(realm, std::move(cipher));
    });
  }
  Result<Bytes> update(ByteView input) { return cipher_.update(input); }
  Result<Bytes> finish() { return cipher_.finish(); }
  bool set_padding(bool pads) { return cipher_.set_padding(pads); }
  Result<void> set_option(const std::string& name, std::string value) {
    return cipher_.set_option(name, std::move(value));
  }
  Result<bool> set_associated_data(ByteView data, std::optional<int> size) {
    return cipher_.set_associated_data(data, size);
  }
  Result<bool> set_tag(ByteView tag) { return cipher_.set_tag(tag); }
  std::optional<ByteView> tag() const { return cipher_.tag(); }

 private:
  Cipher cipher_;
};

Result<void> append(Bytes& to, ByteView more) {
  const size_t size = to.size();
  return to.resize(size + more.size()).transform([&] {
    std::ranges::copy(more, to.data() + size);
  });
}

// A whole message, as Web Crypto has it: the tag, if there is one, follows the ciphertext.
Result<Bytes> transform(const std::string& name, bool encrypts, const std::string& key,
                        const std::string& iv, const std::string& data,
                        std::optional<uint32_t> tag_size, const std::string& associated_data) {
  Result<Cipher> cipher = Cipher::start(name, encrypts, key, iv, tag_size);
  if (!cipher) return fail(cipher.error());
  ByteView input = as_bytes(data);
  if (tag_size && !encrypts) {
    if (input.size() < *tag_size || !cipher->set_tag(input.last(*tag_size)).value_or(false))
      return fail(Error::plain("", "The provided data is too small"));
    input = input.first(input.size() - *tag_size);
  }
  if (tag_size && !cipher->set_associated_data(as_bytes(associated_data), {}).value_or(false))
    return ossl::failure();
  Result<Bytes> output = cipher->update(input);
  if (!output) return output;
  return cipher->finish()
      .and_then([&](Bytes last) { return append(*output, last.span()); })
      .and_then([&] { return append(*output, cipher->tag().value_or(ByteView())); })
      .transform([&] { return std::move(*output); });
}

// Counter mode in which only the last `counter_bits` of the block count, and wrap around.
Result<Bytes> count_through(const std::string& name, const std::string& key, std::string block,
                            int counter_bits, const std::string& data) {
  constexpr size_t kBlock = 16;
  const ossl::Number value = ossl::to_number(block);
  const ossl::Number counter(BN_dup(value.get()));
  const ossl::Number until_wrap(BN_new());
  if (block.size() != kBlock || BN_set_bit(until_wrap.get(), counter_bits) != 1)
    return ossl::failure();
  const size_t blocks = (data.size() + kBlock - 1) / kBlock;
  if (blocks > BN_get_word(until_wrap.get()))
    return fail(Error::plain("", "The counter would repeat"));
  BN_mask_bits(counter.get(), counter_bits);
  BN_sub(until_wrap.get(), until_wrap.get(), counter.get());
  const size_t split = std::min<size_t>(blocks, BN_get_word(until_wrap.get())) * kBlock;
  Result<Bytes> output = transform(name, true, key, block, data.substr(0, split), {}, {});
  if (!output || split >= data.size()) return output;
  BN_sub(value.get(), value.get(), counter.get());
  BN_bn2binpad(value.get(), reinterpret_cast<uint8_t*>(block.data()), kBlock);
  return transform(name, true, key, block, data.substr(split), {}, {})
      .and_then([&](Bytes rest) { return append(*output, rest.span()); })
      .transform([&] { return std::move(*output); });
}

std::string_view mode_name(int mode) {
  static constexpr std::pair<int, std::string_view> kModes[] = {
      {EVP_CIPH_ECB_MODE, "ecb"}, {EVP_CIPH_CBC_MODE, "cbc"}, {EVP_CIPH_CFB_MODE, "cfb"},
      {EVP_CIPH_OFB_MODE, "ofb"}, {EVP_CIPH_CTR_MODE, "ctr"}, {EVP_CIPH_GCM_MODE, "gcm"},
      {EVP_CIPH_CCM_MODE, "ccm"}, {EVP_CIPH_XTS_MODE, "xts"}, {EVP_CIPH_WRAP_MODE, "wrap"},
      {EVP_CIPH_OCB_MODE, "ocb"}, {EVP_CIPH_SIV_MODE, "siv"}, {EVP_CIPH_GCM_SIV_MODE, "gcm-siv"},
  };
  for (const auto& [known, name] : kModes) {
    if (known == mode) return name;
  }
  return "stream";
}

// Mode, name, number, and the sizes of key, block and IV. Absent unless it takes the given sizes.
using Description = std::tuple<std::string_view, std::string, int, int, int, int>;

std::optional<Description> describe(const std::variant<int, std::string>& wanted,
                                    std::optional<int> key_size, std::optional<int> iv_size) {
  const ossl::IgnoreErrors ignored;
  const char* given =
      wanted.index() == 0 ? OBJ_nid2sn(std::get<0>(wanted)) : std::get<1>(wanted).c_str();
  if (given == nullptr) return {};
  const EVP_CIPHER* algorithm = fetch_cipher(given);
  if (algorithm == nullptr) algorithm = EVP_get_cipherbyname(given);
  if (algorithm == nullptr) return {};
  const int key = key_size.value_or(EVP_CIPHER_get_key_length(algorithm));
  const int iv = iv_size.value_or(EVP_CIPHER_get_iv_length(algorithm));
  constexpr int kLongest = 4096;
  if (key < 0 || key > kLongest || iv < 0 || iv > kLongest) return {};
  if (key_size || iv_size) {
    std::string sample(key, '\1');
    if (key > 0) sample[0] = '\2';  // XTS refuses a key whose halves are equal.
    if (!Cipher::start(given, true, sample, std::string(iv, '\0'), 16)) return {};
  }
  const int number = EVP_CIPHER_get_nid(algorithm);
  return Description{mode_name(EVP_CIPHER_get_mode(algorithm)),
                     number != NID_undef ? OBJ_nid2sn(number) : EVP_CIPHER_get0_name(algorithm),
                     number,
                     key,
                     EVP_CIPHER_get_block_size(algorithm),
                     iv};
}

std::vector<std::string> cipher_names() {
  std::vector<std::string> names;
  EVP_CIPHER_do_all_provided(
      nullptr,
      [](EVP_CIPHER* cipher, void* all) { EVP_CIPHER_names_do_all(cipher, collect_name, all); },
      &names);
  std::erase_if(names, [](const std::string& name) { return fetch_cipher(name) == nullptr; });
  return names;
}

constexpr js::Member kMembers[] = {
    js::function<&CipherHandle::create>("createCipher"),
    js::function<&describe>("describe"),
    js::function<&cipher_names>("cipherNames"),
    js::pooled<&transform, Work::kCrypto>("transform"),
    js::pooled<&count_through, Work::kCrypto>("countThrough"),
    js::type<CipherHandle>("CipherHandle"),
    js::method<&CipherHandle::update>("update"),
    js::method<&CipherHandle::finish>("finish"),
    js::method<&CipherHandle::set_padding>("setPadding"),
    js::method<&CipherHandle::set_option>("setOption"),
    js::method<&CipherHandle::set_associated_data>("setAssociatedData"),
    js::method<&CipherHandle::set_tag>("setTag"),
    js::method<&CipherHandle::tag>("tag"),
};

}  // namespace

extern constexpr js::Module kCipherBinding{"cipher", kMembers};

}  // namespace spindle
