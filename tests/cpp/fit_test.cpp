#include "shadefit/fit/fit.h"

#include <gtest/gtest.h>

#include <stdexcept>

#include "shadefit/lut/lut.h"

namespace shadefit::fit {
namespace {

Problem fifth_power_by_quartic() {
  return {.inputs = {{"x", closed(-1, 1)}},
          .parameters = numbered_parameters(5),
          .model = [](const Exprs& x, const Exprs& c) { return Exprs{polynomial(x[0], c)}; },
          .target = pointwise([](std::span<const double> x) { return pow(x[0], 5.0); })};
}

}  // namespace

TEST(Fit, NearMinimaxReachesChebyshevsBound) {
  // The best quartic leaves T5(x) / 16.
  const Fit fit = solve(fifth_power_by_quartic());
  EXPECT_GE(fit.max_error, 1.0 / 16.0);
  EXPECT_LT(fit.max_error, 1.02 / 16.0);
}

TEST(Fit, LeastSquaresLeavesLegendresPolynomial) {
  // x^5 - (10 x^3 / 9 - 5 x / 21) = 8 P5(x) / 63. The grid's rule is second order, on 257 points.
  const Fit fit = solve(fifth_power_by_quartic(), {.power = kLeastSquares});
  EXPECT_NEAR(fit.constants[3], 10.0 / 9.0, 1e-4);
  EXPECT_NEAR(fit.max_error, 8.0 / 63.0, 1e-4);
  // 8192 random points give the RMS to about 1%.
  EXPECT_NEAR(fit.rms_error, 8.0 / 63.0 / sqrt(11.0), 1e-3);
}

TEST(Fit, MeetsPinsAndBounds) {
  Problem problem = fifth_power_by_quartic();
  problem.pins = {{{1.0}, {1.0}}, {{0.0}, {0.0}}};
  problem.parameters[3].range = closed(-1, 1);
  const Fit fit = solve(problem);
  EXPECT_NEAR(fit.formula()(Column{1.0})[0], 1.0, 1e-12);
  EXPECT_NEAR(fit.formula()(Column{0.0})[0], 0.0, 1e-12);
  EXPECT_LE(fit.constants[3], 1.0);
}

TEST(Fit, RefusesAModelThatAlwaysHasAPole) {
  Problem problem = fifth_power_by_quartic();
  problem.parameters = {{"c", closed(-0.5, 0.5)}};
  problem.model = [](const Exprs& x, const Exprs& c) { return Exprs{1e-9 / square(x[0] - c[0])}; };
  EXPECT_THROW(solve(problem), std::invalid_argument);
}

TEST(Lut, ErrorOfAParabolaIsAQuarterOfTheSquaredStep) {
  const auto truth =
      lut::on_grid(pointwise([](std::span<const double> x) { return x[0] * x[0] + x[1]; }));
  const lut::Lut table = lut::tabulate("t", {}, {{"x", 0, 1, 11}, {"y", 0, 1, 2}}, truth);
  // float32 texels round by up to 1e-7.
  // The error is the shader's, so it also holds the float32 rounding of the texture coordinate:
  // up to two units in the last place, times a slope of 2.
  EXPECT_GE(table.measure()[0].max, 0.01 / 4 - 2e-7);
  EXPECT_LE(table.measure()[0].max, 0.01 / 4 + 2 * 0x1p-23 * 2);
}

}  // namespace shadefit::fit
