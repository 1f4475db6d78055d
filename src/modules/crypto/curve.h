#pragma once

#include <openssl/ec.h>

#include "protocols/tls/openssl.h"

namespace spindle {

// The points and scalars of one elliptic curve.
class Curve {
 public:
  using Point = Owned<EC_POINT, EC_POINT_free>;

  // False if `number` names something other than a curve.
  explicit Curve(int number) : group_(EC_GROUP_new_by_curve_name(number)) {}
  explicit operator bool() const { return group_ != nullptr; }
  const EC_GROUP* get() const { return group_.get(); }

  // Null unless it is on the curve.
  Point read_point(std::string_view bytes) const {
    Point point(EC_POINT_new(get()));
    if (bytes.empty() ||
        EC_POINT_oct2point(get(), point.get(), ossl::data_of(bytes), bytes.size(), nullptr) != 1)
      return nullptr;
    return point;
  }

  Result<Bytes> write_point(const EC_POINT* point, int form = POINT_CONVERSION_UNCOMPRESSED) const {
    return ossl::sized_output([&](uint8_t* into, size_t* size) {
      *size = EC_POINT_point2oct(get(), point, static_cast<point_conversion_form_t>(form), into,
                                 *size, nullptr);
      return static_cast<int>(*size);
    });
  }

  // Null unless `scalar` is a private key: at least one, and less than the group's order.
  Point public_point(const BIGNUM* scalar) const {
    if (scalar == nullptr || BN_is_zero(scalar) == 1 ||
        BN_cmp(scalar, EC_GROUP_get0_order(get())) >= 0)
      return nullptr;
    Point point(EC_POINT_new(get()));
    if (EC_POINT_mul(get(), point.get(), scalar, nullptr, nullptr, nullptr) != 1) return nullptr;
    return point;
  }

  size_t scalar_size() const { return (EC_GROUP_order_bits(get()) + 7) / 8; }
  size_t coordinate_size() const { return (EC_GROUP_get_degree(get()) + 7) / 8; }

 private:
  Owned<EC_GROUP, EC_GROUP_free> group_;
};

}  // namespace spindle
