// Random bytes, integers, UUIDs and primes.
#include <openssl/rand.h>

#include <chrono>
#include <cstring>

#include "engine/binding.h"
#include "protocols/tls/openssl.h"

namespace spindle {
namespace {

Result<void> draw(ByteSpan into) {
  if (!into.empty() && RAND_bytes_ex(nullptr, into.data(), into.size(), 0) != 1)
    return ossl::failure();
  return {};
}

// A call to the generator costs as much as a kilobyte of its output, so short requests share one.
// Bytes are wiped as they are handed out.
class Reserve {
 public:
  ~Reserve() { OPENSSL_cleanse(bytes_.data(), bytes_.size()); }

  Result<void> fill(ByteSpan into) {
    if (into.size() > kLongestRequest) return draw(into);
    if (into.size() > left_) {
      if (Result<void> drawn = draw(bytes_); !drawn) return drawn;
      left_ = bytes_.size();
    }
    left_ -= into.size();
    const ByteSpan taken = ByteSpan(bytes_).subspan(left_, into.size());
    std::ranges::copy(taken, into.begin());
    std::ranges::fill(taken, 0);
    return {};
  }

 private:
  static constexpr size_t kLongestRequest = 256;
  std::array<uint8_t, 4096> bytes_{};
  size_t left_ = 0;
};

Result<void> fill_now(Realm& realm, ByteSpan memory, size_t offset, size_t size) {
  if (offset > memory.size() || size > memory.size() - offset)
    return fail(Error::range("ERR_OUT_OF_RANGE", "size is out of range"));
  return realm.state<Reserve>().fill(memory.subspan(offset, size));
}

Result<Bytes> generate(size_t size) {
  return Bytes::allocate(size).and_then(
      [](Bytes bytes) { return draw(bytes.span()).transform([&] { return std::move(bytes); }); });
}

// Uniform in [0, range): draws that would favour small results are thrown away.
Result<double> integer_below(Realm& realm, uint64_t range) {
  if (range == 0) return 0;
  const uint64_t biased = -range % range;
  uint64_t drawn = 0;
  do {
    Result<void> filled =
        realm.state<Reserve>().fill({reinterpret_cast<uint8_t*>(&drawn), sizeof drawn});
    if (!filled) return fail(filled.error());
  } while (drawn < biased);
  return static_cast<double>(drawn % range);
}

// RFC 9562. Version 7 begins with the time in milliseconds.
Result<js::Typed<"string">> uuid(Realm& realm, uint8_t version, bool uses_reserve) {
  std::array<uint8_t, 16> bytes{};
  if (Result<void> filled = uses_reserve ? realm.state<Reserve>().fill(bytes) : draw(bytes);
      !filled)
    return fail(filled.error());
  if (version == 7) {
    const auto now =
        std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
    for (int index = 0; index < 6; ++index)
      bytes[index] = static_cast<uint8_t>(now >> (8 * (5 - index)));
  }
  bytes[6] = static_cast<uint8_t>((bytes[6] & 0x0F) | (version << 4));
  bytes[8] = (bytes[8] & 0x3F) | 0x80;
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::array<char, 36> text{};
  char* next = text.data();
  for (size_t index = 0; index < bytes.size(); ++index) {
    if (index >= 4 && index <= 10 && index % 2 == 0) *next++ = '-';
    *next++ = kDigits[bytes[index] >> 4];
    *next++ = kDigits[bytes[index] & 0x0F];
  }
  return js::Typed<"string">{js::to_js(realm, js::Latin1{{text.data(), text.size()}})};
}

// OpenSSL would search for ever on these.
Result<void> check_prime_form(int bits, const std::optional<std::string>& add,
                              const std::optional<std::string>& remainder) {
  if (!add) return {};
  const ossl::Number modulus = ossl::to_number(*add);
  if (!modulus || BN_num_bits(modulus.get()) > bits)
    return ossl::instead(Error::range("ERR_OUT_OF_RANGE", "invalid options.add"));
  if (remainder && BN_cmp(modulus.get(), ossl::to_number(*remainder).get()) <= 0) {
    return ossl::instead(Error::range("ERR_OUT_OF_RANGE", "invalid options.rem"));
  }
  return {};
}

Result<Bytes> generate_prime(int bits, bool is_safe, const std::optional<std::string>& add,
                             const std::optional<std::string>& remainder) {
  const ossl::Number prime(BN_secure_new());
  const ossl::Number modulus = add ? ossl::to_number(*add) : nullptr;
  const ossl::Number residue = remainder ? ossl::to_number(*remainder) : nullptr;
  if (BN_generate_prime_ex(prime.get(), bits, int{is_safe}, modulus.get(), residue.get(),
                           nullptr) != 1)
    return ossl::failure();
  return ossl::to_bytes(prime.get());
}

// OpenSSL picks the number of rounds, for a false answer less often than once in 2^128.
Result<bool> is_prime(const std::string& candidate) {
  const ossl::Number number = ossl::to_number(candidate);
  const int verdict = number ? BN_check_prime(number.get(), nullptr, nullptr) : -1;
  if (verdict < 0) return ossl::failure();
  return verdict == 1;
}

Result<bool> equal_in_constant_time(ByteView first, ByteView second) {
  if (first.size() != second.size()) {
    return fail(Error::range("ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH",
                             "Input buffers must have the same byte length"));
  }
  return CRYPTO_memcmp(first.data(), second.data(), first.size()) == 0;
}

constexpr js::Member kMembers[] = {
    js::function<&fill_now>("fillNow"),
    js::pooled<&generate, Work::kCrypto>("generate"),
    js::function<&integer_below>("integerBelow"),
    js::function<&uuid>("uuid"),
    js::function<&check_prime_form>("checkPrimeForm"),
    js::blocking<&generate_prime>("generatePrimeSync"),
    js::pooled<&generate_prime, Work::kKeyGeneration>("generatePrime"),
    js::blocking<&is_prime>("checkPrimeSync"),
    js::pooled<&is_prime, Work::kKeyGeneration>("checkPrime"),
    js::function<&equal_in_constant_time>("timingSafeEqual"),
};

}  // namespace

extern constexpr js::Module kRandomBinding{"random", kMembers};

}  // namespace spindle
