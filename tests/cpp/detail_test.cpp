#include <gtest/gtest.h>

#include "shadefit/detail/blend.h"
#include "shadefit/detail/compile.h"

namespace shadefit::detail_maps {
namespace {

TEST(DetailBlend, SmoothOverlayHasNoKinkOverDarkDetail) {
  constexpr double kStep = 1e-7;
  const auto kink = [](auto blend) {
    return (blend(0.5 + kStep, 0.1) - 2 * blend(0.5, 0.1) + blend(0.5 - kStep, 0.1)) / kStep;
  };
  // A one-sided difference is off by about the step.
  EXPECT_NEAR(kink(smooth_overlay<double>), 0.0, 1e-6);
  EXPECT_NEAR(kink(overlay<double>), 1.6, 1e-6);
  EXPECT_NEAR(invert_smooth_overlay(0.3, 0.2), 0.6552461001, 1e-10);
}

TEST(DetailSolver, RecoversAMapFromItsMagnification) {
  // (0.2, 0.8), magnified twice over with clamping.
  const float target[] = {0.2F, 0.35F, 0.65F, 0.8F};
  image::Channel t;
  t.data = reinterpret_cast<const std::byte*>(target);
  t.size = {4, 1};
  t.column_stride = sizeof(float);
  // The box filter's answer.
  float s[] = {0.275F, 0.725F};
  solve_magnified(Operator::smooth, t, image::constant_channel(0.5), {Wrap::clamp, Wrap::clamp},
                  {2, 1}, s);
  // Half an 8-bit step.
  EXPECT_NEAR(s[0], 0.2, 0.002);
  EXPECT_NEAR(s[1], 0.8, 0.002);
}

}  // namespace
}  // namespace shadefit::detail_maps
