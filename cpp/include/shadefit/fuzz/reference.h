// Ground truth that has no closed form. Each is a target: columns of arguments in, one column out.
#pragma once

#include <array>

#include "shadefit/math/columns.h"

namespace shadefit::fuzz {

enum class Phase { sggx, schlick };
constexpr auto names_of(Phase /*phase*/) { return std::array{"sggx", "schlick"}; }

/// (k) -> r: 1 / the largest integral of the Schlick fibre's lobe over v, which is at u normal to
/// t.
Columns schlick_fibre_normalisation(const Columns& k);

/// (n_dot_u, t_dot_u, t_dot_n, k) -> P_s of the Schlick fibre. The light that its conservative
/// normalisation loses counts as going to the base.
Columns schlick_p_s(const Columns& arguments);

/// (n_dot_u, t_dot_u, t_dot_n, alpha or k) -> P_s.
Columns p_s_of(Phase phase, const Columns& arguments);

/// (n_dot_v, t_dot_v, t_dot_n, alpha or k, density) -> the integral of g p over u: what white
/// fibres return of uniform light after one scattering.
Columns ambient_integral(Phase phase, const Columns& arguments);

/// (alpha or k, tilt) -> the cosine-weighted mean of P_s.
Columns mean_p_s(Phase phase, const Columns& arguments);

}  // namespace shadefit::fuzz
