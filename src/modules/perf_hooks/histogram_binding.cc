#include <hdr/hdr_histogram.h>

#include <cmath>
#include <map>
#include <mutex>

#include "engine/binding.h"

namespace spindle {
namespace {

struct Counts : Pinned {
  explicit Counts(hdr_histogram* made) : histogram(made) {}
  ~Counts() { hdr_close(histogram); }

  void record(int64_t value) { exceeds += hdr_record_value(histogram, value) ? 0 : 1; }
  // Records the time since the last call.
  void record_interval() {
    const Nanos now = monotonic_now();
    if (previous != 0 && now > previous) record(now - previous);
    previous = now;
  }

  hdr_histogram* const histogram;
  int64_t exceeds = 0;
  Nanos previous = 0;
  std::mutex mutex;
};

// Counts that a wrapper shares with its clones, on any thread, and with the sampler that feeds it.
class SharedCounts {
 public:
  class Access {
   public:
    explicit Access(Counts& counts) : counts_(counts), guard_(counts.mutex) {}
    Counts* operator->() const { return &counts_; }

   private:
    Counts& counts_;
    std::scoped_lock<std::mutex> guard_;
  };

  explicit SharedCounts(std::shared_ptr<Counts> counts) : counts_(std::move(counts)) {}

  Access lock() const { return Access(*counts_); }
  // They are locked to the end of the expression.
  Access operator->() const { return lock(); }

  void add(const SharedCounts& other) const {
    std::unique_lock own(counts_->mutex, std::defer_lock);
    std::unique_lock others(other.counts_->mutex, std::defer_lock);
    counts_ == other.counts_ ? own.lock() : std::lock(own, others);
    counts_->exceeds +=
        other.counts_->exceeds + hdr_add(counts_->histogram, other.counts_->histogram);
  }

 private:
  std::shared_ptr<Counts> counts_;
};

// Counts cross to a clone as a ticket: a byte of shared memory, whose address stands for them for
// as long as a message or a script holds it.
struct Tickets {
  static Tickets& get() {
    static Tickets& instance = *new Tickets;
    return instance;
  }

  std::mutex mutex;
  std::map<void*, SharedCounts> issued;
};

// Node's measure of loop delay: the time between two firings of a repeating timer.
class DelaySampler final : public Resource {
 public:
  DelaySampler(Loop& loop, SharedCounts counts, Nanos period)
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
  explicit Histogram(SharedCounts counts) : counts_(std::move(counts)) {}

  static Result<Histogram*> create(Realm& realm, double lowest, double highest, int figures) {
    hdr_histogram* histogram = nullptr;
    const int64_t top = highest >= 0x1p63 ? INT64_MAX : static_cast<int64_t>(highest);
    if (hdr_init(static_cast<int64_t>(std::min(lowest, 0x1p62)), top, figures, &histogram) != 0) {
      return fail(Error::range("ERR_INVALID_ARG_VALUE", "Invalid histogram options"));
    }
    return js::make<Histogram>(realm, SharedCounts(std::make_shared<Counts>(histogram)));
  }

  js::Value issue_ticket(Realm& realm) const {
    const auto revoke = [](void* ticket, size_t /*size*/, void* /*hint*/) {
      const std::unique_ptr<uint8_t> freed(static_cast<uint8_t*>(ticket));
      const std::scoped_lock guard(Tickets::get().mutex);
      Tickets::get().issued.erase(ticket);
    };
    auto* ticket = new uint8_t();
    {
      const std::scoped_lock guard(Tickets::get().mutex);
      Tickets::get().issued.emplace(ticket, counts_);
    }
    return v8::SharedArrayBuffer::New(
        realm.isolate(), v8::SharedArrayBuffer::NewBackingStore(ticket, 1, revoke, nullptr));
  }

  static Result<Histogram*> redeem(Realm& realm, ByteSpan ticket) {
    std::unique_lock lock(Tickets::get().mutex);
    const auto found = Tickets::get().issued.find(ticket.data());
    if (found == Tickets::get().issued.end()) return fail(Error::type("", "Not a histogram"));
    SharedCounts counts = found->second;
    lock.unlock();  // Allocating may collect another ticket.
    return js::make<Histogram>(realm, std::move(counts));
  }

  void record(double value) {
    counts_->record(value >= 0x1p63 ? INT64_MAX : static_cast<int64_t>(value));
  }
  void record_interval() { counts_->record_interval(); }
  void add(Histogram& other) { counts_.add(other.counts_); }
  void reset() {
    const SharedCounts::Access counts = counts_.lock();
    hdr_reset(counts->histogram);
    counts->exceeds = counts->previous = 0;
  }

  int64_t count() const { return counts_->histogram->total_count; }
  int64_t exceeds() const { return counts_->exceeds; }
  v8::Local<v8::BigInt> min(Realm& realm) const {
    return v8::BigInt::New(realm.isolate(), hdr_min(counts_->histogram));
  }
  v8::Local<v8::BigInt> max(Realm& realm) const {
    return v8::BigInt::New(realm.isolate(), hdr_max(counts_->histogram));
  }
  double mean() const { return hdr_mean(counts_->histogram); }
  double stddev() const { return hdr_stddev(counts_->histogram); }
  int64_t percentile(double rank) const {
    return hdr_value_at_percentile(counts_->histogram, rank);
  }

  // How many values lie in the buckets from that of `low` to that of `high`.
  int64_t count_between(double low, double high) const {
    int64_t total = 0;
    for (const Bucket& bucket : buckets()) {
      if (bucket.lowest <= high && bucket.highest + 1 > low) total += bucket.count;
    }
    return total;
  }

  // The mean of each value's distance from the mean, in standard deviations, raised to `power`.
  double moment(int power) const {
    const double centre = mean();
    const double spread = stddev();
    double sum = 0;
    for (const Bucket& bucket : buckets())
      sum += static_cast<double>(bucket.count) * std::pow((bucket.middle - centre) / spread, power);
    return sum / static_cast<double>(count());
  }

  // No count falls below zero.
  void subtract(Histogram& other) {
    const std::vector<Bucket> taken = other.buckets();
    const SharedCounts::Access counts = counts_.lock();
    hdr_histogram* histogram = counts->histogram;
    for (const Bucket& bucket : taken) {
      if (bucket.lowest > static_cast<double>(hdr_max(histogram))) break;
      const auto value = static_cast<int64_t>(bucket.lowest);
      hdr_record_values(histogram, value,
                        -std::min(bucket.count, hdr_count_at_value(histogram, value)));
    }
    hdr_reset_internal_counters(histogram);
  }

  std::vector<std::pair<double, int64_t>> percentiles() const {
    std::vector<std::pair<double, int64_t>> rows;
    hdr_iter at{};
    const SharedCounts::Access counts = counts_.lock();
    hdr_iter_percentile_init(&at, counts->histogram, 1);
    while (hdr_iter_next(&at)) rows.emplace_back(at.specifics.percentiles.percentile, at.value);
    return rows;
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
  struct Bucket {
    double lowest;
    double middle;
    double highest;
    int64_t count;
  };

  // Those that are not empty, in order.
  std::vector<Bucket> buckets() const {
    std::vector<Bucket> found;
    hdr_iter at{};
    const SharedCounts::Access counts = counts_.lock();
    hdr_iter_recorded_init(&at, counts->histogram);
    while (hdr_iter_next(&at)) {
      found.push_back({static_cast<double>(at.lowest_equivalent_value),
                       static_cast<double>(at.median_equivalent_value),
                       static_cast<double>(at.highest_equivalent_value), at.count});
    }
    return found;
  }

  SharedCounts counts_;
  Lease<DelaySampler> sampler_;
};

constexpr js::Member kMembers[] = {
    js::function<&Histogram::create>("createHistogram"),
    js::function<&Histogram::redeem>("redeemTicket"),
    js::type<Histogram>("NativeHistogram"),
    js::method<&Histogram::record>("record"),
    js::method<&Histogram::record_interval>("recordInterval"),
    js::method<&Histogram::add>("add"),
    js::method<&Histogram::subtract>("subtract"),
    js::method<&Histogram::count_between>("countBetween"),
    js::method<&Histogram::moment>("moment"),
    js::method<&Histogram::reset>("reset"),
    js::method<&Histogram::count>("count"),
    js::method<&Histogram::exceeds>("exceeds"),
    js::method<&Histogram::min>("min"),
    js::method<&Histogram::max>("max"),
    js::method<&Histogram::mean>("mean"),
    js::method<&Histogram::stddev>("stddev"),
    js::method<&Histogram::percentile>("percentile"),
    js::method<&Histogram::percentiles>("percentiles"),
    js::method<&Histogram::issue_ticket>("issueTicket"),
    js::method<&Histogram::sample_delay>("sampleDelay"),
};

}  // namespace

extern constexpr js::Module kHistogramBinding{"histogram", kMembers};

}  // namespace spindle
