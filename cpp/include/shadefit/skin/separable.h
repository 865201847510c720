// Screen-space scattering in two passes, each of which blurs by the linear profile (Jimenez et al.
// 2015). The places and weights of the taps are ours.
#pragma once

#include <optional>

#include "shadefit/skin/profile.h"

namespace shadefit::skin {

inline constexpr Range kTapCounts = closed(3, 65);

struct SeparableKernel {
  /// In mm, rising, and symmetric about 0.
  Column offsets;
  /// For each channel, a weight for each tap. They add up to 1.
  Columns weights;
  /// The size of a pixel that it was fitted for, in mm.
  double pixel = 0.0;
  /// Of the light across a hard shadow's edge, in the worst channel.
  double max_error = 0.0;

  /// One pass, as a shader function of (image, uv, uv_per_mm). Alpha holds the depth in mm.
  [[nodiscard]] expr::Formula formula(const std::string& name) const;
};

/// Minimises the squared error of the light across a hard edge, as bilinear taps see it. By
/// default, a pixel is a quarter of the radius that holds half of the widest channel's light.
SeparableKernel separable_kernel(const Profile& profile, int taps,
                                 std::optional<double> pixel = std::nullopt);

}  // namespace shadefit::skin
