#include "shadefit/expr/interval.h"

#include <algorithm>
#include <array>
#include <limits>
#include <optional>

#include "shadefit/parallel/parallel.h"

namespace shadefit::expr {
namespace {

/// Further inputs are bounded by their intervals alone.
constexpr std::size_t kAffineInputs = 4;

/// A value's interval, and its affine form centre + sum(slopes[i] * e[i]) +- slack with each e[i]
/// in [-1, 1]. The form sees the cancellation in a polynomial, which an interval does not.
struct Enclosure {
  double low = 0.0;
  double high = 0.0;
  double centre = 0.0;
  std::array<double, kAffineInputs> slopes{};
  double slack = 0.0;

  [[nodiscard]] double radius() const {
    double sum = slack;
    for (const double slope : slopes) {
      sum += std::abs(slope);
    }
    return sum;
  }
};

Enclosure hull(std::initializer_list<double> values) {
  const auto [low, high] = std::minmax(values);
  return {low, high, 0.5 * (low + high), {}, 0.5 * (high - low)};
}

/// Gives `range` the form centre + p (a - a.centre) + q (b - b.centre) +- slack, and narrows it.
Enclosure with_form(Enclosure range, double centre, double p, const Enclosure& a, double q,
                    const Enclosure& b, double slack) {
  range.centre = centre;
  for (std::size_t i = 0; i < kAffineInputs; ++i) {
    range.slopes[i] = p * a.slopes[i] + q * b.slopes[i];
  }
  range.slack = slack + std::abs(p) * a.slack + std::abs(q) * b.slack;
  range.low = std::max(range.low, centre - range.radius());
  range.high = std::min(range.high, centre + range.radius());
  return range;
}

/// Of an op that is monotone in each operand.
Enclosure corners(Op op, const Enclosure& a, const Enclosure& b) {
  return hull({apply(op, a.low, b.low, 0.0), apply(op, a.low, b.high, 0.0),
               apply(op, a.high, b.low, 0.0), apply(op, a.high, b.high, 0.0)});
}

/// Empty where the step may be undefined.
std::optional<Enclosure> enclose(const Step& step, const std::vector<Enclosure>& known) {
  const auto operand = [&](int k) { return known[std::max(step.operands[k], 0)]; };
  const Enclosure a = operand(0);
  const Enclosure b = operand(1);
  const auto provided = [&](bool defined) {
    return defined ? std::optional(corners(step.op, a, b)) : std::nullopt;
  };
  switch (step.op) {
    case Op::constant:
      return hull({step.value});
    case Op::negate:
      return with_form(corners(step.op, a, b), -a.centre, -1.0, a, 0.0, a, 0.0);
    case Op::add:
      return with_form(corners(step.op, a, b), a.centre + b.centre, 1.0, a, 1.0, b, 0.0);
    case Op::subtract:
      return with_form(corners(step.op, a, b), a.centre - b.centre, 1.0, a, -1.0, b, 0.0);
    case Op::multiply: {
      Enclosure range = corners(step.op, a, b);
      if (step.operands[0] == step.operands[1]) {
        range.low = square(std::clamp(0.0, a.low, std::max(a.low, a.high)));
      }
      return with_form(range, a.centre * b.centre, b.centre, a, a.centre, b,
                       a.radius() * b.radius());
    }
    case Op::sin:
    case Op::cos: {
      const double slope = step.op == Op::sin ? cos(a.centre) : -sin(a.centre);
      return with_form(hull({-1.0, 1.0}), apply(step.op, a.centre, 0.0, 0.0), slope, a, 0.0, a,
                       0.5 * square(a.radius()));
    }
    case Op::abs:
      return hull({abs(a.low), abs(a.high), abs(clamp(0.0, a.low, a.high))});
    case Op::divide:
      return provided(b.low > 0.0 || b.high < 0.0);
    case Op::sqrt:
      return provided(a.low >= 0.0);
    case Op::inverse_sqrt:
    case Op::log:
    case Op::log2:
      return provided(a.low > 0.0);
    case Op::pow:
      return provided(a.low > 0.0 || (a.low >= 0.0 && b.low > 0.0));
    case Op::acos:
      return provided(a.low >= -1.0 && a.high <= 1.0);
    case Op::atan2:
      return hull({-kPi, kPi});
    case Op::select:
      if (a.low == a.high) {
        return a.low > 0.0 ? b : operand(2);
      }
      return hull({b.low, b.high, operand(2).low, operand(2).high});
    default:
      return provided(step.op != Op::sample);
  }
}

bool is_enclosed(const Tape& tape, std::span<const Range> box, std::vector<Enclosure>& known) {
  for (std::size_t i = 0; i < box.size(); ++i) {
    known[i] = hull({box[i].low, box[i].high});
    if (i < kAffineInputs) {
      std::swap(known[i].slopes[i], known[i].slack);
    }
  }
  for (std::size_t i = box.size(); i < tape.steps.size(); ++i) {
    const auto value = enclose(tape.steps[i], known);
    if (!value || !(abs(value->low) + abs(value->high) < std::numeric_limits<float>::max())) {
      return false;
    }
    known[i] = *value;
  }
  return true;
}

}  // namespace

bool is_finite_on(const Tape& tape, std::span<const Range> box, int max_boxes) {
  // A box this small that still fails holds a pole, or as good as one.
  constexpr double kSmallest = 0x1p-30;
  std::vector<Enclosure> known(tape.steps.size());
  std::vector<std::vector<Range>> pending{{box.begin(), box.end()}};
  while (!pending.empty() && max_boxes-- > 0) {
    std::vector<Range> part = std::move(pending.back());
    pending.pop_back();
    if (is_enclosed(tape, part, known)) {
      continue;
    }
    parallel::checkpoint();
    std::size_t widest = 0;
    double widest_share = 0.0;
    for (std::size_t i = 0; i < box.size(); ++i) {
      const double share = (part[i].high - part[i].low) / (box[i].high - box[i].low);
      if (share > widest_share) {
        widest = i;
        widest_share = share;
      }
    }
    if (widest_share < kSmallest) {
      return false;
    }
    const double middle = 0.5 * (part[widest].low + part[widest].high);
    pending.emplace_back(part)[widest].high = middle;
    pending.emplace_back(part)[widest].low = middle;
  }
  return pending.empty();
}

}  // namespace shadefit::expr
