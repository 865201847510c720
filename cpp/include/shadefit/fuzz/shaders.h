// The functions of the fuzz header.
#pragma once

#include "shadefit/emit/header.h"
#include "shadefit/fuzz/fits.h"

namespace shadefit::fuzz {

/// Every formula that needs no fitted constant.
std::vector<expr::Formula> shader_formulas();

/// G and Q in closed form, which are too long for a shader.
std::vector<expr::Formula> reference_formulas();

/// (n, t, u, v) in the frame of the slab, whose z is n: the fibres' tilt and azimuth, then u and v.
expr::Formula slab_frame();

/// The fits that all materials share, with the per-pixel ambient light that uses them.
struct SharedFits {
  explicit SharedFits(double max_density);

  fit::Fit g;
  fit::Fit q;
  fit::Fit mean_p_s;
  fit::Fit schlick_normalisation;
  std::vector<expr::Formula> formulas;
};

}  // namespace shadefit::fuzz
