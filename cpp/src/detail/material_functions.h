// The parts of a material's shader, which its compiler runs too.
#pragma once

#include "shadefit/detail/compile.h"
#include "shadefit/expr/trace.h"

namespace shadefit::detail_maps {

using Float3 = Vec3<Expr>;

/// The colour, gloss, normal or matrix that a texel holds.
Float3 decoded(Kind kind, const Float3& texel);

/// From three tiles' texels and their masks to the detail's value.
expr::FunctionPtr layers_function(const Material& material);

/// From the synthesised map's texel and the detail's value to the blended value.
expr::FunctionPtr blend_function(const Material& material);

}  // namespace shadefit::detail_maps
