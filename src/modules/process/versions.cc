#include "modules/process/versions.h"

#include <ares.h>
#include <brotli/encode.h>
#include <nghttp2/nghttp2ver.h>
#include <openssl/crypto.h>
#include <sqlite3.h>
#include <unicode/uchar.h>
#include <unicode/uvernum.h>
#include <v8-initialization.h>
#include <zlib.h>
#include <zstd.h>

namespace spindle {

std::string_view spindle_version() { return SPINDLE_VERSION; }

std::vector<std::pair<std::string_view, std::string>> component_versions() {
  const uint32_t brotli = BrotliEncoderVersion();
  return {
      {"node", std::string(kNodeVersion)},
      {"ares", ares_version(nullptr)},
      {"brotli", std::to_string(brotli >> 24) + "." + std::to_string(brotli >> 12 & 0xfff) + "." +
                     std::to_string(brotli & 0xfff)},
      {"icu", U_ICU_VERSION},
      {"modules", "147"},
      {"napi", "10"},
      {"nghttp2", NGHTTP2_VERSION},
      {"openssl", OpenSSL_version(OPENSSL_VERSION_STRING)},
      {"spindle", SPINDLE_VERSION},
      {"sqlite", sqlite3_libversion()},
      {"unicode", U_UNICODE_VERSION},
      {"v8", v8::V8::GetVersion()},
      {"zlib", zlibVersion()},
      {"zstd", ZSTD_versionString()},
  };
}

}  // namespace spindle
