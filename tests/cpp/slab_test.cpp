#include "shadefit/slab/slab.h"

#include <gtest/gtest.h>

#include <numeric>

namespace shadefit::slab {

TEST(Slab, AThickIsotropicLayerHasChandrasekharsAlbedo) {
  const Shot shot{{Medium{.depth = 50, .albedo = {0.5, 0.5, 0.5}}}, Vec3<double>{0, 0, 1}};
  const Estimate albedo = walk(shot, {.paths = 20'001}).albedo;
  // H(1) = 1.2512596 at a single-scattering albedo of 1/2.
  EXPECT_NEAR(albedo.mean[0], 1.0 - sqrt(0.5) * 1.2512596, 4.0 * albedo.error[0]);
}

TEST(Slab, LightScatteredOnceLeavesAtItsExpectedRadius) {
  const Shot shot{{Medium{.depth = 50}}, Vec3<double>{0, 0, 1}};
  const Rings rings = rings_of(shot, {.paths = 400'000, .max_events = 1});
  // Light leaves at the cosine m with the density m / (2 + 2m), from a mean depth of m / (1 + m).
  EXPECT_NEAR(std::reduce(rings.shares[0].begin(), rings.shares[0].end()), 0.5 - 0.5 * log(2.0),
              0.002);
  double moment = 0.0;
  for (std::size_t i = 0; i < rings.shares[0].size(); ++i) {
    moment += rings.shares[0][i] * 0.5 * (rings.radii[i] + rings.radii[i + 1]);
  }
  // That makes the moment the integral of m sqrt(1 - m^2) / (2 (1 + m)^2), which is pi / 2 - 3 / 2.
  EXPECT_NEAR(moment, 0.5 * kPi - 1.5, 0.002);
}

}  // namespace shadefit::slab
