// The slab's answers for random directions, as tables to fit and to score on.
#pragma once

#include "fuzz/sheen_model.h"
#include "shadefit/fit/fit.h"
#include "shadefit/math/random.h"
#include "shadefit/slab/slab.h"

namespace shadefit::fuzz {

/// A row for each shot and colour channel.
struct TracedRows {
  /// In the order of traced_inputs.
  Columns x;
  /// The BRDF times the light's cosine, and the square of its standard error.
  Column radiance, variance;
  Column albedo;
  /// The albedo of single scattering in white fibres. It is fitted too, if it is given.
  Column once = {};
};

/// n_dot_u, t_dot_u, n_dot_v, t_dot_v, u_dot_v, albedo, base_albedo, t_dot_n, density and alpha.
std::vector<fit::Variable> traced_inputs(double max_density);

/// Fibres over Lambert, with a uniform light and view whose cosines are above `least_cosine`.
slab::Shot random_shot(const slab::Fibres& fibres, const slab::Rgb& base_albedo,
                       double least_cosine, Random& random);

/// The shots come from random_shot.
TracedRows traced_rows(std::span<const slab::Shot> shots, const slab::Options& options);

/// From those inputs and the constants: the layer, and its rays along u and v.
using SheenModel = std::function<std::tuple<Layer, Ray, Ray>(const Exprs& x, const Exprs& c)>;

/// The model's radiance and its albedo for light from u, both with the unscattered light.
Exprs predicted(const SheenModel& model, const Exprs& x, const Exprs& c);

/// Least squares on the radiance, times `scales`, and on the albedo. It returns the constants.
Column fit_to(const TracedRows& rows, const Column& scales, const SheenModel& model,
              std::vector<fit::Parameter> parameters);

/// The radiance's absolute errors, which include the noise of the rows.
fit::Fit assess_on(const TracedRows& rows, const std::string& name, const SheenModel& model,
                   const Column& constants);

/// The same for the talk's model, with the exact P_s.
fit::Fit assess_talk_on(const TracedRows& rows);

}  // namespace shadefit::fuzz
