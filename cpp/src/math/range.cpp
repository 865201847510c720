#include "shadefit/math/range.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <stdexcept>

namespace shadefit {
namespace {

double accepted_end(double end, bool open, double outwards) {
  if (open || std::isinf(end)) {
    return std::nextafter(end, -outwards * kInfinity);
  }
  constexpr double kRounding = 4.0 * std::numeric_limits<float>::epsilon();
  // Rounding leaves a zero bound behind only in sums of larger terms, such as dot products.
  return end + outwards * kRounding * (end == 0.0 ? 1.0 : std::abs(end));
}

}  // namespace

double Range::lowest_accepted() const { return accepted_end(low, open_low, -1.0); }

double Range::highest_accepted() const { return accepted_end(high, open_high, 1.0); }

bool Range::accepts(double value) const {
  return (value > low && value < high) ||
         (value >= lowest_accepted() && value <= highest_accepted());
}

std::string Range::text() const {
  return std::format("{}{:g}, {:g}{}", open_low || std::isinf(low) ? '(' : '[', low, high,
                     open_high || std::isinf(high) ? ')' : ']');
}

double checked(std::string_view name, double value, const Range& range) {
  if (!range.accepts(value)) {
    throw std::invalid_argument(
        std::format("{} is {:.8g}, but must be in {}", name, value, range.text()));
  }
  return std::clamp(value, range.low, range.high);
}

void check_all(std::string_view name, std::span<const double> values, const Range& range) {
  for (const double value : values) {
    if (!(value > range.low && value < range.high)) {
      checked(name, value, range);
    }
  }
}

}  // namespace shadefit
