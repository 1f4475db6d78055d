#include <zstd.h>

#include <algorithm>

#include "modules/zlib/codec.h"
#include "modules/zlib/zstd_errors.h"

namespace spindle {
namespace {

#define NAMED(code) {code, #code}

constexpr std::pair<ZSTD_ErrorCode, std::string_view> kErrorNames[] = {
    SPINDLE_ZSTD_ERRORS(NAMED),
};

std::unexpected<Error> failure(size_t outcome) {
  const ZSTD_ErrorCode code = ZSTD_getErrorCode(outcome);
  const auto* known = std::ranges::find(kErrorNames, code, [](auto row) { return row.first; });
  return codec_failure(known != std::end(kErrorNames) ? known->second : "ZSTD_error_GENERIC", code,
                       ZSTD_getErrorString(code));
}

bool is_failure(size_t outcome) { return ZSTD_isError(outcome) != 0; }

template <class Call>
size_t with_buffers(ByteView& input, ByteSpan& output, Call call) {
  ZSTD_inBuffer in{input.data(), input.size(), 0};
  ZSTD_outBuffer out{output.data(), output.size(), 0};
  const size_t outcome = call(&out, &in);
  input = input.subspan(in.pos);
  output = output.subspan(out.pos);
  return outcome;
}

class ZstdCompressor final : public Codec {
 public:
  ~ZstdCompressor() override { ZSTD_freeCCtx(context_); }

  bool configure(const CodecSettings& settings) {
    const std::vector<int>& pairs = settings.parameters;
    bool is_ready = context_ != nullptr;
    for (size_t at = 0; is_ready && at + 1 < pairs.size(); at += 2) {
      const auto key = static_cast<ZSTD_cParameter>(pairs[at]);
      is_ready = !is_failure(ZSTD_CCtx_setParameter(context_, key, pairs[at + 1]));
    }
    pledged_ = settings.pledged_size;
    const std::string& words = settings.dictionary;
    return is_ready && reset() &&
           !is_failure(ZSTD_CCtx_loadDictionary(context_, words.data(), words.size()));
  }

  Result<void> reset() override {
    ZSTD_CCtx_reset(context_, ZSTD_reset_session_only);
    ZSTD_CCtx_setPledgedSrcSize(context_, pledged_.value_or(ZSTD_CONTENTSIZE_UNKNOWN));
    is_new_ = true;
    has_ended_ = false;
    return {};
  }

  Result<void> step(ByteView& input, ByteSpan& output, int flush) override {
    // Ending twice would add an empty frame.
    if (has_ended_ && input.empty()) return {};
    // Given everything at once, the library would overrule the pledge.
    if (std::exchange(is_new_, false) && flush == ZSTD_e_end && pledged_ &&
        *pledged_ != input.size()) {
      return failure(-size_t{ZSTD_error_srcSize_wrong});
    }
    size_t unflushed = 0;
    do {
      unflushed = with_buffers(input, output, [&](auto... buffers) {
        return ZSTD_compressStream2(context_, buffers..., static_cast<ZSTD_EndDirective>(flush));
      });
      if (is_failure(unflushed)) return failure(unflushed);
    } while (!output.empty() && (!input.empty() || (flush != ZSTD_e_continue && unflushed > 0)));
    has_ended_ = flush == ZSTD_e_end && unflushed == 0 && input.empty();
    return {};
  }

 private:
  ZSTD_CCtx* context_ = ZSTD_createCCtx();
  std::optional<uint64_t> pledged_;
  bool is_new_ = true;
  bool has_ended_ = false;
};

class ZstdDecompressor final : public Codec {
 public:
  ~ZstdDecompressor() override { ZSTD_freeDCtx(context_); }

  bool configure(const CodecSettings& settings) {
    const std::vector<int>& pairs = settings.parameters;
    bool is_ready = context_ != nullptr;
    for (size_t at = 0; is_ready && at + 1 < pairs.size(); at += 2) {
      const auto key = static_cast<ZSTD_dParameter>(pairs[at]);
      is_ready = !is_failure(ZSTD_DCtx_setParameter(context_, key, pairs[at + 1]));
    }
    reads_one_frame_ = settings.stops_at_first_end;
    const std::string& words = settings.dictionary;
    return is_ready && !is_failure(ZSTD_DCtx_loadDictionary(context_, words.data(), words.size()));
  }

  Result<void> reset() override {
    ZSTD_DCtx_reset(context_, ZSTD_reset_session_only);
    is_between_frames_ = false;
    return {};
  }

  Result<void> step(ByteView& input, ByteSpan& output, int flush) override {
    do {
      if (is_between_frames_ && (reads_one_frame_ || !may_begin_frame(input))) return {};
      const size_t wanted = with_buffers(input, output, [&](auto... buffers) {
        return ZSTD_decompressStream(context_, buffers...);
      });
      if (is_failure(wanted)) return failure(wanted);
      is_between_frames_ = wanted == 0;
    } while (!input.empty() && !output.empty());
    const bool is_starved = !is_between_frames_ && !output.empty();
    return is_starved && flush == ZSTD_e_end ? truncated_input() : Result<void>();
  }

 private:
  // An ordinary frame or a skippable one. Anything else is past the end.
  static bool may_begin_frame(ByteView input) {
    const std::string_view start = as_text(input).substr(0, 4);
    if (start.empty()) return false;
    return std::string_view("\x28\xb5\x2f\xfd").starts_with(start) ||
           ((start[0] & 0xf0) == 0x50 &&
            std::string_view("\x2a\x4d\x18").starts_with(start.substr(1)));
  }

  ZSTD_DCtx* context_ = ZSTD_createDCtx();
  bool reads_one_frame_ = false;
  bool is_between_frames_ = false;
};

template <class T>
Result<std::unique_ptr<Codec>> configured(const CodecSettings& settings) {
  auto codec = std::make_unique<T>();
  if (!codec->configure(settings)) return refused_settings("Setting parameter failed");
  return codec;
}

}  // namespace

Result<std::unique_ptr<Codec>> create_zstd_codec(const CodecSettings& settings) {
  return settings.mode == CodecMode::kZstdCompress ? configured<ZstdCompressor>(settings)
                                                   : configured<ZstdDecompressor>(settings);
}

}  // namespace spindle
