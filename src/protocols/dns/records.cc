#include "protocols/dns/records.h"

#include <ares.h>
#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <climits>

namespace spindle::dns {
namespace {

constexpr std::pair<ares_dns_rr_key_t, const char*> kPartNames[] = {
    {ARES_RR_A_ADDR, "address"},
    {ARES_RR_AAAA_ADDR, "address"},
    {ARES_RR_CNAME_CNAME, "value"},
    {ARES_RR_NS_NSDNAME, "value"},
    {ARES_RR_PTR_DNAME, "value"},
    {ARES_RR_TXT_DATA, "entries"},
    {ARES_RR_MX_EXCHANGE, "exchange"},
    {ARES_RR_MX_PREFERENCE, "priority"},
    {ARES_RR_SRV_TARGET, "name"},
    {ARES_RR_SRV_PORT, "port"},
    {ARES_RR_SRV_PRIORITY, "priority"},
    {ARES_RR_SRV_WEIGHT, "weight"},
    {ARES_RR_NAPTR_FLAGS, "flags"},
    {ARES_RR_NAPTR_SERVICES, "service"},
    {ARES_RR_NAPTR_REGEXP, "regexp"},
    {ARES_RR_NAPTR_REPLACEMENT, "replacement"},
    {ARES_RR_NAPTR_ORDER, "order"},
    {ARES_RR_NAPTR_PREFERENCE, "preference"},
    {ARES_RR_SOA_MNAME, "nsname"},
    {ARES_RR_SOA_RNAME, "hostmaster"},
    {ARES_RR_SOA_SERIAL, "serial"},
    {ARES_RR_SOA_REFRESH, "refresh"},
    {ARES_RR_SOA_RETRY, "retry"},
    {ARES_RR_SOA_EXPIRE, "expire"},
    {ARES_RR_SOA_MINIMUM, "minttl"},
    {ARES_RR_CAA_CRITICAL, "critical"},
    {ARES_RR_CAA_VALUE, nullptr},  // Named by the record's tag.
    {ARES_RR_TLSA_CERT_USAGE, "certUsage"},
    {ARES_RR_TLSA_SELECTOR, "selector"},
    {ARES_RR_TLSA_MATCH, "match"},
    {ARES_RR_TLSA_DATA, "data"},
};

std::string widen(const unsigned char* bytes, size_t size) {
  std::string text;
  for (size_t index = 0; index < size; ++index) {
    const unsigned char byte = bytes[index];
    if (byte >= 0x80) text.push_back(static_cast<char>(0xc0 | byte >> 6));
    text.push_back(static_cast<char>(byte >= 0x80 ? 0x80 | (byte & 0x3f) : byte));
  }
  return text;
}

Record::Part read_part(const ares_dns_rr_t* answer, ares_dns_rr_key_t key) {
  std::array<char, INET6_ADDRSTRLEN> digits{};
  size_t size = 0;
  switch (ares_dns_rr_key_datatype(key)) {
    case ARES_DATATYPE_INADDR:
      return inet_ntop(AF_INET, ares_dns_rr_get_addr(answer, key), digits.data(), digits.size());
    case ARES_DATATYPE_INADDR6:
      return inet_ntop(AF_INET6, ares_dns_rr_get_addr6(answer, key), digits.data(), digits.size());
    case ARES_DATATYPE_U8:
      return static_cast<double>(ares_dns_rr_get_u8(answer, key));
    case ARES_DATATYPE_U16:
      return static_cast<double>(ares_dns_rr_get_u16(answer, key));
    case ARES_DATATYPE_U32:
      return static_cast<double>(ares_dns_rr_get_u32(answer, key));
    case ARES_DATATYPE_NAME:
    case ARES_DATATYPE_STR: {
      const char* text = ares_dns_rr_get_str(answer, key);
      return text != nullptr ? text : "";
    }
    case ARES_DATATYPE_ABINP: {
      std::vector<std::string> pieces;
      while (pieces.size() < ares_dns_rr_get_abin_cnt(answer, key)) {
        const unsigned char* bytes = ares_dns_rr_get_abin(answer, key, pieces.size(), &size);
        pieces.push_back(widen(bytes, size));
      }
      return pieces;
    }
    default: {
      const unsigned char* bytes = ares_dns_rr_get_bin(answer, key, &size);
      return widen(bytes, size);
    }
  }
}

}  // namespace

std::vector<Record> read_answers(const ares_dns_record* response, std::string_view type) {
  std::vector<Record> records;
  unsigned alias_ttl = UINT_MAX;
  for (size_t index = 0; index < ares_dns_record_rr_cnt(response, ARES_SECTION_ANSWER); ++index) {
    const ares_dns_rr_t* answer =
        ares_dns_record_rr_get_const(response, ARES_SECTION_ANSWER, index);
    const ares_dns_rec_type_t kind = ares_dns_rr_get_type(answer);
    const unsigned ttl = std::min(alias_ttl, ares_dns_rr_get_ttl(answer));
    if (kind == ARES_REC_TYPE_CNAME) alias_ttl = ttl;
    Record record{.type = ares_dns_rec_type_tostr(kind)};
    if (type != record.type && type != "ANY") continue;
    for (const auto& [key, name] : kPartNames) {
      if (ares_dns_rr_key_to_rec_type(key) != kind) continue;
      record.parts.emplace_back(
          name != nullptr ? name : ares_dns_rr_get_str(answer, ARES_RR_CAA_TAG),
          read_part(answer, key));
    }
    if (kind == ARES_REC_TYPE_A || kind == ARES_REC_TYPE_AAAA) {
      record.parts.emplace_back("ttl", static_cast<double>(ttl));
    }
    if (!record.parts.empty()) records.push_back(std::move(record));
  }
  return records;
}

}  // namespace spindle::dns
