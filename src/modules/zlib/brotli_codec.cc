#include <brotli/decode.h>
#include <brotli/encode.h>

#include "base/owned.h"
#include "modules/zlib/codec.h"

namespace spindle {
namespace {

// Gives the library its pointers and counts, and shortens the spans by what it used.
template <class Call>
auto with_cursors(ByteView& input, ByteSpan& output, Call call) {
  const uint8_t* in = input.data();
  uint8_t* out = output.data();
  size_t in_left = input.size();
  size_t out_left = output.size();
  const auto outcome = call(&in_left, &in, &out_left, &out, nullptr);
  input = input.last(in_left);
  output = output.last(out_left);
  return outcome;
}

class BrotliEncoder final : public Codec {
 public:
  explicit BrotliEncoder(CodecSettings settings) : settings_(std::move(settings)) {}

  Result<void> reset() override {
    state_.reset(BrotliEncoderCreateInstance(nullptr, nullptr, nullptr));
    bool is_ready = state_ != nullptr;
    const std::vector<int>& pairs = settings_.parameters;
    for (size_t at = 0; is_ready && at + 1 < pairs.size(); at += 2) {
      const auto key = static_cast<BrotliEncoderParameter>(pairs[at]);
      is_ready = BrotliEncoderSetParameter(state_.get(), key, pairs[at + 1]) != 0;
    }
    if (const ByteView words = as_bytes(settings_.dictionary); is_ready && !words.empty()) {
      dictionary_.reset(BrotliEncoderPrepareDictionary(BROTLI_SHARED_DICTIONARY_RAW, words.size(),
                                                       words.data(), BROTLI_MAX_QUALITY, nullptr,
                                                       nullptr, nullptr));
      is_ready = dictionary_ &&
                 BrotliEncoderAttachPreparedDictionary(state_.get(), dictionary_.get()) != 0;
    }
    return is_ready ? Result<void>() : refused_settings("Initialization failed");
  }

  Result<void> step(ByteView& input, ByteSpan& output, int flush) override {
    if (input.empty() && BrotliEncoderIsFinished(state_.get()) != 0) return {};
    const auto operation = static_cast<BrotliEncoderOperation>(flush & 3);
    const auto compress = [&](auto... cursors) {
      return BrotliEncoderCompressStream(state_.get(), operation, cursors...);
    };
    if (with_cursors(input, output, compress) != 0) return {};
    return codec_failure("ERR_BROTLI_COMPRESSION_FAILED", -1, "Compression failed");
  }

 private:
  CodecSettings settings_;
  Owned<BrotliEncoderPreparedDictionary, BrotliEncoderDestroyPreparedDictionary> dictionary_;
  Owned<BrotliEncoderState, BrotliEncoderDestroyInstance> state_;
};

class BrotliDecoder final : public Codec {
 public:
  explicit BrotliDecoder(CodecSettings settings) : settings_(std::move(settings)) {}

  Result<void> reset() override {
    state_.reset(BrotliDecoderCreateInstance(nullptr, nullptr, nullptr));
    bool is_ready = state_ != nullptr;
    const std::vector<int>& pairs = settings_.parameters;
    for (size_t at = 0; is_ready && at + 1 < pairs.size(); at += 2) {
      const auto key = static_cast<BrotliDecoderParameter>(pairs[at]);
      is_ready = BrotliDecoderSetParameter(state_.get(), key, pairs[at + 1]) != 0;
    }
    if (const ByteView words = as_bytes(settings_.dictionary); is_ready && !words.empty()) {
      is_ready = BrotliDecoderAttachDictionary(state_.get(), BROTLI_SHARED_DICTIONARY_RAW,
                                               words.size(), words.data()) != 0;
    }
    return is_ready ? Result<void>() : refused_settings("Initialization failed");
  }

  Result<void> step(ByteView& input, ByteSpan& output, int flush) override {
    const BrotliDecoderResult outcome = with_cursors(input, output, [&](auto... cursors) {
      return BrotliDecoderDecompressStream(state_.get(), cursors...);
    });
    if (outcome == BROTLI_DECODER_RESULT_ERROR) {
      const BrotliDecoderErrorCode code = BrotliDecoderGetErrorCode(state_.get());
      return codec_failure(std::string("ERR_") + BrotliDecoderErrorString(code), code,
                           "Decompression failed");
    }
    const bool is_starved = outcome == BROTLI_DECODER_RESULT_NEEDS_MORE_INPUT && !output.empty();
    return is_starved && flush == BROTLI_OPERATION_FINISH ? truncated_input() : Result<void>();
  }

 private:
  CodecSettings settings_;
  Owned<BrotliDecoderState, BrotliDecoderDestroyInstance> state_;
};

}  // namespace

Result<std::unique_ptr<Codec>> create_brotli_codec(const CodecSettings& settings) {
  std::unique_ptr<Codec> codec;
  if (settings.mode == CodecMode::kBrotliEncode) {
    codec = std::make_unique<BrotliEncoder>(settings);
  } else {
    codec = std::make_unique<BrotliDecoder>(settings);
  }
  return codec->reset().transform([&] { return std::move(codec); });
}

}  // namespace spindle
