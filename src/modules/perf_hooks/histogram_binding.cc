#include <hdr/hdr_histogram.h>

#include "engine/binding.h"

namespace spindle {
namespace {

// Shared between a wrapper and the sampler that feeds it, on one thread.
class Counts : Pinned {
 public:
  explicit Counts(hdr_histogram* histogram) : histogram_(histogram) {}
  ~Counts() { hdr_close(histogram_); }

  hdr_histogram* get() const { return histogram_; }
  void record(int64_t value) { exceeds += hdr_record_value(histogram_, value) ? 0 : 1; }
  // Records the time since the last call.
  void record_interval() {
    const Nanos now = monotonic_now();
    if (previous != 0 && now > previous) record(now - previous);
    previous = now;
  }

  int64_t exceeds = 0;
  Nanos previous = 0;

 private:
  hdr_histogram* histogram_;
};

// Node's measure of loop delay: the time between two firings of a repeating timer.
class DelaySampler final : public Resource {
 public:
  DelaySampler(Loop& loop, std::shared_ptr<Counts> counts, Nanos period)
      : timer_(loop.timers(), [this, counts = std::move(counts), period] {
          counts->record_interval();
          timer_.start_after(period);
        }) {
    timer_.start_after(period);
  }
  void on_close() override { timer_.stop(); }

 private:
  Timer timer_;
};

class Histogram final : public js::Wrapped {
 public:
  explicit Histogram(hdr_histogram* histogram) : counts_(std::make_shared<Counts>(histogram)) {}

  static Result<Histogram*> create(Realm& realm, double lowest, double highest, int figures) {
    hdr_histogram* histogram = nullptr;
    const int64_t top = highest >= 0x1p63 ? INT64_MAX : static_cast<int64_t>(highest);
    if (hdr_init(static_cast<int64_t>(std::min(lowest, 0x1p62)), top, figures, &histogram) != 0) {
      return fail(Error::range("ERR_INVALID_ARG_VALUE", "Invalid histogram options"));
    }
    return js::make<Histogram>(realm, histogram);
  }

  void record(double value) {
    counts_->record(value >= 0x1p63 ? INT64_MAX : static_cast<int64_t>(value));
  }
  void record_interval() { counts_->record_interval(); }
  void add(Histogram& other) {
    counts_->exceeds += other.counts_->exceeds + hdr_add(counts_->get(), other.counts_->get());
  }
  void reset() {
    hdr_reset(counts_->get());
    counts_->exceeds = counts_->previous = 0;
  }

  int64_t count() const { return counts_->get()->total_count; }
  int64_t exceeds() const { return counts_->exceeds; }
  v8::Local<v8::BigInt> min(Realm& realm) const {
    return v8::BigInt::New(realm.isolate(), hdr_min(counts_->get()));
  }
  v8::Local<v8::BigInt> max(Realm& realm) const {
    return v8::BigInt::New(realm.isolate(), hdr_max(counts_->get()));
  }
  double mean() const { return hdr_mean(counts_->get()); }
  double stddev() const { return hdr_stddev(counts_->get()); }
  int64_t percentile(double rank) const { return hdr_value_at_percentile(counts_->get(), rank); }

  std::vector<std::pair<double, int64_t>> percentiles() const {
    std::vector<std::pair<double, int64_t>> rows;
    hdr_iter at{};
    hdr_iter_percentile_init(&at, counts_->get(), 1);
    while (hdr_iter_next(&at)) rows.emplace_back(at.specifics.percentiles.percentile, at.value);
    return rows;
  }

  // Each value that was recorded, with how often.
  std::vector<std::pair<int64_t, int64_t>> buckets() const {
    std::vector<std::pair<int64_t, int64_t>> rows;
    hdr_iter at{};
    hdr_iter_recorded_init(&at, counts_->get());
    while (hdr_iter_next(&at)) rows.emplace_back(at.value, at.count);
    return rows;
  }
  void record_many(int64_t value, int64_t count) {
    hdr_record_values(counts_->get(), value, count);
  }

  // Returns whether that changed anything. A period of zero stops it.
  bool sample_delay(Realm& realm, double period_ms) {
    if ((realm.resources().find(sampler_) != nullptr) == (period_ms > 0)) return false;
    realm.resources().close(sampler_);
    if (period_ms > 0) {
      counts_->previous = 0;
      const auto period = static_cast<Nanos>(std::min(period_ms, 1e12) * kMillisecond);
      sampler_ =
          realm.resources().adopt(std::make_unique<DelaySampler>(realm.loop(), counts_, period));
    }
    return true;
  }

 private:
  std::shared_ptr<Counts> counts_;
  Lease<DelaySampler> sampler_;
};

constexpr js::Member kMembers[] = {
    js::function<&Histogram::create>("createHistogram"),
    js::type<Histogram>("NativeHistogram"),
    js::method<&Histogram::record>("record"),
    js::method<&Histogram::record_interval>("recordInterval"),
    js::method<&Histogram::record_many>("recordMany"),
    js::method<&Histogram::add>("add"),
    js::method<&Histogram::reset>("reset"),
    js::method<&Histogram::count>("count"),
    js::method<&Histogram::exceeds>("exceeds"),
    js::method<&Histogram::min>("min"),
    js::method<&Histogram::max>("max"),
    js::method<&Histogram::mean>("mean"),
    js::method<&Histogram::stddev>("stddev"),
    js::method<&Histogram::percentile>("percentile"),
    js::method<&Histogram::percentiles>("percentiles"),
    js::method<&Histogram::buckets>("buckets"),
    js::method<&Histogram::sample_delay>("sampleDelay"),
};

}  // namespace

extern constexpr js::Module kHistogramBinding{"histogram", kMembers};

}  // namespace spindle
