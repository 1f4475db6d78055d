#include <openssl/x509v3.h>

#include <cstdio>

#include "modules/crypto/certificate.h"

namespace spindle {
namespace {

std::string_view text_of(const ASN1_STRING* string) {
  return as_text(ByteView(ASN1_STRING_get0_data(string), ASN1_STRING_length(string)));
}

std::string hex(const char* format, unsigned value) {
  std::array<char, 8> digits{};
  return {digits.data(),
          static_cast<size_t>(std::snprintf(digits.data(), digits.size(), format, value))};
}

// Bytes beyond ASCII are left alone only in text that is known to be UTF-8.
std::string quoted_if_needed(std::string_view name, bool is_utf8) {
  const auto is_unprintable = [&](uint8_t c) {
    return c < ' ' || c == 0x7F || (c > 0x7F && !is_utf8);
  };
  if (name.find_first_of("\"\\,'") == std::string_view::npos &&
      std::ranges::none_of(as_bytes(name), is_unprintable))
    return std::string(name);
  std::string quoted = "\"";
  for (const uint8_t c : as_bytes(name)) {
    if (c == '"' || c == '\\') quoted += '\\';
    if (c == ',' || is_unprintable(c))
      quoted += hex("\\u%04x", c);
    else
      quoted += static_cast<char>(c);
  }
  return quoted + '"';
}

std::string describe_address(ByteView address) {
  if (address.size() != 4 && address.size() != 16)
    return "<invalid length=" + std::to_string(address.size()) + ">";
  const bool is_v6 = address.size() == 16;
  std::string text;
  for (size_t at = 0; at < address.size(); at += is_v6 ? 2 : 1) {
    if (at > 0) text += is_v6 ? ':' : '.';
    text += is_v6 ? hex("%X", (address[at] << 8U) | address[at + 1]) : std::to_string(address[at]);
  }
  return text;
}

std::string describe_other(const OTHERNAME& other) {
  static constexpr std::pair<int, std::string_view> kKinds[] = {
      {NID_id_on_SmtpUTF8Mailbox, "SmtpUTF8Mailbox:"},
      {NID_XmppAddr, "XmppAddr:"},
      {NID_SRVName, "SRVName:"},
      {NID_ms_upn, "UPN:"},
      {NID_NAIRealm, "NAIRealm:"}};
  for (const auto& [kind, prefix] : kKinds) {
    const bool is_utf8 = kind != NID_SRVName;
    if (kind == OBJ_obj2nid(other.type_id) &&
        other.value->type == (is_utf8 ? V_ASN1_UTF8STRING : V_ASN1_IA5STRING)) {
      return quoted_if_needed(std::string(prefix).append(text_of(other.value->value.asn1_string)),
                              is_utf8);
    }
  }
  return "<unsupported>";
}

std::string describe(const GENERAL_NAME& name) {
  switch (name.type) {
    case GEN_DNS:
      return "DNS:" + quoted_if_needed(text_of(name.d.dNSName), false);
    case GEN_EMAIL:
      return "email:" + quoted_if_needed(text_of(name.d.rfc822Name), false);
    case GEN_URI:
      return "URI:" + quoted_if_needed(text_of(name.d.uniformResourceIdentifier), false);
    case GEN_IPADD:
      return "IP Address:" + describe_address(as_bytes(text_of(name.d.iPAddress)));
    case GEN_RID:
      return "Registered ID:" + describe_identifier(name.d.registeredID);
    case GEN_OTHERNAME:
      return "othername:" + describe_other(*name.d.otherName);
    case GEN_DIRNAME: {
      const ossl::Bio out = ossl::writer();
      X509_NAME_print_ex(out.get(), name.d.directoryName, 0,
                         XN_FLAG_RFC2253 & ~(ASN1_STRFLGS_ESC_MSB | ASN1_STRFLGS_ESC_CTRL));
      return "DirName:" + quoted_if_needed(ossl::contents(out), true);
    }
    case GEN_X400:
      return "X400Name:<unsupported>";
    default:
      return "EdiPartyName:<unsupported>";
  }
}

}  // namespace

std::string describe_identifier(const ASN1_OBJECT* identifier, bool is_numeric) {
  std::array<char, 256> text{};
  OBJ_obj2txt(text.data(), text.size(), identifier, int{is_numeric});
  return text.data();
}

std::optional<std::string> alternative_names(const ossl::Certificate& certificate) {
  const ossl::IgnoreErrors ignored;
  const Owned<GENERAL_NAMES, GENERAL_NAMES_free> names(static_cast<GENERAL_NAMES*>(
      X509_get_ext_d2i(certificate.get(), NID_subject_alt_name, nullptr, nullptr)));
  if (!names) return {};
  std::string text;
  for (int index = 0; index < sk_GENERAL_NAME_num(names.get()); ++index) {
    text += (index > 0 ? ", " : "") + describe(*sk_GENERAL_NAME_value(names.get(), index));
  }
  return text;
}

std::optional<std::string> access_descriptions(const ossl::Certificate& certificate) {
  const ossl::IgnoreErrors ignored;
  const Owned<AUTHORITY_INFO_ACCESS, AUTHORITY_INFO_ACCESS_free> entries(
      static_cast<AUTHORITY_INFO_ACCESS*>(
          X509_get_ext_d2i(certificate.get(), NID_info_access, nullptr, nullptr)));
  if (!entries) return {};
  std::string text;
  for (int index = 0; index < sk_ACCESS_DESCRIPTION_num(entries.get()); ++index) {
    const ACCESS_DESCRIPTION* entry = sk_ACCESS_DESCRIPTION_value(entries.get(), index);
    text += (index > 0 ? "\n" : "") + describe_identifier(entry->method, false) + " - " +
            describe(*entry->location);
  }
  return text;
}

}  // namespace spindle
