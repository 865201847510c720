#include <gtest/gtest.h>

#include "shadefit/math/quadrature.h"
#include "shadefit/skin/reference.h"
#include "shadefit/skin/tensor.h"

namespace shadefit::skin {
namespace {

TEST(SkinPiecewise, IntegratesALogarithmicSingularity) {
  const Piecewise pieces = approximate([](double x) { return -log(x); }, {0x1p-32, 1.0});
  // Each piece may be off by 2e-8 of the total.
  EXPECT_NEAR(pieces.integral()(0.3), 0.3 - 0.3 * log(0.3), 2e-8);
  EXPECT_NEAR(pieces.integral()(7.0), 1.0, 2e-8);
}

TEST(SkinDiffuse, ConservesEnergyRoundTheRing) {
  const Profile profile = Profile::burley({1.0});
  const QuadratureRule rule = gauss_legendre(64, 0.0, 0.5 * kPi);
  double mean = 0.0;
  for (std::size_t i = 0; i < rule.nodes.size(); ++i) {
    const double cosine = cos(rule.nodes[i]);
    const Column both = diffuse(profile, {{cosine, -cosine}, {0.5, 0.5}})[0];
    mean += rule.weights[i] * (both[0] + both[1]) / kPi;
  }
  EXPECT_NEAR(mean, 1.0 / kPi, 1e-8);
}

TEST(SkinTensor, TransportKeepsThePrincipalCurvatures) {
  const Vec3<double> tensor{0.7, -0.2, -0.1};
  const Vec3<double> moved = transported(tensor, frame_about(normalize(Vec3<double>{1, 2, 3})),
                                         frame_about(normalize(Vec3<double>{2, 1, -1})));
  EXPECT_NEAR(principal_curvatures(moved).k1, principal_curvatures(tensor).k1, 1e-14);
  EXPECT_NEAR(principal_curvatures(moved).k2, principal_curvatures(tensor).k2, 1e-14);
}

}  // namespace
}  // namespace shadefit::skin
