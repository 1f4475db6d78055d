#include "modules/zlib/codec.h"

#include <zlib.h>

#include <algorithm>

namespace spindle {
namespace {

// Setting a codec up costs more than running it on a small input, so each thread keeps its last,
// unless that may be large.
struct Spare {
  CodecSettings settings;
  std::unique_ptr<Codec> codec;
};

bool is_worth_keeping(const CodecSettings& settings) {
  return settings.mode <= CodecMode::kUnzip && settings.dictionary.empty();
}

}  // namespace

Result<std::unique_ptr<Codec>> Codec::create(const CodecSettings& settings) {
  if (settings.mode <= CodecMode::kUnzip) return create_zlib_codec(settings);
  if (settings.mode <= CodecMode::kBrotliEncode) return create_brotli_codec(settings);
  return create_zstd_codec(settings);
}

std::unexpected<Error> codec_failure(std::string_view code, int number, std::string_view message) {
  return fail(Error::plain("", message).with("errno", number).with("code", code));
}

std::unexpected<Error> truncated_input() {
  return codec_failure("Z_BUF_ERROR", Z_BUF_ERROR, "unexpected end of file");
}

std::unexpected<Error> refused_settings(std::string_view message) {
  return fail(Error::plain("ERR_ZLIB_INITIALIZATION_FAILED", message));
}

Result<CodecOutput> drain(Codec& codec, ByteView input, int flush, size_t limit) {
  constexpr size_t kLeastRoom = 1024;
  CodecOutput result{.consumed = input.size(), .has_more = true};
  size_t filled = 0;
  while (result.has_more && filled < limit) {
    const size_t room = std::min(limit, std::max(filled * 2, input.size() + kLeastRoom + filled));
    if (Result<void> grown = result.bytes.resize(room); !grown) return fail(grown.error());
    ByteSpan output = result.bytes.span().subspan(filled);
    if (Result<void> stepped = codec.step(input, output, flush); !stepped) {
      result.failure = stepped.error();
    }
    filled = room - output.size();
    result.has_more = output.empty() && !result.failure;
  }
  std::ignore = result.bytes.resize(filled);
  result.consumed -= input.size();
  return result;
}

Result<CodecOutput> convert_whole(const CodecSettings& settings, ByteView input, int flush,
                                  size_t limit) {
  thread_local Spare spare;
  std::unique_ptr<Codec> codec = std::move(spare.codec);
  if (!codec || spare.settings != settings || !codec->reset()) {
    Result<std::unique_ptr<Codec>> made = Codec::create(settings);
    if (!made) return fail(made.error());
    codec = std::move(*made);
  }
  Result<CodecOutput> result = drain(*codec, input, flush, limit);
  if (is_worth_keeping(settings)) spare = {settings, std::move(codec)};
  return result;
}

}  // namespace spindle
