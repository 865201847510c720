#include "shadefit/lobes/check.h"

#include <algorithm>

#include "shadefit/lobes/integrals.h"

namespace shadefit::lobes {
namespace {

constexpr std::size_t kPairs = 65536;
constexpr std::size_t kViews = 2048;

/// Random pairs miss the places where shaders divide by zero, so some rows are moved onto them.
Columns pairs_to_check(const Lobe& lobe) {
  Columns x = lobe.sample_inputs(kPairs, 1);
  for (std::size_t i = 0; i < kPairs / 8; ++i) {
    for (std::size_t lane = 0; lane < 3; ++lane) {
      const double normal = lane == 2 ? 1.0 : 0.0;
      const double view = x[3 + lane][i] = i % 5 == 0 ? normal : x[3 + lane][i];
      x[lane][i] = std::array{view, lane == 2 ? view : -view, normal}[i % 3];
    }
  }
  return x;
}

Fault energy_gain(const Lobe& lobe) {
  const Lobe finite(lobe.name(), lobe.parameters(), [&](Direction l, Direction v, const Exprs& p) {
    Exprs values = lobe(l, v, p);
    for (Expr& value : values) {
      value = select(abs(value) < 1e30, value, 0.0);
    }
    return values;
  });
  Fault gain{lobe.sample_inputs(kViews, 2), Column(kViews)};
  Columns& x = gain.inputs;
  Views views{x[5], {x.begin() + 6, x.end()}};
  for (std::size_t i = 0; i < kViews; ++i) {
    views.azimuth.push_back(atan2(x[4][i], x[3][i]));
    std::tie(x[0][i], x[1][i], x[2][i]) = std::tuple(-x[3][i], -x[4][i], x[5][i]);
  }
  const Integrals albedos = integrate(finite, views, {}, {.tolerance = 2.0 * kAccuracy});
  for (const Column& albedo : albedos.values) {
    for (std::size_t i = 0; i < kViews; ++i) {
      const double excess = albedo[i] - 1.0;
      gain.size[i] = max(gain.size[i], excess > albedos.error[i] + kAccuracy ? excess : 0.0);
    }
  }
  return gain;
}

}  // namespace

Findings check(const Lobe& lobe) {
  const Fault none{pairs_to_check(lobe), Column(kPairs)};
  Findings found{none, none, none, energy_gain(lobe)};
  Columns swapped = none.inputs;
  std::swap_ranges(swapped.begin(), swapped.begin() + 3, swapped.begin() + 3);
  const Columns forwards = expr::evaluate_columns(lobe.tape(), none.inputs);
  const Columns backwards = expr::evaluate_columns(lobe.tape(), swapped);
  for (std::size_t channel = 0; channel < lobe.channels(); ++channel) {
    for (std::size_t i = 0; i < kPairs; ++i) {
      const double f = forwards[channel][i];
      const double g = backwards[channel][i];
      // A small floor keeps the rounding of values near 0 from counting.
      const double gap = abs(f - g) / max(max(abs(f), abs(g)), 1e-4);
      const auto record = [i](Fault& fault, bool is_faulty, double size) {
        fault.size[i] = max(fault.size[i], is_faulty ? size : 0.0);
      };
      record(found.not_finite, !std::isfinite(f), 1.0);
      record(found.negative, std::isfinite(f) && f < -1e-9, -f);
      record(found.non_reciprocal, gap > 1e-4, gap);
    }
  }
  return found;
}

}  // namespace shadefit::lobes
