#include "fit/starts.h"

#include <algorithm>
#include <numeric>

#include "fit/minimise.h"

namespace shadefit::fit {
namespace {

/// Each parameter's power of one unit: that of an input or, with none, of the target. Changing the
/// unit and those powers together leaves the model as it was, which is a linear equation in its
/// slopes. The powers are 0 if the model has no such symmetry.
Column powers_of_unit(const expr::Tape& slopes, std::size_t inputs,
                      std::optional<std::size_t> input) {
  const std::size_t all = slopes.inputs;
  const std::size_t n = all - inputs;
  Quadratic misfit{0.0, Column(n), Column(n * n)};
  Random random(0);
  for (std::size_t trial = 0; trial < 4 * n + 8; ++trial) {
    Column at(all);
    std::ranges::generate(at, [&] { return random.uniform(0.3, 1.2); });
    const Column values = expr::evaluate(slopes, at);
    if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) {
      continue;
    }
    for (const double* output = values.data(); output < values.data() + values.size();
         output += all + 1) {
      const double rest = input ? at[*input] * output[1 + *input] : -output[0];
      const auto share = [&](std::size_t i) { return at[inputs + i] * output[1 + inputs + i]; };
      misfit.cost += 0.5 * rest * rest;
      for (std::size_t i = 0; i < n; ++i) {
        misfit.gradient[i] += share(i) * rest;
        for (std::size_t j = 0; j < n; ++j) {
          misfit.hessian[i * n + j] += share(i) * share(j);
        }
      }
    }
  }
  const Column powers = newton_step(misfit);
  const double left = misfit.cost + 0.5 * std::inner_product(powers.begin(), powers.end(),
                                                             misfit.gradient.begin(), 0.0);
  return left < 1e-6 * misfit.cost ? powers : Column(n);
}

}  // namespace

double centre_of(const Parameter& parameter) {
  const Range& range = parameter.range;
  const bool away_from_zero =
      std::isfinite(range.high - range.low) && range.low * range.high >= 0.0;
  return parameter.start.value_or(away_from_zero ? 0.5 * (range.low + range.high)
                                                 : clamp(0.0, range.low, range.high));
}

/// `spread` 1 covers each bounded range, and 0 gives the centres.
Column draw_start(std::span<const Parameter> parameters, double spread, Random& random) {
  Column constants;
  for (const Parameter& parameter : parameters) {
    const double centre = centre_of(parameter);
    const double reach = 2.0 * max(1.0, abs(centre));
    const auto [low, high, open_low, open_high] = parameter.range;
    const double far = random.uniform(std::isfinite(low) ? low : centre - reach,
                                      std::isfinite(high) ? high : centre + reach);
    constants.push_back(lerp(centre, far, spread));
  }
  return constants;
}

std::vector<Column> starts_in_units(const Problem& problem, const expr::Tape& model,
                                    const Dataset& data, std::size_t count, std::uint64_t seed) {
  const std::size_t inputs = problem.inputs.size();
  const expr::Tape slopes = expr::with_gradients(model, 0);
  Column units(problem.parameters.size(), 1.0);
  for (std::size_t i = 0; i <= inputs; ++i) {
    const double unit = i < inputs ? max(-problem.inputs[i].range.low, problem.inputs[i].range.high)
                                   : size_of(data, false);
    const Column powers =
        powers_of_unit(slopes, inputs, i < inputs ? std::optional(i) : std::nullopt);
    std::ranges::transform(units, powers, units.begin(),
                           [&](double so_far, double power) { return so_far * pow(unit, power); });
  }

  Random random(seed, count);
  std::vector<Column> starts(count);
  for (Column& start : starts) {
    for (std::size_t i = 0; i < units.size(); ++i) {
      const Range& range = problem.parameters[i].range;
      const bool flips = (centre_of(problem.parameters[i]) < 0.0) != (random.uniform() < 0.15);
      // Most are of the data's size, as places and heights are. Widths and rates may be far from
      // it.
      const double size =
          random.uniform() < 0.6 ? random.uniform(0.1, 1.0) : exp2(random.uniform(-5.0, 4.0));
      start.push_back(clamp((flips ? -size : size) * units[i], range.low, range.high));
    }
  }
  return starts;
}

}  // namespace shadefit::fit
