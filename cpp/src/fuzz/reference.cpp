#include "shadefit/fuzz/reference.h"

#include <algorithm>
#include <numeric>

#include "shadefit/expr/integral.h"
#include "shadefit/fuzz/closed_forms.h"
#include "shadefit/fuzz/fits.h"
#include "shadefit/fuzz/phase.h"
#include "shadefit/math/quadrature.h"

namespace shadefit::fuzz {
namespace {

/// The columns (first's node, second's node, weight) of a product rule.
Columns product_rule(const QuadratureRule& first, const QuadratureRule& second) {
  Columns nodes = tensor_grid({first.nodes, second.nodes});
  Columns weights = tensor_grid({first.weights, second.weights});
  std::transform(weights[0].begin(), weights[0].end(), weights[1].begin(), weights[0].begin(),
                 std::multiplies());
  nodes.push_back(weights[0]);
  return nodes;
}

/// Replaces each row of `nodes` by a function of it, so that the integrand need not repeat that.
Columns mapped(const Columns& nodes, const std::function<Exprs(const Exprs&)>& function) {
  Exprs inputs(nodes.size());
  std::generate(inputs.begin(), inputs.end(), [] { return expr::input("node"); });
  return expr::evaluate_columns(expr::lower(inputs, function(inputs)), nodes);
}

/// With u normal to t, dv = 4 (u.h) dh integrates over azimuth to 8 sqrt(1 - z^2) dz, z = h.t.
Target make_normalisation() {
  const QuadratureRule angle = gauss_legendre(96, 0.0, 0.5 * kPi);
  const Columns nodes = mapped({angle.nodes, angle.weights}, [](const Exprs& node) {
    return Exprs{square(sin(node[0])), 16.0 * square(cos(node[0])) * node[1]};
  });
  return expr::integral(nodes, 1, [](const Exprs& node, const Exprs& k) {
    return Exprs{schlick_fibre_lobe(node[0], k[0]) * node[1]};
  });
}

/// (n_dot_u, t_dot_u, t_dot_n, k) -> the unnormalised lobe's integral over v above the horizon.
///
/// Take h at longitude psi from the bisector of u and n, and at latitude beta from their plane.
/// Then v is above the horizon where |psi| < pi / 4 and tan^2 beta < cos(2 psi) / mu. Substituting
/// psi = pi / 4 sin(tau) and y = tan(beta / 2) leaves a smooth integrand without trigonometry.
Target make_upward_share() {
  const Columns nodes =
      mapped(product_rule(gauss_legendre(56, -0.5 * kPi, 0.5 * kPi), gauss_legendre(64, -1.0, 1.0)),
             [](const Exprs& node) {
               const Expr psi = 0.25 * kPi * sin(node[0]);
               return Exprs{cos(psi), sin(psi), max(cos(2.0 * psi), 1e-30), node[1],
                            0.25 * kPi * cos(node[0]) * node[2]};
             });
  return expr::integral(nodes, 4, [](const Exprs& node, const Exprs& in) {
    const Expr& mu = in[0];
    const Expr cos_half = sqrt(0.5 + 0.5 * mu);
    const Expr sin_half = safe_sqrt(0.5 - 0.5 * mu);
    const Expr t_along = clamp((in[1] + in[2]) / (2.0 * cos_half), -1.0, 1.0);
    const Expr room = safe_sqrt(1.0 - t_along * t_along);
    const Expr t_across = max(min((in[1] - in[2]) / max(2.0 * sin_half, 1e-30), room), -room);
    const Expr t_out = safe_sqrt(room * room - t_across * t_across);

    const Expr reach = sqrt(node[2]) / (sqrt(mu) + sqrt(mu + node[2]));
    const Expr y = reach * node[3];
    const Expr shrink = 1.0 / (1.0 + y * y);
    const Expr cos_beta = (1.0 - y * y) * shrink;
    const Expr h_dot_t =
        cos_beta * (node[0] * t_along + node[1] * t_across) + 2.0 * y * shrink * t_out;
    const Expr h_dot_u = cos_beta * (node[0] * cos_half + node[1] * sin_half);
    return Exprs{schlick_fibre_lobe(h_dot_t * h_dot_t, in[3]) * h_dot_u * cos_beta * shrink *
                 reach * (8.0 * node[4])};
  });
}

/// The columns (n_dot_u, u's part towards the fibres, weight) of a cosine-weighted mean.
Columns hemisphere_rule(int side) {
  return mapped(
      product_rule(gauss_legendre(side, 0.0, 0.5 * kPi), midpoint_rule(side, 0.0, kPi)),
      [](const Exprs& node) {
        return Exprs{cos(node[0]), sin(node[0]) * cos(node[1]), sin(2.0 * node[0]) * node[2] / kPi};
      });
}

double mean_schlick_p_s(double k, double tilt) {
  static const Columns rule = hemisphere_rule(24);
  const std::size_t count = row_count(rule);
  Columns arguments{rule[0], Column(count), Column(count, cos(tilt)), Column(count, k)};
  for (std::size_t i = 0; i < count; ++i) {
    arguments[1][i] = rule[0][i] * cos(tilt) + rule[1][i] * sin(tilt);
  }
  const Column values = schlick_p_s(arguments)[0];
  return std::inner_product(values.begin(), values.end(), rule[2].begin(), 0.0);
}

const expr::Formula& checked_cosines() {
  static const expr::Formula formula(p_s<Expr>, {{"n_dot_u", closed(-1, 1)},
                                                 {"t_dot_u", closed(-1, 1)},
                                                 {"t_dot_n", closed(-1, 1)},
                                                 {"alpha", shape_range(Phase::sggx)}});
  return formula;
}

}  // namespace

Columns schlick_fibre_normalisation(const Columns& k) {
  static const Target largest_integral = make_normalisation();
  check_all("k", k.at(0), shape_range(Phase::schlick));
  Columns r = largest_integral(k);
  std::transform(r[0].begin(), r[0].end(), r[0].begin(), [](double total) { return 1.0 / total; });
  return r;
}

Columns schlick_p_s(const Columns& arguments) {
  static const Target upward_share = make_upward_share();
  const std::size_t count = row_count(arguments);
  std::ignore = checked_cosines()(
      Columns{arguments.at(0), arguments.at(1), arguments.at(2), Column(count, 1.0)});
  check_all("n_dot_u", arguments[0], closed(0, 1));
  Columns result = schlick_fibre_normalisation({arguments.at(3)});
  Columns clamped = arguments;
  std::transform(clamped[0].begin(), clamped[0].end(), clamped[0].begin(), saturate<double>);
  const Column upwards = upward_share(clamped)[0];
  for (std::size_t i = 0; i < count; ++i) {
    result[0][i] = saturate(1.0 - result[0][i] * upwards[i]);
  }
  return result;
}

Columns p_s_of(Phase phase, const Columns& arguments) {
  return phase == Phase::sggx ? expr::evaluate_columns(checked_cosines().tape(), arguments)
                              : schlick_p_s(arguments);
}

Columns mean_p_s(Phase phase, const Columns& arguments) {
  check_all(phase == Phase::sggx ? "alpha" : "k", arguments.at(0), shape_range(phase));
  check_all("tilt", arguments.at(1), closed(0, 0.5 * kPi));
  if (phase == Phase::schlick) {
    return pointwise([](std::span<const double> in) { return mean_schlick_p_s(in[0], in[1]); })(
        arguments);
  }
  static const Target mean =
      expr::integral(hemisphere_rule(48), 2, [](const Exprs& node, const Exprs& in) {
        const Expr t_dot_u = node[0] * cos(in[1]) + node[1] * sin(in[1]);
        return Exprs{p_s(node[0], t_dot_u, cos(in[1]), in[0]) * node[2]};
      });
  return mean(arguments);
}

}  // namespace shadefit::fuzz
