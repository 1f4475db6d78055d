#include "modules/crypto/small_order.h"

#include <array>

namespace spindle {
namespace {

// The sizes of encoded points, from RFC 8032.
constexpr size_t kEd25519Size = 32;
constexpr size_t kEd448Size = 57;

// 2^255 - 19, or 2^448 - 2^224 - 1.
ossl::Number field_prime(bool is_ed25519) {
  ossl::Number prime(BN_new());
  const int bits = is_ed25519 ? 255 : 448;
  BN_set_bit(prime.get(), bits);
  BN_sub_word(prime.get(), is_ed25519 ? 19 : 1);
  if (!is_ed25519) BN_clear_bit(prime.get(), bits / 2);
  return prime;
}

// A point is its y, little-endian, with the sign of x in the top bit. Those of order 1, 2 and 4
// have a y of 1, -1 and 0. Only Ed25519 has points of order 8. They double to a y of 0, so x² =
// -y², which the curve's equation turns into 121665 y⁴ + 121666 = 243332 y².
bool is_small(ByteView point, const BIGNUM* prime) {
  const Owned<BN_CTX, BN_CTX_free> scratch(BN_CTX_new());
  const ossl::Number square(BN_lebin2bn(point.data(), static_cast<int>(point.size()), nullptr));
  const ossl::Number sum(BN_new());
  if (!scratch || !square || !sum) return true;
  BN_clear_bit(square.get(), static_cast<int>(8 * point.size()) - 1);
  BN_mod_sqr(square.get(), square.get(), prime, scratch.get());
  if (BN_is_zero(square.get()) == 1 || BN_is_one(square.get()) == 1) return true;
  if (point.size() != kEd25519Size) return false;
  BN_copy(sum.get(), square.get());
  BN_mul_word(sum.get(), 121665);
  BN_sub_word(sum.get(), 243332);
  BN_mul(sum.get(), sum.get(), square.get(), scratch.get());
  BN_add_word(sum.get(), 121666);
  BN_nnmod(sum.get(), sum.get(), prime, scratch.get());
  return BN_is_zero(sum.get()) == 1;
}

}  // namespace

bool has_small_order_point(const Key& key, ByteView signature) {
  const int kind = EVP_PKEY_get_id(key.get());
  if (kind != EVP_PKEY_ED25519 && kind != EVP_PKEY_ED448) return false;
  std::array<uint8_t, kEd448Size> point{};
  size_t size = point.size();
  if (EVP_PKEY_get_raw_public_key(key.get(), point.data(), &size) != 1) return false;
  const ossl::Number prime = field_prime(kind == EVP_PKEY_ED25519);
  return is_small(ByteView(point).first(size), prime.get()) ||
         (signature.size() >= size && is_small(signature.first(size), prime.get()));
}

}  // namespace spindle
