#include <gtest/gtest.h>

#include "shadefit/effects/glass.h"
#include "shadefit/math/random.h"

namespace shadefit::effects {
namespace {

TEST(EffectsGlass, TheConeHoldsItsShareOfTracedRays) {
  constexpr int kRays = 100000;
  constexpr double kAlpha = 0.4;
  constexpr double kIndex = 1.5;
  const double cone = refraction_cone(kAlpha, 0.7, kIndex);
  Random random(1);
  double within = 0.0;
  for (int i = 0; i < kRays; ++i) {
    // GGX's normals, weighted by their cosine, are a stretched cosine lobe.
    const double xi = random.uniform();
    const Vec3<double> facet = normalize(Vec3<double>{kAlpha * sqrt(xi), 0.0, sqrt(1.0 - xi)});
    const Vec3<double> inside = refracted({0.0, 0.0, -1.0}, facet, 1.0 / kIndex);
    const Vec3<double> outside = refracted(inside, {0.0, 0.0, 1.0}, kIndex);
    within += abs(outside.x) < -cone * outside.z ? 1.0 : 0.0;
  }
  // Four standard deviations.
  EXPECT_NEAR(within / kRays, 0.7, 2.0 / std::sqrt(kRays));
}

TEST(EffectsGlass, TheSubsurfaceOffsetFollowsTheRefractedRay) {
  const Vec3<double> v = normalize(Vec3<double>{0.5, -0.7, 0.3});
  const Vec3<double> inside = refracted(-v, {0.0, 0.0, 1.0}, 1.0 / 1.31);
  EXPECT_NEAR(length(subsurface_offset(v, 0.2, 1.31) + xy(inside) * (0.2 / inside.z)), 0.0, 1e-15);
}

}  // namespace
}  // namespace shadefit::effects
