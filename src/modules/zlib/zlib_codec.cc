// zlib-ng writes the same formats about twice as fast: see bench/programs/compression.cjs.
#include <zlib-ng.h>

#include <algorithm>
#include <array>

#include "modules/zlib/codec.h"

namespace spindle {
namespace {

class ZlibCodec final : public Codec {
 public:
  explicit ZlibCodec(CodecSettings settings) : settings_(std::move(settings)) {}
  ~ZlibCodec() override {
    if (is_open_) compresses() ? zng_deflateEnd(&stream_) : zng_inflateEnd(&stream_);
  }

  Result<void> step(ByteView& input, ByteSpan& output, int flush) override {
    // Opened here, so that its quarter megabyte is set up on the pool and only when used.
    if (!is_open_ && !open()) return refused_settings("Initialization failed");
    while (true) {
      const size_t offered = std::min<size_t>(input.size(), UINT32_MAX);
      const size_t room = std::min<size_t>(output.size(), UINT32_MAX);
      stream_.next_in = input.data();
      stream_.avail_in = offered;
      stream_.next_out = output.data();
      stream_.avail_out = room;
      const int kind = offered < input.size() ? Z_NO_FLUSH : flush;
      const int status = compresses() ? compress(kind) : decompress(kind);
      input = input.subspan(offered - stream_.avail_in);
      output = output.subspan(room - stream_.avail_out);
      if (status == Z_STREAM_END) return {};
      if (status != Z_OK && status != Z_BUF_ERROR) return failure(status);
      if (output.empty()) return {};
      if (stream_.avail_out == 0 || (stream_.avail_in == 0 && !input.empty())) continue;
      return flush == Z_FINISH ? truncated_input() : Result<void>();
    }
  }

  Result<void> reset() override {
    if (!is_open_) return {};
    first_byte_.reset();
    const int status = compresses() ? zng_deflateReset(&stream_) : zng_inflateReset(&stream_);
    return status == Z_OK && prime() ? Result<void>() : failure(Z_STREAM_ERROR);
  }

  void tune(int level, int strategy) override {
    settings_.parameters[kLevel] = level;
    settings_.parameters[kStrategy] = strategy;
    needs_tuning_ = is_open_;
  }

  enum Parameter : uint8_t { kWindowBits, kLevel, kMemoryLevel, kStrategy, kParameterCount };

 private:
  using enum CodecMode;

  bool compresses() const {
    return settings_.mode == kDeflate || settings_.mode == kGzip || settings_.mode == kDeflateRaw;
  }

  bool open() {
    const std::vector<int>& given = settings_.parameters;
    int bits = given[kWindowBits];
    if (settings_.mode == kGzip || settings_.mode == kGunzip) bits += 16;
    if (settings_.mode == kUnzip) bits += 32;
    if (settings_.mode == kDeflateRaw) bits = -std::max(bits, 9);
    if (settings_.mode == kInflateRaw) bits = -bits;
    is_open_ = Z_OK == (compresses() ? zng_deflateInit2(&stream_, given[kLevel], Z_DEFLATED, bits,
                                                        given[kMemoryLevel], given[kStrategy])
                                     : zng_inflateInit2(&stream_, bits));
    return is_open_ && prime();
  }

  int set_dictionary() {
    const ByteView words = as_bytes(settings_.dictionary);
    return (compresses() ? zng_deflateSetDictionary : zng_inflateSetDictionary)(
        &stream_, words.data(), words.size());
  }

  // A zlib stream asks for its dictionary when it is read, and gzip has none.
  bool prime() {
    const CodecMode mode = settings_.mode;
    const bool is_needed = mode == kDeflate || mode == kDeflateRaw || mode == kInflateRaw;
    return !is_needed || settings_.dictionary.empty() || set_dictionary() == Z_OK;
  }

  int compress(int flush) {
    if (needs_tuning_) {
      const uint32_t held = std::exchange(stream_.avail_in, 0);
      needs_tuning_ = Z_BUF_ERROR == zng_deflateParams(&stream_, settings_.parameters[kLevel],
                                                       settings_.parameters[kStrategy]);
      stream_.avail_in = held;
    }
    return zng_deflate(&stream_, flush);
  }

  int decompress(int flush) {
    constexpr uint8_t kGzipMark = 0x1f;  // No zlib header begins so.
    if (!first_byte_ && stream_.avail_in > 0) first_byte_ = *stream_.next_in;
    int status = zng_inflate(&stream_, flush);
    if (status == Z_NEED_DICT && !settings_.dictionary.empty() && set_dictionary() == Z_OK) {
      status = zng_inflate(&stream_, flush);
    }
    const bool has_members = !settings_.stops_at_first_end && first_byte_ == kGzipMark &&
                             (settings_.mode == kGunzip || settings_.mode == kUnzip);
    // Zeros after a member are padding.
    while (has_members && status == Z_STREAM_END && stream_.avail_in > 0 && *stream_.next_in != 0) {
      zng_inflateReset(&stream_);
      status = zng_inflate(&stream_, flush);
    }
    return status;
  }

  std::unexpected<Error> failure(int status) const {
    if (status == Z_NEED_DICT) {
      return codec_failure("Z_NEED_DICT", status,
                           settings_.dictionary.empty() ? "Missing dictionary" : "Bad dictionary");
    }
    constexpr std::array kCodes{"Z_ERRNO",     "Z_STREAM_ERROR", "Z_DATA_ERROR",
                                "Z_MEM_ERROR", "Z_BUF_ERROR",    "Z_VERSION_ERROR"};
    return codec_failure(kCodes[-status - 1], status,
                         stream_.msg != nullptr ? stream_.msg : "zlib error");
  }

  CodecSettings settings_;
  zng_stream stream_{};
  std::optional<uint8_t> first_byte_;
  bool is_open_ = false;
  bool needs_tuning_ = false;
};

}  // namespace

Result<std::unique_ptr<Codec>> create_zlib_codec(const CodecSettings& settings) {
  if (settings.parameters.size() != ZlibCodec::kParameterCount) {
    return refused_settings("Initialization failed");
  }
  return std::make_unique<ZlibCodec>(settings);
}

}  // namespace spindle
