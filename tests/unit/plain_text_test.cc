#include "base/plain_text.h"

#include <gtest/gtest.h>

namespace spindle {
namespace {

TEST(NumberText, WritesAWholeNumberWithoutAnExponent) {
  EXPECT_EQ(number_text(100000), "100000");
  EXPECT_EQ(number_text(-3e9), "-3000000000");
  EXPECT_EQ(number_text(0.25), "0.25");
  EXPECT_EQ(number_text(1e300), "1e+300");
}

}  // namespace
}  // namespace spindle
