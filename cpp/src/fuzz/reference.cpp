#include "shadefit/fuzz/reference.h"

#include <algorithm>
#include <numeric>

#include "fuzz/sheen_model.h"
#include "shadefit/eval/integral.h"
#include "shadefit/fuzz/fits.h"
#include "shadefit/fuzz/layer.h"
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

/// A direction w above the horizon, as the mirror image of u about h.
struct Mirrored {
  Expr h_dot_t2, n_dot_w, t_dot_w;
};

using LobeIntegrand = std::function<Expr(const Mirrored&, const Exprs&)>;

/// (n_dot_u, t_dot_u, t_dot_n, shape, density) -> the integral of `integrand` over w.
///
/// Take h at longitude psi from the bisector of u and n, and at latitude beta from their plane.
/// Then w is above the horizon where |psi| < pi / 4 and tan^2 beta < cos(2 psi) / mu. Substituting
/// psi = pi / 4 sin(tau) and y = tan(beta / 2) leaves a smooth integrand without trigonometry.
Target over_hemisphere(int side, const LobeIntegrand& integrand) {
  const Columns nodes = mapped(product_rule(gauss_legendre(side * 7 / 8, -0.5 * kPi, 0.5 * kPi),
                                            gauss_legendre(side, -1.0, 1.0)),
                               [](const Exprs& node) {
                                 const Expr psi = 0.25 * kPi * sin(node[0]);
                                 return Exprs{cos(psi), sin(psi), max(cos(2.0 * psi), 1e-30),
                                              node[1], 0.25 * kPi * cos(node[0]) * node[2]};
                               });
  return expr::integral(nodes, 5, [&](const Exprs& node, const Exprs& in) {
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
    const Expr h_dot_n = cos_beta * (node[0] * cos_half - node[1] * sin_half);
    const Mirrored w{h_dot_t * h_dot_t, 2.0 * h_dot_u * h_dot_n - mu,
                     2.0 * h_dot_u * h_dot_t - in[1]};
    return Exprs{integrand(w, in) * h_dot_u * cos_beta * shrink * reach * (8.0 * node[4])};
  });
}

/// Under grazing light the region is a whole lune, and a narrow lobe is a thin ridge across it. So
/// each row gets a rule to suit its lobe: `side` nodes for a wide one, and up to three times that.
Target over_lobe(Phase phase, int side, const LobeIntegrand& integrand) {
  std::vector<Target> rules;
  for (int level = 1; level <= 3; ++level) {
    rules.push_back(over_hemisphere(side * level, integrand));
  }
  return [phase, rules](const Columns& rows) {
    std::vector<Columns> groups(rules.size(), Columns(rows.size()));
    std::vector<std::size_t> levels;
    for (std::size_t row = 0; row < row_count(rows); ++row) {
      const double width = phase == Phase::sggx ? rows[3][row] : sqrt(2.0 * (1.0 + rows[3][row]));
      levels.push_back(static_cast<std::size_t>(min(0.5 / width, 2.0)));
      for (std::size_t i = 0; i < rows.size(); ++i) {
        groups[levels.back()][i].push_back(rows[i][row]);
      }
    }
    for (std::size_t level = 0; level < rules.size(); ++level) {
      groups[level] = rules[level](groups[level]);
    }
    std::vector<std::size_t> taken(rules.size());
    Column sums;
    for (const std::size_t level : levels) {
      sums.push_back(groups[level][0][taken[level]++]);
    }
    return Columns{sums};
  };
}

/// The integral of g p over the light's direction.
Target make_returned(Phase phase) {
  return over_lobe(phase, 32, [=](const Mirrored& w, const Exprs& in) {
    const Expr lobe = phase == Phase::sggx ? sggx_fibre_lobe(w.h_dot_t2, w.t_dot_w, in[3])
                                           : schlick_fibre_lobe(w.h_dot_t2, in[3]);
    return lobe * layer_response(w.n_dot_w, in[0], in[4]);
  });
}

/// The albedo of single scattering in real fibres, or of its echo.
Target make_albedo(bool of_echo) {
  return over_lobe(Phase::sggx, 24, [=](const Mirrored& w, const Exprs& in) {
    const Beam<Expr> light = fibre_beam(in[0], in[1], in[4], in[3]);
    const Beam<Expr> view = fibre_beam(w.n_dot_w, clamp(w.t_dot_w, -1.0, 1.0), in[4], in[3]);
    const Expr once = sggx_fibre_lobe(w.h_dot_t2, in[1], in[3]) * light.depth *
                      (1.0 - light.unscattered * view.unscattered) / (light.depth + view.depth);
    return of_echo ? once * echo_shape(light.depth, view.depth) : once;
  });
}

/// The cosine-weighted mean over u of a target of (n_dot_u, t_dot_u, t_dot_n, then `rest`).
double mean_over_light(const Target& target, double tilt, const Column& rest) {
  static const Columns rule = hemisphere_rule(24);
  const std::size_t count = row_count(rule);
  Columns arguments{rule[0], Column(count), Column(count, cos(tilt))};
  for (std::size_t i = 0; i < count; ++i) {
    arguments[1][i] = rule[0][i] * cos(tilt) + rule[1][i] * sin(tilt);
  }
  for (const double value : rest) {
    arguments.emplace_back(count, value);
  }
  const Column values = target(arguments)[0];
  return std::inner_product(values.begin(), values.end(), rule[2].begin(), 0.0);
}

const expr::Formula& checked_cosines() {
  static const expr::Formula formula(p_s<Expr>, {{"n_dot_u", closed(-1, 1)},
                                                 {"t_dot_u", closed(-1, 1)},
                                                 {"t_dot_n", closed(-1, 1)},
                                                 {"alpha", shape_range(Phase::sggx)}});
  return formula;
}

/// Checks the arguments of a target made by over_lobe, and normalises Schlick's lobe.
Columns integrate_lobe(const Target& target, Phase phase, Columns arguments) {
  const std::size_t count = row_count(arguments);
  std::ignore = checked_cosines()(
      Columns{arguments.at(0), arguments.at(1), arguments.at(2), Column(count, 1.0)});
  check_all("the cosine to the normal", arguments[0], closed(0, 1));
  check_all(phase == Phase::sggx ? "alpha" : "k", arguments.at(3), shape_range(phase));
  check_all("density", arguments.at(4), at_least(0));
  std::transform(arguments[0].begin(), arguments[0].end(), arguments[0].begin(), saturate<double>);
  Columns result = target(arguments);
  if (phase == Phase::schlick) {
    const Column r = schlick_fibre_normalisation({arguments[3]})[0];
    std::transform(r.begin(), r.end(), result[0].begin(), result[0].begin(), std::multiplies());
  }
  return result;
}

}  // namespace

Columns hemisphere_rule(int side) {
  return mapped(product_rule(gauss_legendre(side, 0.0, 0.5 * kPi), midpoint_rule(side, 0.0, kPi)),
                [](const Exprs& node) {
                  return Exprs{cos(node[0]), sin(node[0]) * cos(node[1]),
                               sin(2.0 * node[0]) * node[2] / kPi};
                });
}

Columns schlick_fibre_normalisation(const Columns& k) {
  static const Target largest_integral = make_normalisation();
  check_all("k", k.at(0), shape_range(Phase::schlick));
  Columns r = largest_integral(k);
  std::transform(r[0].begin(), r[0].end(), r[0].begin(), [](double total) { return 1.0 / total; });
  return r;
}

Columns schlick_p_s(const Columns& arguments) {
  static const Target upwards = over_lobe(
      Phase::schlick, 64,
      [](const Mirrored& w, const Exprs& in) { return schlick_fibre_lobe(w.h_dot_t2, in[3]); });
  Columns padded = arguments;
  padded.emplace_back(row_count(arguments));
  Columns result = integrate_lobe(upwards, Phase::schlick, std::move(padded));
  std::transform(result[0].begin(), result[0].end(), result[0].begin(),
                 [](double share) { return saturate(1.0 - share); });
  return result;
}

Columns ambient_integral(Phase phase, const Columns& arguments) {
  static const Target targets[] = {make_returned(Phase::sggx), make_returned(Phase::schlick)};
  return integrate_lobe(targets[static_cast<int>(phase)], phase, arguments);
}

Columns albedo_of_once(const Columns& arguments) {
  static const Target target = make_albedo(false);
  return integrate_lobe(target, Phase::sggx, arguments);
}

Columns albedo_of_echo(const Columns& arguments) {
  static const Target target = make_albedo(true);
  return integrate_lobe(target, Phase::sggx, arguments);
}

Columns p_s_of(Phase phase, const Columns& arguments) {
  return phase == Phase::sggx ? expr::evaluate_columns(checked_cosines().tape(), arguments)
                              : schlick_p_s(arguments);
}

Columns mean_p_s(Phase phase, const Columns& arguments) {
  check_all(phase == Phase::sggx ? "alpha" : "k", arguments.at(0), shape_range(phase));
  check_all("tilt", arguments.at(1), closed(0, 0.5 * kPi));
  if (phase == Phase::schlick) {
    return pointwise([](std::span<const double> in) {
      return mean_over_light(schlick_p_s, in[1], {in[0]});
    })(arguments);
  }
  static const Target mean =
      expr::integral(hemisphere_rule(48), 2, [](const Exprs& node, const Exprs& in) {
        const Expr t_dot_u = node[0] * cos(in[1]) + node[1] * sin(in[1]);
        return Exprs{p_s(node[0], t_dot_u, cos(in[1]), in[0]) * node[2]};
      });
  return mean(arguments);
}

}  // namespace shadefit::fuzz
