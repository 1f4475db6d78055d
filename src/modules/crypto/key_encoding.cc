#include <openssl/pem.h>
#include <openssl/pkcs12.h>
#include <openssl/store.h>
#include <openssl/ui.h>

#include "modules/crypto/cipher.h"
#include "modules/crypto/key.h"

namespace spindle {
namespace {

void* as_argument(const Passphrase& passphrase) { return const_cast<Passphrase*>(&passphrase); }

ossl::Pkey public_from_der(std::string_view der, std::string_view structure) {
  const uint8_t* next = ossl::data_of(der);
  const auto size = static_cast<long>(der.size());
  if (structure == "spki") return ossl::Pkey(d2i_PUBKEY(nullptr, &next, size));
  if (structure == "pkcs1") return ossl::Pkey(d2i_PublicKey(EVP_PKEY_RSA, nullptr, &next, size));
  const ossl::Certificate certificate(d2i_X509(nullptr, &next, size));
  return ossl::Pkey(certificate ? X509_get_pubkey(certificate.get()) : nullptr);
}

std::optional<std::string> pem_block(std::string_view pem, const char* label) {
  const ossl::IgnoreErrors ignored;
  uint8_t* der = nullptr;
  long size = 0;
  if (PEM_bytes_read_bio(&der, &size, nullptr, label, ossl::reader(pem).get(),
                         ossl::supply_passphrase, nullptr) != 1)
    return {};
  std::string block(as_text(ByteView(der, size)));
  OPENSSL_free(der);
  return block;
}

// What the outermost SEQUENCE holds, or nothing.
std::string_view sequence_contents(std::string_view der) {
  if (der.size() < 2 || der[0] != 0x30) return {};
  const auto length = static_cast<uint8_t>(der[1]);
  return der.substr(std::min<size_t>(der.size(), length < 0x80 ? 2 : 2 + (length & 0x7F)));
}

// A private key begins with its version, and a public one with its modulus.
bool is_private_pkcs1(std::string_view der) {
  const std::string_view fields = sequence_contents(der);
  return fields.size() >= 3 && fields.starts_with("\2\1") && (fields[2] == 0 || fields[2] == 1);
}

// Its version is followed by the SEQUENCE that names its algorithm.
bool is_plain_pkcs8(std::string_view der) {
  return is_private_pkcs1(der) && sequence_contents(der).substr(3).starts_with('\x30');
}

// It holds a SEQUENCE and an OCTET STRING, where a public key has a BIT STRING.
bool is_encrypted_pkcs8(std::string_view der) {
  const ossl::IgnoreErrors ignored;
  return Owned<X509_SIG, X509_SIG_free>(d2i_PKCS8_bio(ossl::reader(der).get(), nullptr)) != nullptr;
}

Result<Key> adopt(EVP_PKEY* parsed, bool is_private) {
  if (parsed == nullptr)
    return ossl::failure(is_private ? "Failed to read private key"
                                    : "Failed to read asymmetric key");
  ERR_clear_error();
  return Key(ossl::Pkey(parsed), is_private);
}

using KeyInfo = Owned<PKCS8_PRIV_KEY_INFO, PKCS8_PRIV_KEY_INFO_free>;

// A lattice key that has its seed is written as that alone, where OpenSSL would add the whole key.
KeyInfo key_info(const Key& key) {
  KeyInfo info(EVP_PKEY2PKCS8(key.get()));
  if (!info || !key.type().starts_with("ml-")) return info;
  const Result<Bytes> seed = write_raw_key(key, "raw-seed", false);
  if (!seed) return info;
  std::string choice{'\x80', static_cast<char>(seed->size())};
  choice += as_text(seed->span());
  const ASN1_OBJECT* algorithm = nullptr;
  PKCS8_pkey_get0(&algorithm, nullptr, nullptr, nullptr, info.get());
  PKCS8_pkey_set0(info.get(), OBJ_dup(algorithm), 0, V_ASN1_UNDEF, nullptr,
                  static_cast<uint8_t*>(OPENSSL_memdup(choice.data(), choice.size())),
                  static_cast<int>(choice.size()));
  return info;
}

bool write_pkcs8(BIO* out, const Key& key, bool as_pem, const EVP_CIPHER* cipher,
                 const std::string& secret) {
  const KeyInfo info = key_info(key);
  if (!info) return false;
  if (cipher == nullptr) {
    return (as_pem ? PEM_write_bio_PKCS8_PRIV_KEY_INFO : i2d_PKCS8_PRIV_KEY_INFO_bio)(
               out, info.get()) == 1;
  }
  const Owned<X509_SIG, X509_SIG_free> sealed(PKCS8_encrypt(
      -1, cipher, secret.c_str(), static_cast<int>(secret.size()), nullptr, 0, 0, info.get()));
  return sealed && (as_pem ? PEM_write_bio_PKCS8 : i2d_PKCS8_bio)(out, sealed.get()) == 1;
}

bool write_public(BIO* out, EVP_PKEY* key, bool as_pem, std::string_view structure) {
  if (structure == "spki")
    return (as_pem ? PEM_write_bio_PUBKEY(out, key) : i2d_PUBKEY_bio(out, key)) == 1;
  const Owned<RSA, RSA_free> rsa(EVP_PKEY_get1_RSA(key));
  return rsa && (as_pem ? PEM_write_bio_RSAPublicKey(out, rsa.get())
                        : i2d_RSAPublicKey_bio(out, rsa.get())) == 1;
}

}  // namespace

Result<Key> read_pem_key(std::string_view pem, const Passphrase& passphrase, bool wants_private) {
  static constexpr std::pair<const char*, std::string_view> kPublicBlocks[] = {
      {"PUBLIC KEY", "spki"}, {"RSA PUBLIC KEY", "pkcs1"}, {"CERTIFICATE", "x509"}};
  for (const auto& [label, structure] : kPublicBlocks) {
    if (wants_private || !pem.contains(label)) continue;
    if (const auto der = pem_block(pem, label))
      return adopt(public_from_der(*der, structure).release(), false);
  }
  return adopt(PEM_read_bio_PrivateKey(ossl::reader(pem).get(), nullptr, ossl::supply_passphrase,
                                       as_argument(passphrase)),
               wants_private);
}

Result<Key> read_der_key(std::string_view der, std::string_view structure,
                         const Passphrase& passphrase, bool wants_private) {
  if (!wants_private && (structure == "spki" || (structure == "pkcs1" && !is_private_pkcs1(der)))) {
    return adopt(public_from_der(der, structure).release(), false);
  }
  // As on Node, PKCS #8 is recognised whatever it is said to be.
  if (structure != "pkcs8" && !is_plain_pkcs8(der)) {
    const uint8_t* next = ossl::data_of(der);
    return adopt(d2i_PrivateKey(structure == "sec1" ? EVP_PKEY_EC : EVP_PKEY_RSA, nullptr, &next,
                                static_cast<long>(der.size())),
                 wants_private);
  }
  const ossl::Bio input = ossl::reader(der);
  if (is_encrypted_pkcs8(der)) {
    if (!passphrase)
      return fail(Error::type("ERR_MISSING_PASSPHRASE", "Passphrase required for encrypted key"));
    return adopt(d2i_PKCS8PrivateKey_bio(input.get(), nullptr, ossl::supply_passphrase,
                                         as_argument(passphrase)),
                 wants_private);
  }
  const KeyInfo info(d2i_PKCS8_PRIV_KEY_INFO_bio(input.get(), nullptr));
  return adopt(info ? EVP_PKCS82PKEY(info.get()) : nullptr, wants_private);
}

Result<Key> load_private_key(const std::string& url, const Passphrase& passphrase) {
  const Owned<UI_METHOD, UI_destroy_method> asker(
      UI_UTIL_wrap_read_pem_callback(ossl::supply_passphrase, 0));
  const Owned<OSSL_STORE_CTX, OSSL_STORE_close> store(
      OSSL_STORE_open(url.c_str(), asker.get(), as_argument(passphrase), nullptr, nullptr));
  if (!store || OSSL_STORE_expect(store.get(), OSSL_STORE_INFO_PKEY) != 1) return ossl::failure();
  const Owned<OSSL_STORE_INFO, OSSL_STORE_INFO_free> found(OSSL_STORE_load(store.get()));
  return adopt(found ? OSSL_STORE_INFO_get1_PKEY(found.get()) : nullptr, true);
}

Result<Bytes> write_key(const Key& key, bool as_pem, std::string_view structure,
                        const std::optional<std::string>& cipher, const Passphrase& passphrase) {
  const EVP_CIPHER* algorithm = cipher ? fetch_cipher(*cipher) : nullptr;
  if (cipher && algorithm == nullptr) return fail(unknown_cipher());
  // Given a cipher and a null passphrase, OpenSSL would prompt on the terminal.
  const std::string secret = passphrase.value_or("");
  const auto size = static_cast<int>(secret.size());
  const ossl::Bio out = ossl::writer();
  bool is_written = false;
  if (!key.is_private()) {
    is_written = write_public(out.get(), key.get(), as_pem, structure);
  } else if (structure == "pkcs8") {
    is_written = write_pkcs8(out.get(), key, as_pem, algorithm, secret);
  } else if (as_pem) {
    is_written =
        PEM_write_bio_PrivateKey_traditional(out.get(), key.get(), algorithm, ossl::data_of(secret),
                                             size, nullptr, nullptr) == 1;
  } else {
    is_written = i2d_PrivateKey_bio(out.get(), key.get()) == 1;
  }
  if (!is_written) return ossl::failure("Failed to encode key");
  ERR_clear_error();
  return Bytes::copy_of(as_bytes(ossl::contents(out)));
}

}  // namespace spindle
