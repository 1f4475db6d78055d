#pragma once

#include <array>

#include "protocols/tls/openssl.h"

namespace spindle {

// Null if no provider has one by that name. It is borrowed until this thread's next call.
const EVP_CIPHER* fetch_cipher(const std::string& name);
Error unknown_cipher();

// One encryption or decryption, in any mode. The calls that return a bool are refused, with false,
// when the mode or the order of calls does not allow them.
class Cipher {
 public:
  static Result<Cipher> start(const std::string& name, bool encrypts, std::string_view key,
                              std::string_view iv, std::optional<uint32_t> tag_size);

  Result<Bytes> update(ByteView input);
  Result<Bytes> finish();

  bool set_padding(bool pads);
  // One of the provider's textual parameters, such as "cts_mode".
  Result<void> set_option(const std::string& name, std::string value);
  Result<bool> set_associated_data(ByteView data, std::optional<int> message_size);
  Result<bool> set_tag(ByteView tag);
  // Only after an authenticated encryption has finished.
  std::optional<ByteView> tag() const;

 private:
  Result<void> prepare_authentication(const std::string& name, size_t iv_size,
                                      std::optional<uint32_t> tag_size);
  Result<void> check_message_size(size_t size) const;
  // Whether the whole message has to come in one `update`.
  bool is_single_pass() const;
  bool control(int request, size_t size, void* memory);

  Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free> context_;  // Null once finished.
  std::array<uint8_t, 16> tag_{};
  size_t tag_size_ = 0;  // Zero unless the mode authenticates.
  size_t longest_message_ = SIZE_MAX;
  int mode_ = 0;
  bool encrypts_ = false;
  bool has_tag_ = false;
  bool has_message_ = false;
  bool is_forged_ = false;  // CCM finds out in `update`, and says so in `finish`.
};

}  // namespace spindle
