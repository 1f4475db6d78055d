#pragma once

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/x509.h>

#include <memory>
#include <optional>
#include <string>

#include "base/bytes.h"
#include "base/owned.h"

// Ownership and errors for OpenSSL. Every function leaves its thread's error queue empty.
namespace spindle::ossl {

using Bio = Owned<BIO, BIO_free_all>;
using Number = Owned<BIGNUM, BN_clear_free>;
using Pkey = Owned<EVP_PKEY, EVP_PKEY_free>;
using PkeyContext = Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free>;
using DigestContext = Owned<EVP_MD_CTX, EVP_MD_CTX_free>;
using Certificate = Owned<X509, X509_free>;

// Empties the error queue into an error with Node's `code`, `library` and `reason`. If the queue
// is empty the error has only `fallback` for its message.
Error take_error(std::string_view fallback = "OpenSSL operation failed");
// The same with an ERR_SSL code, and a message that has details such as the number of an alert.
Error take_connection_error();

// "error:...", for the oldest entry of the queue, which stays there.
std::string describe_queued_error();

inline std::unexpected<Error> failure(std::string_view fallback = "OpenSSL operation failed") {
  return fail(take_error(fallback));
}

// For a failure that is reported in other words than OpenSSL's.
std::unexpected<Error> instead(Error error);
inline std::unexpected<Error> operation_failed(std::string_view message) {
  return instead(Error::plain("ERR_CRYPTO_OPERATION_FAILED", message));
}

// Discards, as it ends, the errors of calls whose failure was an answer.
struct IgnoreErrors {
  IgnoreErrors() = default;
  IgnoreErrors(const IgnoreErrors&) = delete;
  IgnoreErrors& operator=(const IgnoreErrors&) = delete;
  ~IgnoreErrors() { ERR_clear_error(); }
};

// Borrows `text`.
Bio reader(std::string_view text);
Bio writer();
std::string_view contents(const Bio& written);

// A PEM password callback whose argument is a `const std::optional<std::string>*`, or null. It
// never prompts.
int supply_passphrase(char* into, int room, int writing, void* passphrase);

Number to_number(std::string_view big_endian);
// Big-endian, and padded to at least `width` bytes.
Result<Bytes> to_bytes(const BIGNUM* number, size_t width = 0);
Certificate share(X509* certificate);

// Calls `produce(null, &size)` for the size and `produce(memory, &size)` for the bytes.
template <class Produce>
Result<Bytes> sized_output(Produce produce) {
  size_t size = 0;
  if (produce(nullptr, &size) <= 0) return failure();
  Result<Bytes> bytes = Bytes::allocate(size + 1);
  if (!bytes) return bytes;
  if (produce(bytes->data(), &size) <= 0) return failure();
  return bytes->resize(size).transform([&] { return std::move(*bytes); });
}

template <class T, class Encode>
Result<Bytes> to_der(T* object, Encode encode) {
  return sized_output([&](uint8_t* into, size_t* size) {
    const int written = encode(object, into != nullptr ? &into : nullptr);
    *size = static_cast<size_t>(written);
    return written;
  });
}

inline const uint8_t* data_of(std::string_view text) { return as_bytes(text).data(); }

// The contents of a PKCS #12 file. Any of them may be missing.
struct Bundle {
  Pkey key;
  Certificate certificate;
  std::vector<Certificate> others;
};
Result<Bundle> read_pkcs12(std::string_view der, const std::optional<std::string>& passphrase);

}  // namespace spindle::ossl
