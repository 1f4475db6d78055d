#include "protocols/tls/openssl.h"

#include <openssl/pkcs12.h>

#include <algorithm>
#include <array>
#include <climits>

namespace spindle::ossl {
namespace {

std::string describe(unsigned long code) {
  std::array<char, 256> text{};
  ERR_error_string_n(code, text.data(), text.size());
  return text.data();
}

std::string_view code_prefix(int library) {
  static constexpr std::pair<int, std::string_view> kPrefixes[] = {
      {ERR_LIB_SSL, "SSL_"},
      {ERR_LIB_SYS, "OSSL_SYS_"},
      {ERR_LIB_BN, "OSSL_BN_"},
      {ERR_LIB_RSA, "OSSL_RSA_"},
      {ERR_LIB_DH, "OSSL_DH_"},
      {ERR_LIB_EVP, "OSSL_EVP_"},
      {ERR_LIB_OBJ, "OSSL_OBJ_"},
      {ERR_LIB_PEM, "OSSL_PEM_"},
      {ERR_LIB_DSA, "OSSL_DSA_"},
      {ERR_LIB_X509, "OSSL_X509_"},
      {ERR_LIB_ASN1, "OSSL_ASN1_"},
      {ERR_LIB_EC, "OSSL_EC_"},
      {ERR_LIB_CRYPTO, "OSSL_CRYPTO_"},
      {ERR_LIB_BIO, "OSSL_BIO_"},
      {ERR_LIB_PKCS7, "OSSL_PKCS7_"},
      {ERR_LIB_X509V3, "OSSL_X509V3_"},
      {ERR_LIB_PKCS12, "OSSL_PKCS12_"},
      {ERR_LIB_RAND, "OSSL_RAND_"},
      {ERR_LIB_UI, "OSSL_UI_"},
      {ERR_LIB_OSSL_STORE, "OSSL_OSSL_STORE_"},
      {ERR_LIB_SM2, "OSSL_SM2_"},
  };
  const auto* found =
      std::ranges::find(kPrefixes, library, &std::pair<int, std::string_view>::first);
  return found != std::end(kPrefixes) ? found->second : "OSSL_";
}

std::string code_for(int library, std::string_view reason) {
  std::string code = "ERR_";
  code += code_prefix(library);
  for (const char c : reason) code += c == ' ' ? '_' : static_cast<char>(std::toupper(c));
  return code;
}

Error error_for(unsigned long code, int named_after, std::string_view message) {
  const char* library = ERR_lib_error_string(code);
  const char* reason = ERR_reason_error_string(code);
  Error error = Error::plain(reason != nullptr ? code_for(named_after, reason) : "", message);
  if (library != nullptr) error = std::move(error).with("library", library);
  return reason != nullptr ? std::move(error).with("reason", reason) : error;
}

}  // namespace

std::string describe_queued_error() { return describe(ERR_peek_error()); }

Error take_error(std::string_view fallback) {
  const unsigned long first = ERR_get_error();
  if (first == 0) return Error::plain("", fallback);
  std::string stack;
  while (const unsigned long later = ERR_get_error()) {
    stack.insert(0, describe(later) + (stack.empty() ? "" : "\n"));
  }
  Error error = error_for(first, ERR_GET_LIB(first), describe(first));
  return stack.empty() ? error : std::move(error).with("opensslErrorStack", stack);
}

Error take_connection_error() {
  const unsigned long first = ERR_peek_error();
  if (first == 0) return take_error();
  const Bio text = writer();
  ERR_print_errors(text.get());
  return error_for(first, ERR_LIB_SSL, contents(text));
}

std::unexpected<Error> instead(Error error) {
  ERR_clear_error();
  return fail(std::move(error));
}

Bio reader(std::string_view text) {
  return Bio(BIO_new_mem_buf(text.empty() ? "" : text.data(),
                             static_cast<int>(std::min<size_t>(text.size(), INT_MAX))));
}

Bio writer() { return Bio(BIO_new(BIO_s_mem())); }

std::string_view contents(const Bio& written) {
  char* text = nullptr;
  const long size = BIO_get_mem_data(written.get(), &text);
  return {text, static_cast<size_t>(size)};
}

int supply_passphrase(char* into, int room, int /*writing*/, void* passphrase) {
  const auto* text = static_cast<const std::optional<std::string>*>(passphrase);
  if (text == nullptr || !*text || std::cmp_greater((*text)->size(), room)) return -1;
  return static_cast<int>((*text)->copy(into, room));
}

Number to_number(std::string_view big_endian) {
  return Number(BN_bin2bn(data_of(big_endian), static_cast<int>(big_endian.size()), nullptr));
}

Result<Bytes> to_bytes(const BIGNUM* number, size_t width) {
  Result<Bytes> bytes = Bytes::allocate(std::max<size_t>(width, BN_num_bytes(number)));
  if (bytes) BN_bn2binpad(number, bytes->data(), static_cast<int>(bytes->size()));
  return bytes;
}

Certificate share(X509* certificate) {
  if (certificate != nullptr) X509_up_ref(certificate);
  return Certificate(certificate);
}

Result<Bundle> read_pkcs12(std::string_view der, const std::optional<std::string>& passphrase) {
  const Owned<PKCS12, PKCS12_free> file(d2i_PKCS12_bio(reader(der).get(), nullptr));
  EVP_PKEY* key = nullptr;
  X509* certificate = nullptr;
  STACK_OF(X509)* others = nullptr;
  if (!file || PKCS12_parse(file.get(), passphrase ? passphrase->c_str() : nullptr, &key,
                            &certificate, &others) != 1) {
    return failure();
  }
  Bundle bundle{Pkey(key), Certificate(certificate)};
  while (X509* other = sk_X509_shift(others)) bundle.others.emplace_back(other);
  sk_X509_free(others);
  ERR_clear_error();
  return bundle;
}

}  // namespace spindle::ossl
