#include "shadefit/search/search.h"

#include <gtest/gtest.h>

#include "shadefit/lut/smallest.h"

namespace shadefit {

TEST(Search, FindsAFormulaThatIsExact) {
  const fit::Problem problem{
      .inputs = {{"x", closed(0, 1)}, {"y", closed(0, 1)}},
      .target = pointwise([](std::span<const double> x) { return 1.0 / (x[0] * x[1] + 0.5); })};
  search::Search search(problem, {.max_ops = 4, .seconds = kInfinity, .steps = 30'000});
  search.run();
  EXPECT_LT(search.front().back().max_error, 1e-6);
}

TEST(SmallestTable, ARootNeedsOnlyItsEndsOnAWarpedAxis) {
  const auto root = lut::on_grid(pointwise([](std::span<const double> x) { return sqrt(x[0]); }));
  EXPECT_EQ(lut::smallest_table("t", {}, {{"x", 0, 1}}, root, 1e-4).table.data.size(), 2U);
}

}  // namespace shadefit
