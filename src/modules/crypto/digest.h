#pragma once

#include "engine/convert.h"
#include "protocols/tls/openssl.h"

namespace spindle {

// A hash algorithm. A script passes the number that `findDigest` gave it; any thread may use it.
struct Digest {
  const EVP_MD* algorithm = nullptr;
};

template <>
struct js::Convert<Digest> {
  static constexpr TypeInfo kType{.name = "number"};
  static bool read(Realm& realm, Value value, Digest& out);
};

inline const EVP_MD* algorithm_of(const std::optional<Digest>& digest) {
  return digest ? digest->algorithm : nullptr;
}

// Null if there is none by that name. Each is fetched once, and lives as long as the process.
const EVP_MD* fetch_digest(const std::string& name);

// The number by which this realm's scripts will name the digest.
std::optional<uint32_t> find_digest(Realm& realm, const std::string& name);

// Gathers the names of algorithms, for OpenSSL's `..._names_do_all`.
void collect_name(const char* name, void* names);

}  // namespace spindle
