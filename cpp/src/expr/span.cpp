#include "expr/span.h"

namespace shadefit::expr {
namespace {

/// Of an op that is monotone in each operand.
Span at_corners(Op op, const Span& a, const Span& b) {
  const double values[] = {apply(op, a.low, b.low, 0.0), apply(op, a.low, b.high, 0.0),
                           apply(op, a.high, b.low, 0.0), apply(op, a.high, b.high, 0.0)};
  const auto [low, high] = std::ranges::minmax(values);
  return std::ranges::any_of(values, [](double value) { return std::isnan(value); })
             ? Span{}
             : Span{low, high};
}

Span at_ends(Op op, const Span& a) {
  const auto [low, high] = std::minmax({apply(op, a.low, 0.0, 0.0), apply(op, a.high, 0.0, 0.0)});
  return {low, high};
}

Span wave_span(Op op, const Span& a) {
  if (!(a.width() < 2.0 * kPi)) {
    return {-1.0, 1.0};
  }
  const double crest = op == Op::sin ? 0.5 * kPi : 0.0;
  const auto passes = [&](double angle) {
    return floor((a.high - angle) / (2.0 * kPi)) >= std::ceil((a.low - angle) / (2.0 * kPi));
  };
  const Span ends = at_ends(op, a);
  return {passes(crest + kPi) ? -1.0 : ends.low, passes(crest) ? 1.0 : ends.high};
}

}  // namespace

bool is_defined(Op op, const Span& a, const Span& b) {
  switch (op) {
    case Op::divide:
      return b.least() > 0.0;
    case Op::sqrt:
      return a.low >= 0.0;
    case Op::inverse_sqrt:
    case Op::log:
    case Op::log2:
      return a.low > 0.0;
    case Op::pow:
      return a.low > 0.0 || (a.low >= 0.0 && b.low > 0.0);
    case Op::acos:
      return a.magnitude() <= 1.0;
    default:
      return op != Op::sample;
  }
}

Span span_of(Op op, Span a, const Span& b, bool is_square) {
  switch (op) {
    case Op::negate:
      return {-a.high, -a.low};
    case Op::add:
      return {a.low + b.low, a.high + b.high};
    case Op::subtract:
      return {a.low - b.high, a.high - b.low};
    case Op::abs:
      return {a.least(), a.magnitude()};
    case Op::multiply:
      return is_square ? Span{square(a.least()), square(a.magnitude())} : at_corners(op, a, b);
    case Op::divide:
      // The sign of a zero at an end says from which side the divisor comes to it.
      return b.low < 0.0 && b.high > 0.0
                 ? Span{}
                 : at_corners(op, a, {b.low == 0.0 ? 0.0 : b.low, b.high == 0.0 ? -0.0 : b.high});
    case Op::sqrt:
    case Op::inverse_sqrt:
    case Op::log:
    case Op::log2:
      return at_ends(op, {max(0.0, a.low), max(0.0, a.high)});
    case Op::pow:
      return at_corners(op, {max(0.0, a.low), max(0.0, a.high)}, b);
    case Op::acos:
      return at_ends(op, {clamp(a.low, -1.0, 1.0), clamp(a.high, -1.0, 1.0)});
    case Op::sin:
    case Op::cos:
      return wave_span(op, a);
    case Op::atan2:
      return b.low > 0.0 || a.least() > 0.0 ? at_corners(op, a, b) : Span{-kPi, kPi};
    case Op::saturate:
    case Op::floor:
    case Op::exp:
    case Op::exp2:
      return at_ends(op, a);
    default:
      return op == Op::sample ? Span{} : at_corners(op, a, b);
  }
}

}  // namespace shadefit::expr
