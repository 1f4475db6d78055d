#include <zlib-ng.h>

#include <mutex>

#include "engine/binding.h"
#include "modules/zlib/codec.h"

namespace spindle {

template <>
constexpr auto js::kFields<CodecSettings> =
    std::tuple{field("mode", &CodecSettings::mode), field("parameters", &CodecSettings::parameters),
               field("dictionary", &CodecSettings::dictionary),
               field("pledgedSize", &CodecSettings::pledged_size),
               field("stopsAtFirstEnd", &CodecSettings::stops_at_first_end)};

namespace {

// The script's own memory where a thread can borrow it, and otherwise a copy.
using Input = std::variant<SharedBytes, std::string>;
// The bytes made, the count consumed, whether there is more to come, and what went wrong then.
using Output = std::tuple<Bytes, size_t, bool, std::optional<Error>>;

ByteView view_of(const Input& input) {
  const auto* shared = std::get_if<SharedBytes>(&input);
  return shared != nullptr ? shared->span() : as_bytes(std::get<std::string>(input));
}

Output flattened(CodecOutput made) {
  return {std::move(made.bytes), made.consumed, made.has_more, std::move(made.failure)};
}

Result<Output> convert(const CodecSettings& settings, const Input& input, int flush, size_t limit) {
  return convert_whole(settings, view_of(input), flush, limit).transform(flattened);
}

// A codec that a running job keeps alive. The lock is for scripts that misuse the handle.
struct SharedCodec {
  std::mutex mutex;
  std::unique_ptr<Codec> codec;
};

class CodecHandle final : public js::Wrapped {
 public:
  // The collector is told roughly what a codec holds, so that it hurries to free abandoned ones.
  CodecHandle(Realm& realm, std::unique_ptr<Codec> codec) : isolate_(realm.isolate()) {
    shared_->codec = std::move(codec);
    isolate_->AdjustAmountOfExternalAllocatedMemory(kUsualSize);
  }
  ~CodecHandle() override { close(); }

  static Result<CodecHandle*> create(Realm& realm, const CodecSettings& settings) {
    return Codec::create(settings).transform([&](std::unique_ptr<Codec> codec) {
      return js::make<CodecHandle>(realm, realm, std::move(codec));
    });
  }

  Result<Output> drain_now(const Input& input, int flush, size_t limit) {
    return run(shared_, input, flush, limit);
  }

  void drain_later(Realm& realm, Input input, int flush, size_t limit, js::Done<Output> done) {
    auto work = [shared = shared_, input = std::move(input), flush, limit] {
      return run(shared, input, flush, limit);
    };
    realm.loop().offload(Work::kCompression, std::move(work), std::move(done));
  }

  Result<void> reset() {
    if (!shared_) return closed();
    const std::scoped_lock lock(shared_->mutex);
    return shared_->codec->reset();
  }

  void tune(int level, int strategy) {
    if (!shared_) return;
    const std::scoped_lock lock(shared_->mutex);
    shared_->codec->tune(level, strategy);
  }

  void close() {
    if (std::exchange(shared_, nullptr))
      isolate_->AdjustAmountOfExternalAllocatedMemory(-kUsualSize);
  }

 private:
  static constexpr int64_t kUsualSize = int64_t{128} * 1024;

  static std::unexpected<Error> closed() {
    return fail(Error::plain("ERR_INTERNAL_ASSERTION", "zlib binding closed"));
  }

  static Result<Output> run(const std::shared_ptr<SharedCodec>& shared, const Input& input,
                            int flush, size_t limit) {
    if (!shared) return closed();
    const std::scoped_lock lock(shared->mutex);
    return drain(*shared->codec, view_of(input), flush, limit).transform(flattened);
  }

  v8::Isolate* isolate_;
  std::shared_ptr<SharedCodec> shared_ = std::make_shared<SharedCodec>();
};

uint32_t checksum(std::string_view data, uint32_t so_far) {
  return data.empty() ? so_far : zng_crc32_z(so_far, as_bytes(data).data(), data.size());
}

constexpr js::Member kMembers[] = {
    js::blocking<&convert>("convertSync"),
    js::pooled<&convert, Work::kCompression>("convert"),
    js::function<&checksum>("crc32"),
    js::function<&CodecHandle::create>("createCodec"),
    js::type<CodecHandle>("CodecHandle"),
    js::blocking<&CodecHandle::drain_now>("drainSync"),
    js::method<&CodecHandle::drain_later>("drain"),
    js::method<&CodecHandle::reset>("reset"),
    js::method<&CodecHandle::tune>("tune"),
    js::method<&CodecHandle::close>("close"),
};

}  // namespace

extern constexpr js::Module kZlibBinding{"zlib", kMembers};

}  // namespace spindle
