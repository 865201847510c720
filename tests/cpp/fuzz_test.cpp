#include <gtest/gtest.h>

#include <boost/math/quadrature/tanh_sinh.hpp>
#include <boost/math/special_functions/expint.hpp>

#include "shadefit/fuzz/layer.h"
#include "shadefit/math/quadrature.h"
#include "shadefit/math/random.h"

namespace shadefit::fuzz {
namespace {

Vec3<double> polar_direction(double polar, double azimuth) {
  return {sin(polar) * cos(azimuth), sin(polar) * sin(azimuth), cos(polar)};
}

}  // namespace

TEST(FuzzClosedForms, ExponentialIntegralMatchesBoost) {
  for (double x = 1e-12; x < 800.0; x *= 1.07) {  // NOLINT(bugprone-float-loop-counter)
    EXPECT_NEAR(exponential_integral(x), boost::math::expint(1, x), 1e-13) << x;
  }
}

TEST(FuzzClosedForms, GAndQEqualTheirIntegrals) {
  boost::math::quadrature::tanh_sinh<double> rule;
  for (const double d : {0.0, 1e-9, 1e-3, 0.05, 0.2, 1.0, 2.9, 3.1, 20.0}) {
    const double q =
        rule.integrate([&](double mu) { return 2.0 * mu * exp(-d / mu); }, 0.0, 1.0, 1e-13);
    EXPECT_NEAR(q_integral(d), q, 1e-10) << d;
    for (const double a : {1e-9, 1e-3, 0.1, 0.5, 1.0}) {
      const auto g = [&](double mu) { return -mu * std::expm1(-d / mu - d / a) / (mu + a); };
      EXPECT_NEAR(g_integral(a, d), 2.0 * kPi * rule.integrate(g, 0.0, 1.0, 1e-13), 1e-10)
          << a << " " << d;
    }
  }
  EXPECT_EQ(g_integral(0.0, 0.0), 0.0);
  EXPECT_NEAR(g_integral(0.0, 0.1), 2.0 * kPi, 1e-14);
}

TEST(FuzzClosedForms, PsEqualsTheIntegralOfThePhaseFunction) {
  const QuadratureRule polar = gauss_legendre(250, 0.0, 0.5 * kPi);
  const QuadratureRule azimuth = midpoint_rule(700, 0.0, 2.0 * kPi);
  Random random(3);
  for (int trial = 0; trial < 20; ++trial) {
    // At grazing light the integrand's jump at v = -u comes too near for a product rule.
    const auto u = polar_direction(random.uniform(0.0, 1.1), random.uniform(0.0, 2.0 * kPi));
    const auto t = polar_direction(random.uniform(0.0, 0.5 * kPi), 0.0);
    const double alpha = trial == 0 ? kMinAlpha : random.uniform(kMinAlpha, 1.0);
    double upwards = 0.0;
    for (std::size_t i = 0; i < polar.nodes.size(); ++i) {
      for (const double turn : azimuth.nodes) {
        upwards += sggx_fibre_phase(u, polar_direction(polar.nodes[i], turn), t, alpha) *
                   sin(polar.nodes[i]) * polar.weights[i] * azimuth.weights[0];
      }
    }
    EXPECT_NEAR(p_s(u.z, dot(t, u), t.z, alpha), 1.0 - upwards, 1e-10);
    EXPECT_NEAR(p_s(-u.z, -dot(t, u), t.z, alpha), upwards, 1e-10);
  }
}

}  // namespace shadefit::fuzz
