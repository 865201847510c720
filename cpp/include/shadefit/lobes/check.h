// Looks for what makes a BRDF unphysical.
#pragma once

#include "shadefit/lobes/lobe.h"

namespace shadefit::lobes {

/// One kind of fault, at the points that were tried.
struct Fault {
  /// The points, as inputs of the lobe's tape. For energy, l is the mirror direction.
  Columns inputs;
  /// How bad each point is. It is 0 where nothing is wrong.
  Column size;
};

struct Findings {
  /// 1 where some channel is NaN or infinite.
  Fault not_finite;
  /// How far the lowest channel is below 0.
  Fault negative;
  /// |f(l, v) - f(v, l)|, relative to the larger of the two.
  Fault non_reciprocal;
  /// How far the albedo is above 1. Values that are not finite count as 0 in it.
  Fault energy_gain;
};

Findings check(const Lobe& lobe);

}  // namespace shadefit::lobes
