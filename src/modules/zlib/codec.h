#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "base/pinned.h"

namespace spindle {

// Node's numbers, which scripts see in `zlib.constants`.
enum class CodecMode : uint8_t {
  kDeflate = 1,
  kInflate,
  kGzip,
  kGunzip,
  kDeflateRaw,
  kInflateRaw,
  kUnzip,
  kBrotliDecode,
  kBrotliEncode,
  kZstdCompress,
  kZstdDecompress,
};

struct CodecSettings {
  CodecMode mode{};
  // For zlib: window bits, level, memory level and strategy. Otherwise pairs of key and value.
  std::vector<int> parameters;
  std::string dictionary;
  std::optional<uint64_t> pledged_size;
  bool stops_at_first_end = false;  // Otherwise further gzip members or zstd frames are read.

  bool operator==(const CodecSettings&) const = default;
};

// One compression or decompression stream. One thread at a time may use it.
class Codec : Pinned {
 public:
  static Result<std::unique_ptr<Codec>> create(const CodecSettings& settings);
  virtual ~Codec() = default;

  // Works until the output is full or nothing more can be done, and shortens both spans by what it
  // used. `flush` is in the library's own numbers. Input left with room to spare is past the end.
  virtual Result<void> step(ByteView& input, ByteSpan& output, int flush) = 0;
  virtual Result<void> reset() = 0;
  // Takes effect from the next step.
  virtual void tune(int /*level*/, int /*strategy*/) {}
};

Result<std::unique_ptr<Codec>> create_zlib_codec(const CodecSettings& settings);
Result<std::unique_ptr<Codec>> create_brotli_codec(const CodecSettings& settings);
Result<std::unique_ptr<Codec>> create_zstd_codec(const CodecSettings& settings);

std::unexpected<Error> codec_failure(std::string_view code, int number, std::string_view message);
std::unexpected<Error> truncated_input();
std::unexpected<Error> refused_settings(std::string_view message);

struct CodecOutput {
  Bytes bytes;
  size_t consumed = 0;
  bool has_more = false;         // The limit was reached first.
  std::optional<Error> failure;  // What stopped it after `bytes`.
};

// Steps until the codec can do no more, or has made `limit` bytes.
Result<CodecOutput> drain(Codec& codec, ByteView input, int flush, size_t limit);
// A whole stream at once.
Result<CodecOutput> convert_whole(const CodecSettings& settings, ByteView input, int flush,
                                  size_t limit);

}  // namespace spindle
