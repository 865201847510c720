// Cheap forms of P_s, G, Q and r for shaders. `shape` is alpha for SGGX fibres and k for Schlick's.
#pragma once

#include "shadefit/fit/fit.h"
#include "shadefit/fuzz/reference.h"
#include "shadefit/lut/lut.h"

namespace shadefit::fuzz {

inline constexpr Range kMaxDensities = closed(0.01, 100);

enum class Form { published, refined };

/// The values that alpha or k may take.
Range shape_range(Phase phase);

/// P_s over (n_dot_u, t_dot_u) for one material.
fit::Problem p_s_problem(Phase phase, double shape, double tilt, Form form);
fit::Fit fit_p_s(Phase phase, double shape, double tilt, Form form);

/// The published quadratic of (n_dot_u, t_dot_u), given its six coefficients as two vectors.
expr::FunctionPtr p_s_quadratic();

/// Those two vectors over (shape, tilt).
std::array<lut::Lut, 2> p_s_coefficient_luts(Phase phase, std::size_t size);

/// The published quadratic with each coefficient fitted in turn: a fit over
/// (n_dot_u, t_dot_u, shape, tilt).
fit::Fit fit_p_s_two_stage(Phase phase);

/// The mean of P_s for SGGX fibres, over (alpha, t_dot_n).
fit::Fit fit_mean_p_s();

/// G / (2 pi) over (n_dot_v, density). Its cost includes P_e.
fit::Fit fit_g(double max_density);

/// The same fit as a function of (n_dot_v, density, p_e), for shaders that have P_e already.
expr::FunctionPtr g_given_p_e(const fit::Fit& g);

fit::Fit fit_q(double max_density);

/// One material's fibres.
struct Fibres {
  Phase phase = Phase::sggx;
  double shape = 1.0;
  double tilt = 0.0;
  double density = 0.0;
};

/// P_s of (n.w, t.w), as a material's shader has it.
using ToBase = std::function<Expr(const Expr&, const Expr&)>;

/// The true single-scattered ambient light over (n_dot_v, t_dot_v): G times the form.
fit::Problem ambient_problem(const Fibres& fibres, const fit::Fit& g, Form form);
fit::Fit fit_ambient(const Fibres& fibres, const fit::Fit& g, Form form);
/// The talk's split, measured against the same truth.
fit::Fit assess_split_ambient(const Fibres& fibres, const fit::Fit& g, const ToBase& to_base);

/// The Schlick fibre's r(k).
fit::Fit fit_schlick_normalisation();

}  // namespace shadefit::fuzz
