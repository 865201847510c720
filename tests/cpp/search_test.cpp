#include "shadefit/search/search.h"

#include <gtest/gtest.h>

#include "shadefit/fuzz/slab.h"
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

TEST(Slab, AThickIsotropicLayerHasChandrasekharsAlbedo) {
  const Column lanes = fuzz::slab_arguments()(
      Column{0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0.5, 0.5, 0.5, 50, 1, 0, 0, 0});
  Columns row;
  for (const double value : lanes) {
    row.push_back({value});
  }
  const Columns found = fuzz::walk_slab(row, {.paths = 20'001});
  // H(1) = 1.2512596 at a single-scattering albedo of 1/2.
  EXPECT_NEAR(found[0][0], 1.0 - sqrt(0.5) * 1.2512596, 4.0 * found[3][0]);
}

}  // namespace shadefit
