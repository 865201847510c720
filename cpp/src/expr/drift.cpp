#include "expr/drift.h"

namespace shadefit::expr {
namespace {

/// A result may be off by relative * |result| + absolute.
struct Allowance {
  double relative = 0.0;
  double absolute = 0.0;
};

/// After the precision table in the Vulkan specification's SPIR-V environment appendix.
Allowance allowance_of(Op op, const Span& a, const Span& b, Precision precision) {
  const bool half = precision == Precision::half;
  const double ulp = format_of(precision).epsilon;
  const double near_one = a.low <= 2.0 && a.high >= 0.5 ? (half ? 0x1p-7 : 0x1p-21) : 0.0;
  const auto exponential = [&](double exponent) {
    return ((half ? 1.0 : 3.0) + 2.0 * exponent) * ulp;
  };
  const double arctangent = (half ? 5.0 : 4096.0) * ulp;
  switch (op) {
    case Op::add:
    case Op::subtract:
    case Op::multiply:
      // These are correctly rounded, but the direction is the driver's choice.
      return {ulp};
    case Op::divide:
      return {2.5 * ulp};
    case Op::inverse_sqrt:
      return {2.0 * ulp};
    case Op::sqrt:
      return {4.5 * ulp};
    case Op::exp:
    case Op::exp2:
      // Past 150, the result is 0 or infinite in any format.
      return {exponential(min(a.magnitude(), 150.0))};
    case Op::log:
    case Op::log2:
      return {3.0 * ulp, near_one};
    case Op::pow: {
      const double exponent = min(b.magnitude() * span_of(Op::log2, a, a).magnitude(), 150.0);
      return {std::expm1(std::numbers::ln2 * (4.0 * ulp * exponent + b.magnitude() * near_one)) +
              exponential(exponent)};
    }
    case Op::sin:
    case Op::cos:
      // Vulkan promises nothing past pi. There we assume that the angle is reduced in its format.
      return {0.0,
              (half ? 0x1p-7 : 0x1p-11) + (a.magnitude() > kPi ? 2.0 * ulp * a.magnitude() : 0.0)};
    case Op::atan2:
      return {arctangent};
    case Op::acos: {
      // It inherits the error of atan2(sqrt(1 - a * a), a).
      const double sine = safe_sqrt(1.0 - square(a.magnitude()));
      return {arctangent + 5.5 * ulp, min(sqrt(ulp), ulp / sine)};
    }
    default:
      return {};
  }
}

/// The error that an operation passes on from its operands.
double inherited_error(Op op, const Drift& a, const Drift& b, const Span& exact) {
  const Span x = a.exact.joined(a.computed);
  const Span y = b.exact.joined(b.computed);
  // An infinite slope does no harm to an operand that is exact.
  const auto along = [](double slope, double error) { return error > 0.0 ? slope * error : 0.0; };
  switch (op) {
    case Op::add:
    case Op::subtract:
      return a.error + b.error;
    case Op::min:
    case Op::max:
      if (x.high < y.low || y.high < x.low) {
        return (x.high < y.low) == (op == Op::min) ? a.error : b.error;
      }
      return max(a.error, b.error);
    case Op::multiply:
      return along(y.magnitude(), a.error) + along(x.magnitude(), b.error);
    case Op::divide:
      return (a.error + along(exact.magnitude(), b.error)) / b.computed.least();
    case Op::sqrt:
      return min(sqrt(a.error), along(0.5 / safe_sqrt(x.low), a.error));
    case Op::inverse_sqrt:
      return along(0.5 * pow(max(x.low, 0.0), -1.5), a.error);
    case Op::exp:
    case Op::exp2:
      return along(apply(op, x.high, 0.0, 0.0), a.error);
    case Op::log:
    case Op::log2:
      return along(std::numbers::log2e / max(x.low, 0.0), a.error);
    case Op::pow: {
      const Span lower_power = span_of(Op::pow, x, {y.low - 1.0, y.high - 1.0});
      return along(y.magnitude() * lower_power.high, a.error) +
             along(span_of(Op::pow, x, y).high * span_of(Op::log, x, x).magnitude(), b.error);
    }
    case Op::acos:
      return min(kPi * sqrt(0.5 * a.error),
                 along(1.0 / safe_sqrt(1.0 - square(x.magnitude())), a.error));
    case Op::atan2:
      return along(x.least() > 0.0 || y.low > 0.0 ? 1.0 / max(x.least(), y.least()) : kInfinity,
                   a.error + b.error);
    case Op::floor:
      return along(kInfinity, a.error);
    default:
      return a.error;
  }
}

}  // namespace

Drift drift_of(Op op, const Drift& a, const Drift& b, bool is_square, const Span& exact,
               Precision precision) {
  const Span unrounded = span_of(op, a.computed, b.computed, is_square);
  const Allowance allowed = allowance_of(op, a.computed, b.computed, precision);
  const auto moved = [&](double end, double direction) {
    const bool is_correctly_rounded = op == Op::add || op == Op::subtract || op == Op::multiply;
    return is_correctly_rounded
               ? rounded_towards(end, direction, precision)
               : end + direction * (allowed.relative * abs(end) + allowed.absolute);
  };
  Span computed{moved(unrounded.low, -1.0), moved(unrounded.high, 1.0)};
  const double smallest = format_of(precision).smallest_normal;
  const bool may_flush = computed.least() < smallest && computed.magnitude() > 0.0;
  computed = may_flush ? computed.joined({0.0, 0.0}) : computed;

  const double inherited = inherited_error(op, a, b, exact);
  const double size = min(unrounded.magnitude(), exact.magnitude() + inherited);
  const double error =
      inherited + allowed.relative * size + allowed.absolute + (may_flush ? smallest : 0.0);
  // Where a slope is infinite, the spans themselves still limit the error.
  const double apart = max(computed.high - exact.low, exact.high - computed.low);
  // A single point is not spared its allowance, since it stands for the points around it.
  const bool is_point = exact.width() == 0.0 && a.exact.width() == 0.0 && error < kInfinity;
  return {exact, computed.narrowed(exact.widened(error)),
          error < apart || is_point ? error : apart};
}

}  // namespace shadefit::expr
