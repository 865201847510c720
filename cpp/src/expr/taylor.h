// Second-order Taylor models (Berz and Makino 1998). They see the cancellation between a fit and
// its target, which intervals do not, and their slack shrinks with the cube of a box's size.
#pragma once

#include <array>

#include "expr/span.h"

namespace shadefit::expr {

/// centre + slopes . e + (curves of each e[i] e[j], j <= i) +- slack, with each e[i] in [-1, 1].
template <int N>
struct Taylor {
  double centre = 0.0;
  std::array<double, N> slopes{};
  std::array<double, N*(N + 1) / 2> curves{};
  double slack = 0.0;
  /// The value also lies in here.
  Span span;

  /// Covers the rounding of the doubles that hold the model.
  static constexpr double kOwnRounding = 2e-15;

  static Taylor anywhere_in(const Span& span) {
    return std::isfinite(span.width())
               ? Taylor{0.5 * (span.low + span.high), {}, {}, 0.5 * span.width(), span}
               : Taylor{0.0, {}, {}, kInfinity, span.low <= span.high ? span : Span{}};
  }

  [[nodiscard]] double slope_size() const { return size_of(slopes); }
  [[nodiscard]] double curve_size() const { return size_of(curves); }
  [[nodiscard]] double size() const { return abs(centre) + slope_size() + curve_size(); }

  /// With its span cut to `known` and to the polynomial's. If that says less, it keeps only the
  /// span.
  [[nodiscard]] Taylor within(const Span& known) const {
    if (!(slack <= known.width() + 4.0 * kOwnRounding * size() && std::isfinite(slack + size()))) {
      return anywhere_in(known);
    }
    Span bound = Span{centre, centre}.widened(slack);
    for (int i = 0, k = 0; i < N; ++i, ++k) {
      for (int j = 0; j < i; ++j) {
        bound = bound.widened(abs(curves[k++]));
      }
      const double slope = abs(slopes[i]);
      const double curve = curves[k];
      const double vertex = slope < 2.0 * abs(curve) ? -slope * slope / (4.0 * curve) : curve;
      bound = {bound.low + min(curve - slope, vertex), bound.high + max(curve + slope, vertex)};
    }
    Taylor cut = *this;
    cut.span = known.narrowed(bound);
    return cut;
  }

  /// p a + q b + offset, with no span.
  static Taylor mixed(double p, const Taylor& a, double q, const Taylor& b, double offset = 0.0) {
    Taylor sum;
    sum.centre = p * a.centre + q * b.centre + offset;
    for (int i = 0; i < N; ++i) {
      sum.slopes[i] = p * a.slopes[i] + q * b.slopes[i];
    }
    for (std::size_t k = 0; k < sum.curves.size(); ++k) {
      sum.curves[k] = p * a.curves[k] + q * b.curves[k];
    }
    sum.slack = abs(p) * (a.slack + kOwnRounding * a.size()) +
                abs(q) * (b.slack + kOwnRounding * b.size()) + kOwnRounding * abs(offset);
    return sum;
  }

  static Taylor difference(const Taylor& a, const Taylor& b) {
    return mixed(1.0, a, -1.0, b).within(span_of(Op::subtract, a.span, b.span));
  }

  /// With no span.
  static Taylor product(const Taylor& a, const Taylor& b) {
    Taylor result;
    result.centre = a.centre * b.centre;
    for (int i = 0, k = 0; i < N; ++i) {
      result.slopes[i] = a.centre * b.slopes[i] + b.centre * a.slopes[i];
      for (int j = 0; j <= i; ++j, ++k) {
        result.curves[k] = a.centre * b.curves[k] + b.centre * a.curves[k] +
                           a.slopes[i] * b.slopes[j] + (j < i ? a.slopes[j] * b.slopes[i] : 0.0);
      }
    }
    result.slack = a.slope_size() * b.curve_size() +
                   a.curve_size() * (b.slope_size() + b.curve_size()) +
                   a.size() * (b.slack + kOwnRounding * b.size()) + (b.size() + b.slack) * a.slack;
    return result;
  }

  /// A function's value and first two derivatives at the centre, and the most that its third is.
  struct Derivatives {
    double value, first, second, third;
  };

  /// Between the centre and any value.
  [[nodiscard]] Span reach() const { return span.joined({centre, centre}); }

  /// With no span.
  [[nodiscard]] Taylor composed(const Derivatives& f) const {
    Taylor offset = *this;
    offset.centre = 0.0;
    Taylor result = mixed(f.first, offset, 0.5 * f.second, product(offset, offset), f.value);
    const double radius = max(centre - reach().low, reach().high - centre);
    result.slack += f.third * radius * radius * radius / 6.0;
    return result;
  }

  /// The model to a fixed power. The slack is infinite unless the base is positive.
  [[nodiscard]] Taylor raised(double p) const {
    const Span all = reach();
    const double value = pow(centre, p);
    const double steepest = all.low > 0.0 ? pow(p < 3.0 ? all.low : all.high, p - 3.0) : kInfinity;
    return composed({value, p * value / centre, p * (p - 1.0) * value / (centre * centre),
                     abs(p * (p - 1.0) * (p - 2.0)) * steepest});
  }

  [[nodiscard]] Taylor reciprocal() const {
    const double inverse = 1.0 / centre;
    return composed({inverse, -square(inverse), 2.0 * inverse * square(inverse),
                     6.0 / square(square(reach().least()))})
        .within(span_of(Op::divide, {1.0, 1.0}, span));
  }

  /// exp(rate x).
  [[nodiscard]] Taylor exponential(double rate) const {
    const double value = exp(rate * centre);
    Taylor result = composed(
        {value, rate * value, rate * rate * value, rate * rate * rate * exp(rate * reach().high)});
    result.slack += kOwnRounding * abs(centre) * value;
    return result;
  }

  /// scale log(x).
  [[nodiscard]] Taylor logarithm(double scale) const {
    const double low = max(reach().low, 0.0);
    return composed({scale * log(centre), scale / centre, -scale / square(centre),
                     2.0 * scale / (low * low * low)});
  }

  [[nodiscard]] Taylor absolute() const {
    if (span.least() > 0.0 || span.low == 0.0 || span.high == 0.0) {
      return mixed(span.low < 0.0 ? -1.0 : 1.0, *this, 0.0, *this);
    }
    // Across the kink, the function lies between its chord and the parallel line through 0.
    const double half_gap = -span.low * span.high / span.width();
    Taylor result = mixed((span.high + span.low) / span.width(), *this, 0.0, *this, half_gap);
    result.slack += half_gap;
    return result;
  }

  /// The larger of the two for side 1, and the smaller for side -1.
  static Taylor extreme(const Taylor& a, const Taylor& b, double side) {
    const Taylor gap = difference(a, b);
    if (gap.span.low >= 0.0 || gap.span.high <= 0.0) {
      return (gap.span.low >= 0.0) == (side > 0.0) ? a : b;
    }
    return mixed(1.0, mixed(0.5, a, 0.5, b), 0.5 * side, gap.absolute())
        .within(span_of(side > 0.0 ? Op::max : Op::min, a.span, b.span));
  }

  /// Either of the two.
  static Taylor either(const Taylor& a, const Taylor& b) {
    Taylor result = mixed(0.5, a, 0.5, b);
    result.slack += 0.5 * difference(a, b).span.magnitude();
    return result.within(a.span.joined(b.span));
  }

  static Taylor angle(const Taylor& y, const Taylor& x) {
    // Seen from the direction of the centre, the angle is the arctangent of a small ratio.
    const Taylor along = mixed(x.centre, x, y.centre, y).within({});
    if (!(along.span.low > 0.0 && (x.span.low > 0.0 || y.span.least() > 0.0))) {
      return anywhere_in({});
    }
    const Taylor ratio = product(mixed(x.centre, y, -y.centre, x), along.reciprocal()).within({});
    const double slope = 1.0 / (1.0 + square(ratio.centre));
    return ratio.composed({atan2(y.centre, x.centre) + std::atan(ratio.centre), slope,
                           -2.0 * ratio.centre * square(slope), 2.0});
  }

  /// The model of an operation other than a select.
  static Taylor of(Op op, const Taylor& a, const Taylor& b, bool is_square) {
    const Span span = span_of(op, a.span, b.span, is_square);
    return (span.width() > 0.0 ? unbounded(op, a, b) : anywhere_in(span)).within(span);
  }

 private:
  template <std::size_t Count>
  static double size_of(const std::array<double, Count>& terms) {
    double sum = 0.0;
    for (const double term : terms) {
      sum += abs(term);
    }
    return sum;
  }

  static Taylor unbounded(Op op, const Taylor& a, const Taylor& b) {
    const double x = a.centre;
    switch (op) {
      case Op::negate:
        return mixed(-1.0, a, 0.0, a);
      case Op::add:
        return mixed(1.0, a, 1.0, b);
      case Op::subtract:
        return mixed(1.0, a, -1.0, b);
      case Op::multiply:
        return product(a, b);
      case Op::divide:
        return product(a, b.reciprocal());
      case Op::abs:
        return a.absolute();
      case Op::min:
      case Op::max:
        return extreme(a, b, op == Op::max ? 1.0 : -1.0);
      case Op::saturate:
        return extreme(extreme(a, anywhere_in({0.0, 0.0}), 1.0), anywhere_in({1.0, 1.0}), -1.0);
      case Op::sqrt:
      case Op::inverse_sqrt:
        return a.raised(op == Op::sqrt ? 0.5 : -0.5);
      case Op::exp:
      case Op::exp2:
        return a.exponential(op == Op::exp ? 1.0 : std::numbers::ln2);
      case Op::log:
      case Op::log2:
        return a.logarithm(op == Op::log ? 1.0 : std::numbers::log2e);
      case Op::pow:
        return b.span.width() == 0.0 ? a.raised(b.span.low)
                                     : product(b, a.logarithm(1.0)).within({}).exponential(1.0);
      case Op::sin:
        return a.composed({sin(x), cos(x), -sin(x), 1.0});
      case Op::cos:
        return a.composed({cos(x), -sin(x), -cos(x), 1.0});
      case Op::acos: {
        const double slope = inverse_sqrt(1.0 - x * x);
        return a.composed({acos(x), -slope, -x * slope * square(slope),
                           3.0 * pow(1.0 - square(a.reach().magnitude()), -2.5)});
      }
      case Op::atan2:
        return angle(a, b);
      case Op::less:
      case Op::less_equal: {
        const Span gap = difference(a, b).span;
        return anywhere_in(span_of(op, gap, {0.0, 0.0}));
      }
      default:
        return anywhere_in({});
    }
  }
};

}  // namespace shadefit::expr
