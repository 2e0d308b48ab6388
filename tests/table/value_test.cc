#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cmath>

#include "base/error.h"
#include "base/parallel.h"
#include "table/value.h"

namespace sandur {
namespace {

TEST(Value, OrdersAsSparkDoes) {
  const std::vector<Value> rising{
      {}, Value::ofDouble(-INFINITY), Value::ofDouble(0), Value::ofDouble(INFINITY), Value::ofDouble(NAN)};
  for (size_t i = 1; i < rising.size(); ++i) EXPECT_TRUE(rising[i - 1] < rising[i]) << i;
  EXPECT_TRUE(Value::ofDouble(-0.0) == Value::ofDouble(0.0));
  EXPECT_TRUE(Value::ofDouble(NAN) == Value::ofDouble(-NAN));
  EXPECT_TRUE(Value::ofString("z") < Value::ofString("é"));
}

TEST(ParallelFor, DoesEachPieceOnceAndPassesOnAFailure) {
  std::vector<std::atomic<int>> done(1000);
  parallelFor(done.size(), [&](size_t i) { ++done[i]; }, 8);
  EXPECT_EQ(std::ranges::count_if(done, [](const auto& times) { return times == 1; }), 1000);
  const auto failing = [](size_t i) {
    if (i == 500) fail(ErrorCode::kIo, "broken");
  };
  EXPECT_THROW(parallelFor(done.size(), failing, 8), Error);
}

}  // namespace
}  // namespace sandur
