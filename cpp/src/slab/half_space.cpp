#include "shadefit/slab/half_space.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "shadefit/eval/formula.h"
#include "shadefit/math/quadrature.h"
#include "shadefit/optics/fresnel.h"

namespace shadefit::slab {
namespace {

/// Directions inside the medium. The first is the normal, which has no share of diffuse light.
struct Streams {
  Column cosines{1.0};
  /// Each one's share of light whose radiance is the same in all directions.
  Column shares{0.0};
  /// What the surface sends back down.
  Column reflected{0.0};

  /// Fresnel has a kink at the critical angle, so each side of it gets its own rule.
  explicit Streams(double ior) {
    static const QuadratureRule rule = gauss_legendre(14, 0.0, 1.0);
    const double trapped = 1.0 - 1.0 / square(ior);
    for (const auto& [root, weight] : std::views::zip(rule.nodes, rule.weights)) {
      const double node = root * root;
      const double share = 4.0 * node * root * weight;
      cosines.append_range(std::array{node * sqrt(trapped), sqrt(lerp(trapped, 1.0, node * node))});
      shares.append_range(std::array{share * trapped, share * (1.0 - trapped)});
      reflected.append_range(std::array{1.0, optics::fresnel_dielectric(node, ior)});
    }
  }
};

}  // namespace

// log H = -cosine / pi * the integral over x > 0 of log(1 - omega atan(x) / x) / (1 + cosine^2
// x^2). This is the trapezoid rule in t, where log x = 5 sinh(t / 5): the tails weigh little, so
// their nodes may lie far apart.
Expr chandrasekhar_h(const Expr& cosine, const Expr& omega) {
  constexpr double kStep = 0.4;
  const Expr absorbed = saturate(1.0 - omega);
  Expr sum = 0.0;
  for (int i = -28; i <= 26; ++i) {
    const double t = kStep * i / 5.0;
    const double x = exp(5.0 * std::sinh(t));
    const double lost = x < 1e-3 ? x * x * (1.0 / 3 - 0.2 * x * x) : 1.0 - std::atan(x) / x;
    const double weight = kStep * std::cosh(t) / (kPi * x);
    sum = sum + weight * log2(absorbed + omega * lost) / (1.0 / (x * x) + cosine * cosine);
  }
  return exp2(-cosine * sum);
}

double half_space_albedo(double omega, double ior) {
  omega = checked("albedo", omega, closed(0, 1));
  const auto [cosines, shares, reflected] = Streams(checked("ior", ior, closed(1, 4)));
  static const expr::Tape tape =
      expr::lower(*expr::define("h", {}, "cosine, omega", chandrasekhar_h));
  const Column h = expr::evaluate_columns(tape, {cosines}, Column{omega})[0];
  // Row i holds what each falling stream adds to rising stream i (Chandrasekhar 1950).
  Columns response(h.size(), Column(h.size()));
  for (std::size_t i = 0; i < h.size(); ++i) {
    for (std::size_t j = 0; j < h.size(); ++j) {
      response[i][j] = 0.25 * omega * shares[i] * h[i] * h[j] / max(cosines[i] + cosines[j], 1e-30);
    }
  }
  Column falling(h.size());
  falling[0] = 1.0;
  double escaped = 0.0;
  while (std::reduce(falling.begin(), falling.end()) > 1e-8) {
    const Column fallen = falling;
    for (std::size_t i = 0; i < h.size(); ++i) {
      const double rising =
          std::transform_reduce(fallen.begin(), fallen.end(), response[i].begin(), 0.0);
      escaped += rising * (1.0 - reflected[i]);
      falling[i] = rising * reflected[i];
    }
  }
  return saturate(escaped);
}

}  // namespace shadefit::slab
