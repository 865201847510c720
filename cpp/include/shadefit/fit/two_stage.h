// Fits whose constants are themselves functions of material parameters.
#pragma once

#include "shadefit/fit/fit.h"

namespace shadefit::fit {

/// A problem whose last `materials` inputs are fixed for each material. A chart must pass those
/// through.
struct Family {
  Problem problem;
  std::size_t materials = 1;
  Options options = {.power = kLeastSquares};
};

/// From material values to the constants fitted for that material. Every fit starts from that of
/// the middle material, so the constants vary smoothly.
Target first_stage(const Family& family);

/// The form that one constant takes as a function of the materials.
struct SecondStage {
  std::vector<Parameter> parameters;
  Model model;
};

/// Fits each first-stage constant with `form(its index)`, then refines all the forms together
/// against the original target. The result is a fit over every input of the family.
Fit solve_two_stage(const Family& family, const std::function<SecondStage(std::size_t)>& form,
                    const Options& options = {.power = kLeastSquares});

}  // namespace shadefit::fit
