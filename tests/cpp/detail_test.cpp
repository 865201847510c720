#include <gtest/gtest.h>

#include "detail/steps.h"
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
  texture::Channel t;
  t.data = reinterpret_cast<const std::byte*>(target);
  t.size = {4, 1};
  t.column_stride = sizeof(float);
  // The box filter's answer.
  float s[] = {0.275F, 0.725F};
  solve_magnified(Operator::smooth, t, texture::constant_channel(0.5), {Wrap::clamp, Wrap::clamp},
                  {2, 1}, s);
  // Half an 8-bit step.
  EXPECT_NEAR(s[0], 0.2, 0.002);
  EXPECT_NEAR(s[1], 0.8, 0.002);
}

TEST(DetailCompile, ATargetThatIsItsOwnTileNeedsOnlyGrey) {
  const texture::Image<float> tile({16, 16}, 3);
  for (std::size_t i = 0; i < tile.size(); ++i) {
    tile.data_handle()[i] = 0.3F + static_cast<float>(i / 3 % 16) / 40;
  }
  Material material;
  material.target = texture::channels_of(tile);
  material.layers = {{.tile = material.target}};
  const Compiled compiled = compile(material);
  const texture::Image<float> s =
      texture::decode_blocks(compiled.synthesised.levels[0], texture::Packing::bc1, {4, 4});
  for (const float value : texture::values_of(s)) {
    // BC1's steps are up to 8 / 255.
    EXPECT_NEAR(value, 0.5, 8.0 / 255);
  }
  EXPECT_LT(compiled.levels[0].rmse, 4.0);
}

}  // namespace
}  // namespace shadefit::detail_maps
