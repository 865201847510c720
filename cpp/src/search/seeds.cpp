#include "search/seeds.h"

#include <algorithm>
#include <span>

namespace shadefit::search {

Program seed_program(int inputs, int outputs, int budget, const Points& points, Random& random) {
  Program program(inputs, outputs);
  // It runs from `low` to `high` along an input.
  const auto ramp = [&](double low, double high) {
    const auto input = static_cast<int>(random.below(inputs));
    const auto [from, to] = std::ranges::minmax(std::span(points.x[input], points.count));
    const double slope = (high - low) / max(to - from, 1e-300);
    return program.append(
        {Kind::fma, false, {value_of(input), number(slope), number(low - slope * from)}});
  };
  const bool has_factor = budget >= 2 * outputs + 2 && random.uniform() < (inputs > 1 ? 0.85 : 0.3);
  Source factor;
  if (has_factor) {
    constexpr Kind kKinds[] = {Kind::reciprocal,   Kind::reciprocal,   Kind::reciprocal,
                               Kind::inverse_sqrt, Kind::inverse_sqrt, Kind::exp2,
                               Kind::exp2,         Kind::sqrt,         Kind::log2,
                               Kind::fma};
    const Kind kind = kKinds[random.below(std::size(kKinds))];
    factor = ramp(1.0, exp2(random.uniform(-1.5, 1.5)));
    factor = kind == Kind::fma ? factor : program.append({kind, false, {factor}});
  }
  for (int i = 0; i < outputs; ++i) {
    const auto [low, high] = std::ranges::minmax(std::span(points.y[i], points.count));
    const Source line = ramp(lerp(low, high, 0.4), lerp(low, high, 0.6));
    program.results[i] =
        (has_factor ? program.append({Kind::fma, false, {line, factor, number(0.0)}}) : line).value;
  }
  return program;
}

}  // namespace shadefit::search
