#include "modules/crypto/cipher.h"

#include <algorithm>
#include <climits>
#include <map>

namespace spindle {
namespace {

using CipherAlgorithm = Owned<EVP_CIPHER, EVP_CIPHER_free>;

auto invalid_iv() {
  return ossl::instead(Error::type("ERR_CRYPTO_INVALID_IV", "Invalid initialization vector"));
}

auto invalid_tag_size(size_t size) {
  return ossl::instead(Error::type("ERR_CRYPTO_INVALID_AUTH_TAG",
                                   "Invalid authentication tag length: " + std::to_string(size)));
}

constexpr std::string_view kNotAuthentic = "Unsupported state or unable to authenticate data";

// The ciphers that TLS stitches to an HMAC are flagged as authenticating too, but have no tag.
bool authenticates(const EVP_CIPHER* algorithm) {
  return (EVP_CIPHER_get_flags(algorithm) & EVP_CIPH_FLAG_AEAD_CIPHER) != 0 &&
         EVP_CIPHER_get_mode(algorithm) != EVP_CIPH_CBC_MODE;
}

}  // namespace

const EVP_CIPHER* fetch_cipher(const std::string& name) {
  thread_local std::map<std::string, CipherAlgorithm> fetched;
  if (const auto known = fetched.find(name); known != fetched.end()) return known->second.get();
  const ossl::IgnoreErrors ignored;
  CipherAlgorithm found(name.contains('\0') ? nullptr
                                            : EVP_CIPHER_fetch(nullptr, name.c_str(), nullptr));
  // These are no ciphers for a script: one does nothing, and the others only make TLS records.
  if (found && (EVP_CIPHER_is_a(found.get(), "NULL") == 1 ||
                std::string_view(EVP_CIPHER_get0_name(found.get())).contains("HMAC")))
    return nullptr;
  if (!found) return nullptr;
  // Names ignore case, so there is no end of spellings.
  constexpr size_t kMostKept = 512;
  if (fetched.size() >= kMostKept) fetched.clear();
  return fetched.emplace(name, std::move(found)).first->second.get();
}

Error unknown_cipher() { return Error::plain("ERR_CRYPTO_UNKNOWN_CIPHER", "Unknown cipher"); }

Result<Cipher> Cipher::start(const std::string& name, bool encrypts, std::string_view key,
                             std::string_view iv, std::optional<uint32_t> tag_size) {
  const EVP_CIPHER* algorithm = fetch_cipher(name);
  if (algorithm == nullptr) return fail(unknown_cipher());
  const bool has_tag = authenticates(algorithm);
  const auto usual_iv_size = static_cast<size_t>(EVP_CIPHER_get_iv_length(algorithm));
  if (iv.size() != usual_iv_size && (!has_tag || iv.empty() || usual_iv_size == 0))
    return invalid_iv();

  Cipher cipher;
  cipher.encrypts_ = encrypts;
  cipher.mode_ = EVP_CIPHER_get_mode(algorithm);
  cipher.context_.reset(EVP_CIPHER_CTX_new());
  EVP_CIPHER_CTX* context = cipher.context_.get();
  if (EVP_CipherInit_ex2(context, algorithm, nullptr, nullptr, int{encrypts}, nullptr) != 1)
    return ossl::failure();
  if (has_tag) {
    if (Result<void> ready = cipher.prepare_authentication(name, iv.size(), tag_size); !ready)
      return fail(ready.error());
  }
  if (key.empty() || key.size() > INT_MAX ||
      EVP_CIPHER_CTX_set_key_length(context, static_cast<int>(key.size())) != 1) {
    return ossl::instead(Error::range("ERR_CRYPTO_INVALID_KEYLEN", "Invalid key length"));
  }
  if (EVP_CipherInit_ex2(context, nullptr, ossl::data_of(key),
                         iv.empty() ? nullptr : ossl::data_of(iv), int{encrypts}, nullptr) != 1) {
    return ossl::failure();
  }
  return cipher;
}

bool Cipher::control(int request, size_t size, void* memory) {
  return size <= INT_MAX &&
         EVP_CIPHER_CTX_ctrl(context_.get(), request, static_cast<int>(size), memory) > 0;
}

Result<void> Cipher::prepare_authentication(const std::string& name, size_t iv_size,
                                            std::optional<uint32_t> tag_size) {
  const bool is_usual_iv = std::cmp_equal(iv_size, EVP_CIPHER_CTX_get_iv_length(context_.get()));
  if (mode_ == EVP_CIPH_GCM_SIV_MODE && !is_usual_iv) return invalid_iv();
  if ((!is_usual_iv || mode_ == EVP_CIPH_CCM_MODE) &&
      !control(EVP_CTRL_AEAD_SET_IVLEN, iv_size, nullptr))
    return invalid_iv();
  if (!tag_size && (mode_ == EVP_CIPH_CCM_MODE || mode_ == EVP_CIPH_OCB_MODE)) {
    return fail(Error::type("ERR_CRYPTO_INVALID_AUTH_TAG", "authTagLength required for " + name));
  }
  tag_size_ = tag_size.value_or(tag_.size());
  bool is_valid = tag_size_ > 0 && tag_size_ <= tag_.size();
  if (mode_ == EVP_CIPH_GCM_MODE)
    is_valid = is_valid && (tag_size_ == 4 || tag_size_ == 8 || tag_size_ >= 12);
  else if (mode_ == EVP_CIPH_SIV_MODE || mode_ == EVP_CIPH_GCM_SIV_MODE)
    is_valid = tag_size_ == tag_.size();
  else
    is_valid = is_valid && control(EVP_CTRL_AEAD_SET_TAG, tag_size_, nullptr);
  if (!is_valid) return invalid_tag_size(tag_size_);
  // CCM writes the message's length in the bytes of a block that the nonce leaves.
  if (mode_ == EVP_CIPH_CCM_MODE && iv_size >= 12)
    longest_message_ = (size_t{1} << (8 * (15 - iv_size))) - 1;
  return {};
}

Result<void> Cipher::check_message_size(size_t size) const {
  if (size > longest_message_)
    return fail(Error::range("ERR_CRYPTO_INVALID_MESSAGELEN", "Invalid message length"));
  return {};
}

bool Cipher::is_single_pass() const {
  return mode_ == EVP_CIPH_CCM_MODE || mode_ == EVP_CIPH_SIV_MODE ||
         mode_ == EVP_CIPH_GCM_SIV_MODE || mode_ == EVP_CIPH_WRAP_MODE ||
         mode_ == EVP_CIPH_XTS_MODE;
}

Result<Bytes> Cipher::update(ByteView input) {
  constexpr std::string_view kRefused = "Trying to add data in unsupported state";
  constexpr size_t kMostAdded = 2 * EVP_MAX_BLOCK_LENGTH;
  if (!context_ || input.size() > INT_MAX - kMostAdded || (has_message_ && is_single_pass()))
    return fail(Error::plain("", kRefused));
  if (Result<void> fits = check_message_size(input.size()); !fits) return fail(fits.error());
  Result<Bytes> output = Bytes::allocate(input.size() + kMostAdded);
  if (!output) return output;
  int written = 0;
  has_message_ = true;
  // A null input would be taken for the end of the message.
  const uint8_t* from = input.empty() ? output->data() : input.data();
  if (EVP_CipherUpdate(context_.get(), output->data(), &written, from,
                       static_cast<int>(input.size())) != 1) {
    if (encrypts_ || tag_size_ == 0 || !is_single_pass())
      return ossl::instead(Error::plain("", kRefused));
    ERR_clear_error();
    is_forged_ = true;
    written = 0;
  }
  return output->resize(written).transform([&] { return std::move(*output); });
}

Result<Bytes> Cipher::finish() {
  if (!context_) return fail(Error::plain("ERR_CRYPTO_INVALID_STATE", "Invalid state"));
  // CCM does all its work in `update`, even for an empty message.
  if (mode_ == EVP_CIPH_CCM_MODE && !has_message_ && !update({})) is_forged_ = true;
  const bool is_verifying = tag_size_ > 0 && !encrypts_;
  uint8_t last[EVP_MAX_BLOCK_LENGTH];
  int written = 0;
  bool is_done = !is_forged_ && (!is_verifying || has_tag_);
  if (is_done && !(is_verifying && mode_ == EVP_CIPH_CCM_MODE))
    is_done = EVP_CipherFinal_ex(context_.get(), last, &written) == 1;
  if (is_done && tag_size_ > 0 && encrypts_)
    is_done = has_tag_ = control(EVP_CTRL_AEAD_GET_TAG, tag_size_, tag_.data());
  context_.reset();
  if (is_done) return Bytes::copy_of(ByteView(last, written));
  return is_verifying ? ossl::instead(Error::plain("", kNotAuthentic))
                      : ossl::failure("Unsupported state");
}

bool Cipher::set_padding(bool pads) {
  return context_ && EVP_CIPHER_CTX_set_padding(context_.get(), int{pads}) == 1;
}

Result<void> Cipher::set_option(const std::string& name, std::string value) {
  const OSSL_PARAM parameters[] = {
      OSSL_PARAM_construct_utf8_string(name.c_str(), value.data(), value.size()),
      OSSL_PARAM_construct_end()};
  if (!context_ || OSSL_PARAM_locate_const(EVP_CIPHER_CTX_settable_params(context_.get()),
                                           name.c_str()) == nullptr) {
    return fail(Error::plain("ERR_CRYPTO_UNSUPPORTED_OPERATION", "This cipher has no " + name));
  }
  if (EVP_CIPHER_CTX_set_params(context_.get(), parameters) != 1) return ossl::failure();
  return {};
}

Result<bool> Cipher::set_associated_data(ByteView data, std::optional<int> message_size) {
  if (!context_ || tag_size_ == 0 || data.size() > INT_MAX) return false;
  const ossl::IgnoreErrors ignored;
  int written = 0;
  if (mode_ == EVP_CIPH_CCM_MODE) {
    if (!message_size)
      return fail(Error::type("ERR_MISSING_ARGS",
                              "options.plaintextLength required for CCM mode with AAD"));
    if (Result<void> fits = check_message_size(*message_size); !fits) return fail(fits.error());
    if (EVP_CipherUpdate(context_.get(), nullptr, &written, nullptr, *message_size) != 1)
      return false;
  }
  return data.empty() || EVP_CipherUpdate(context_.get(), nullptr, &written, data.data(),
                                          static_cast<int>(data.size())) == 1;
}

Result<bool> Cipher::set_tag(ByteView tag) {
  if (!context_ || tag_size_ == 0 || encrypts_ || has_tag_) return false;
  if (tag.size() != tag_size_) return invalid_tag_size(tag.size());
  const ossl::IgnoreErrors ignored;
  std::ranges::copy(tag, tag_.begin());
  has_tag_ = control(EVP_CTRL_AEAD_SET_TAG, tag_size_, tag_.data());
  return has_tag_;
}

std::optional<ByteView> Cipher::tag() const {
  if (context_ || !encrypts_ || !has_tag_) return {};
  return ByteView(tag_).first(tag_size_);
}

}  // namespace spindle
