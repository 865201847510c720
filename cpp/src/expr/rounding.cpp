#include "shadefit/expr/rounding.h"

namespace shadefit::expr {

double gap_at(double value, Precision precision) {
  const Format format = format_of(precision);
  return std::ldexp(format.epsilon, std::ilogb(max(abs(value), format.smallest_normal)));
}

double rounded_towards(double value, double direction, Precision precision) {
  if (!std::isfinite(value) || rounded(value, precision) == value) {
    return value;
  }
  const double gap = gap_at(value, precision);
  return direction * std::ceil(direction * value / gap) * gap;
}

double rounded_within(double value, const Range& range, Precision precision) {
  const double low = rounded_towards(range.low, 1.0, precision);
  const double high = rounded_towards(range.high, -1.0, precision);
  const double nearest = rounded(value, precision);
  return low <= high && std::isfinite(nearest) ? clamp(nearest, low, high) : value;
}

std::vector<double> halves_in(const Range& range) {
  std::vector<double> halves;
  double value = rounded_towards(max(range.low, -kLargestHalf), 1.0, Precision::half);
  while (value <= min(range.high, kLargestHalf)) {
    if (range.accepts(value)) {
      halves.push_back(value);
    }
    value = rounded_towards(value + 0x1p-26, 1.0, Precision::half);
  }
  return halves;
}

Tape with_rounded_constants(Tape tape, Precision precision) {
  for (Step& step : tape.steps) {
    step.value = rounded(step.value, precision);
  }
  return tape;
}

}  // namespace shadefit::expr
