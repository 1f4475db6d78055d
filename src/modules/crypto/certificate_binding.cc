// X.509 certificates, PKCS #12 bundles and signed public keys (SPKAC).
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include "engine/binding.h"
#include "modules/crypto/certificate.h"
#include "modules/crypto/digest.h"
#include "modules/crypto/key.h"

namespace spindle {
namespace {

using ossl::Certificate;

// PEM, or else DER. A failure is that of reading it as PEM.
Result<Certificate> parse(std::string_view data) {
  Certificate certificate(
      PEM_read_bio_X509_AUX(ossl::reader(data).get(), nullptr, ossl::supply_passphrase, nullptr));
  if (!certificate) certificate.reset(d2i_X509_bio(ossl::reader(data).get(), nullptr));
  if (!certificate) return ossl::failure();
  ERR_clear_error();
  return certificate;
}

template <class Print>
std::string printed(Print print) {
  const ossl::IgnoreErrors ignored;
  const ossl::Bio out = ossl::writer();
  print(out.get());
  return std::string(ossl::contents(out));
}

std::string pem(const Certificate& certificate) {
  return printed([&](BIO* out) { PEM_write_bio_X509(out, certificate.get()); });
}

Result<Bytes> der(const Certificate& certificate) {
  return ossl::to_der(certificate.get(), i2d_X509);
}

const X509_NAME* name_in(const Certificate& certificate, bool of_issuer) {
  return of_issuer ? X509_get_issuer_name(certificate.get())
                   : X509_get_subject_name(certificate.get());
}

std::string name_text(const Certificate& certificate, bool of_issuer) {
  constexpr unsigned long kOnePerLine = ASN1_STRFLGS_ESC_2253 | ASN1_STRFLGS_ESC_CTRL |
                                        ASN1_STRFLGS_UTF8_CONVERT | XN_FLAG_SEP_MULTILINE |
                                        XN_FLAG_FN_SN;
  return printed(
      [&](BIO* out) { X509_NAME_print_ex(out, name_in(certificate, of_issuer), 0, kOnePerLine); });
}

std::vector<std::pair<std::string, std::string>> name_entries(const Certificate& certificate,
                                                              bool of_issuer) {
  const X509_NAME* name = name_in(certificate, of_issuer);
  std::vector<std::pair<std::string, std::string>> entries;
  for (int index = 0; index < X509_NAME_entry_count(name); ++index) {
    const X509_NAME_ENTRY* entry = X509_NAME_get_entry(name, index);
    const ASN1_OBJECT* type = X509_NAME_ENTRY_get_object(entry);
    const int known = OBJ_obj2nid(type);
    entries.emplace_back(
        known != NID_undef ? OBJ_nid2sn(known) : describe_identifier(type), printed([&](BIO* out) {
          uint8_t* text = nullptr;
          const int size = ASN1_STRING_to_UTF8(&text, X509_NAME_ENTRY_get_data(entry));
          BIO_write(out, text, size);
          OPENSSL_free(text);
        }));
  }
  return entries;
}

// As text, and as milliseconds since 1970.
std::pair<std::string, double> validity(const Certificate& certificate, bool wants_end) {
  const ASN1_TIME* time =
      wants_end ? X509_get0_notAfter(certificate.get()) : X509_get0_notBefore(certificate.get());
  std::tm parts{};
  ASN1_TIME_to_tm(time, &parts);
  return {printed([&](BIO* out) { ASN1_TIME_print(out, time); }),
          1000.0 * static_cast<double>(timegm(&parts))};
}

std::string take_text(char* text) {
  std::string copy = text != nullptr ? text : "";
  OPENSSL_free(text);
  return copy;
}

std::string fingerprint(const Certificate& certificate, Digest digest) {
  std::array<uint8_t, EVP_MAX_MD_SIZE> bytes{};
  unsigned size = 0;
  X509_digest(certificate.get(), digest.algorithm, bytes.data(), &size);
  return take_text(OPENSSL_buf2hexstr(bytes.data(), size));
}

std::string serial_number(const Certificate& certificate) {
  const ossl::Number number(ASN1_INTEGER_to_BN(X509_get0_serialNumber(certificate.get()), nullptr));
  return take_text(number ? BN_bn2hex(number.get()) : nullptr);
}

std::optional<std::vector<std::string>> extended_usages(const Certificate& certificate) {
  const ossl::IgnoreErrors ignored;
  const Owned<EXTENDED_KEY_USAGE, EXTENDED_KEY_USAGE_free> usages(static_cast<EXTENDED_KEY_USAGE*>(
      X509_get_ext_d2i(certificate.get(), NID_ext_key_usage, nullptr, nullptr)));
  if (!usages) return {};
  std::vector<std::string> names(sk_ASN1_OBJECT_num(usages.get()));
  for (int index = 0; std::string& name : names)
    name = describe_identifier(sk_ASN1_OBJECT_value(usages.get(), index++));
  return names;
}

// Its name, if OpenSSL knows one, and its identifier.
std::pair<std::optional<const char*>, std::string> signature_algorithm(
    const Certificate& certificate) {
  const X509_ALGOR* algorithm = nullptr;
  X509_get0_signature(nullptr, &algorithm, certificate.get());
  const int known = OBJ_obj2nid(algorithm->algorithm);
  return {known != NID_undef ? std::optional(OBJ_nid2ln(known)) : std::nullopt,
          describe_identifier(algorithm->algorithm)};
}

Result<Key> public_key(const Certificate& certificate) {
  ossl::Pkey key(X509_get_pubkey(certificate.get()));
  if (!key) return ossl::failure();
  return Key(std::move(key), false);
}

bool is_authority(const Certificate& certificate) {
  const ossl::IgnoreErrors ignored;
  return X509_check_ca(certificate.get()) == 1;
}

Result<bool> match_outcome(int outcome) {
  if (outcome == -2) return ossl::instead(Error::type("ERR_INVALID_ARG_VALUE", "Invalid name"));
  if (outcome < 0) return ossl::failure();
  return outcome == 1;
}

// The name in the certificate that matched.
Result<std::optional<std::string>> check_host(const Certificate& certificate,
                                              const std::string& host, unsigned flags) {
  char* matched = nullptr;
  const int outcome =
      X509_check_host(certificate.get(), host.c_str(), host.size(), flags, &matched);
  const std::string name = take_text(matched);
  return match_outcome(outcome).transform(
      [&](bool found) { return found ? std::optional(name) : std::nullopt; });
}

Result<bool> check_email(const Certificate& certificate, const std::string& address,
                         unsigned flags) {
  return match_outcome(X509_check_email(certificate.get(), address.c_str(), address.size(), flags));
}

Result<bool> check_address(const Certificate& certificate, const std::string& address,
                           unsigned flags) {
  return match_outcome(
      address.contains('\0') ? -2 : X509_check_ip_asc(certificate.get(), address.c_str(), flags));
}

bool was_issued_by(const Certificate& certificate, const Certificate& issuer) {
  const ossl::IgnoreErrors ignored;
  return X509_check_issued(issuer.get(), certificate.get()) == X509_V_OK;
}

bool belongs_to(const Certificate& certificate, const Key& key) {
  const ossl::IgnoreErrors ignored;
  return X509_check_private_key(certificate.get(), key.get()) == 1;
}

bool was_signed_by(const Certificate& certificate, const Key& key) {
  const ossl::IgnoreErrors ignored;
  return X509_verify(certificate.get(), key.get()) > 0;
}

using BundleParts =
    std::tuple<std::optional<Key>, std::optional<Certificate>, std::vector<Certificate>>;

Result<BundleParts> parse_bundle(std::string_view data, const Passphrase& passphrase) {
  Result<ossl::Bundle> bundle = ossl::read_pkcs12(data, passphrase);
  if (!bundle &&
      (bundle.error().code().empty() || bundle.error().code().starts_with("ERR_OSSL_ASN1"))) {
    return ossl::operation_failed("Input is not a valid PKCS#12 structure");
  }
  if (!bundle) return fail(bundle.error());
  return BundleParts{bundle->key ? std::optional(Key(std::move(bundle->key), true)) : std::nullopt,
                     std::move(bundle->certificate), std::move(bundle->others)};
}

// The challenge, the public key as PEM, and whether that key signed them. Absent if malformed.
std::optional<std::tuple<std::string, std::string, bool>> read_spkac(std::string_view base64) {
  const ossl::IgnoreErrors ignored;
  if (base64.empty() || base64.size() > INT_MAX) return {};
  const Owned<NETSCAPE_SPKI, NETSCAPE_SPKI_free> request(
      NETSCAPE_SPKI_b64_decode(base64.data(), static_cast<int>(base64.size())));
  const ossl::Pkey key(request ? NETSCAPE_SPKI_get_pubkey(request.get()) : nullptr);
  if (!key) return {};
  const ASN1_STRING* challenge = request->spkac->challenge;
  return std::tuple{std::string(as_text(
                        ByteView(ASN1_STRING_get0_data(challenge), ASN1_STRING_length(challenge)))),
                    printed([&](BIO* out) { PEM_write_bio_PUBKEY(out, key.get()); }),
                    NETSCAPE_SPKI_verify(request.get(), key.get()) > 0};
}

constexpr js::Member kMembers[] = {
    js::function<&parse>("parse"),
    js::function<&pem>("pem"),
    js::function<&der>("der"),
    js::function<&name_text>("nameText"),
    js::function<&name_entries>("nameEntries"),
    js::function<&alternative_names>("alternativeNames"),
    js::function<&access_descriptions>("accessDescriptions"),
    js::function<&validity>("validity"),
    js::function<&fingerprint>("fingerprint"),
    js::function<&serial_number>("serialNumber"),
    js::function<&extended_usages>("extendedUsages"),
    js::function<&signature_algorithm>("signatureAlgorithm"),
    js::function<&public_key>("publicKey"),
    js::function<&is_authority>("isAuthority"),
    js::function<&check_host>("checkHost"),
    js::function<&check_email>("checkEmail"),
    js::function<&check_address>("checkAddress"),
    js::function<&was_issued_by>("wasIssuedBy"),
    js::function<&belongs_to>("belongsTo"),
    js::function<&was_signed_by>("wasSignedBy"),
    js::function<&parse_bundle>("parseBundle"),
    js::function<&read_spkac>("readSpkac"),
    js::constant("ALWAYS_CHECK_SUBJECT", X509_CHECK_FLAG_ALWAYS_CHECK_SUBJECT),
    js::constant("NEVER_CHECK_SUBJECT", X509_CHECK_FLAG_NEVER_CHECK_SUBJECT),
    js::constant("NO_WILDCARDS", X509_CHECK_FLAG_NO_WILDCARDS),
    js::constant("NO_PARTIAL_WILDCARDS", X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS),
    js::constant("MULTI_LABEL_WILDCARDS", X509_CHECK_FLAG_MULTI_LABEL_WILDCARDS),
    js::constant("SINGLE_LABEL_SUBDOMAINS", X509_CHECK_FLAG_SINGLE_LABEL_SUBDOMAINS),
    js::type<CertificateHandle>("CertificateHandle"),
};

}  // namespace

extern constexpr js::Module kCertificateBinding{"certificate", kMembers};

}  // namespace spindle
