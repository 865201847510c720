#include "fit/constraints.h"

#include <algorithm>
#include <format>
#include <ranges>

#include "fit/sampler.h"
#include "shadefit/expr/interval.h"

namespace shadefit::fit {
namespace {

/// As a share of the target's size, this is below float32's rounding.
constexpr double kNegligible = 5e-8;

Exprs placeholders(int count) {
  Exprs all(count);
  std::ranges::generate(all, [] { return expr::input("x"); });
  return all;
}

/// Values that must not be negative. The model's first arguments are the problem's inputs.
Exprs margins_of(const Problem& problem, const Range& bounds, std::span<const int> directions,
                 const expr::Tape& model, const Exprs& arguments) {
  Exprs margins;
  const Exprs values = expr::replay(expr::with_gradients(model, 0), arguments);
  for (const auto output : values | std::views::chunk(1 + model.inputs)) {
    if (std::isfinite(bounds.low)) {
      margins.push_back(output[0] - bounds.low);
    }
    if (std::isfinite(bounds.high)) {
      margins.push_back(bounds.high - output[0]);
    }
    for (const auto [i, direction] : directions | std::views::enumerate) {
      // Across the whole range, a slope has the target's unit.
      const Range& range = problem.inputs[i].range;
      if (direction != 0) {
        margins.push_back(output[1 + i] * (direction * (range.high - range.low)));
      }
    }
  }
  return margins;
}

expr::Maximum worst_breach(const Problem& problem, const Range& bounds,
                           std::span<const int> directions, const expr::Tape& code,
                           std::optional<expr::Precision> precision, double enough) {
  const Exprs x = placeholders(code.inputs);
  Exprs breaches = margins_of(problem, bounds, directions, code, x);
  std::ranges::transform(breaches, breaches.begin(), std::negate());
  return breaches.empty() ? expr::Maximum{.bound = -kInfinity}
                          : expr::largest_output(expr::lower(x, breaches),
                                                 closed_box(problem.inputs, problem.precision),
                                                 precision, {enough, 3e6});
}

bool has_directions(const Problem& problem) {
  return std::ranges::any_of(problem.directions, [](int direction) { return direction != 0; });
}

bool is_bounded(const Range& range) {
  return std::isfinite(range.low) || std::isfinite(range.high);
}

}  // namespace

Expr clamped(Expr value, const Range& range) {
  if (range.low == 0.0 && range.high == 1.0) {
    return saturate(value);
  }
  value = std::isfinite(range.low) ? max(value, range.low) : value;
  return std::isfinite(range.high) ? min(value, range.high) : value;
}

Model all_guards(const Problem& problem, const expr::Tape& model) {
  if (!is_bounded(problem.bounds) && !has_directions(problem)) {
    return problem.guards;
  }
  return [&](const Exprs& x, const Exprs& c) {
    Exprs arguments = x;
    arguments.append_range(c);
    Exprs margins = margins_of(problem, problem.bounds, problem.directions, model, arguments);
    margins.append_range(problem.guards ? problem.guards(x, c) : Exprs());
    return margins;
  };
}

std::optional<Column> broken_constraint(const Problem& problem, const expr::Tape& model,
                                        const Column& constants, double size) {
  const std::optional<expr::Tape> code = model.with_constants(constants);
  if (!code || problem.chart) {
    return std::nullopt;
  }
  // Half of what the proof will allow, so that the proof has room to close.
  const double enough = 0.5 * kNegligible * size;
  const expr::Maximum worst =
      worst_breach(problem, problem.bounds, problem.directions, *code, std::nullopt, enough);
  return worst.reached > enough ? std::optional(worst.at) : std::nullopt;
}

void keep_within(const Range& bounds, Fit& fit) {
  const auto holds = [&](double limit, double side) {
    const Exprs x = placeholders(static_cast<int>(fit.inputs.size()));
    Exprs signed_outputs = fit(x);
    std::ranges::transform(signed_outputs, signed_outputs.begin(),
                           [&](const Expr& y) { return side * y; });
    return std::isinf(limit) || expr::largest_output(expr::lower(x, signed_outputs), fit.box(),
                                                     fit.precision, {side * limit, 1e6})
                                        .bound <= side * limit;
  };
  const bool holds_low = holds(bounds.low, -1.0);
  const bool holds_high = holds(bounds.high, 1.0);
  if (holds_low && holds_high) {
    return;
  }
  const bool is_free = bounds.low == 0.0 && bounds.high == 1.0;
  const Range needed = closed(
      holds_low && !is_free ? -kInfinity : expr::rounded_towards(bounds.low, 1.0, fit.precision),
      holds_high && !is_free ? kInfinity : expr::rounded_towards(bounds.high, -1.0, fit.precision));
  const Exprs arguments = placeholders(fit.model.inputs);
  Exprs outputs = expr::replay(fit.model, arguments);
  std::ranges::transform(outputs, outputs.begin(),
                         [&](const Expr& y) { return clamped(y, needed); });
  fit.model = expr::lower(arguments, outputs);
}

bool follows_directions(const Problem& problem, const Fit& fit, double size) {
  return worst_breach(problem, {}, problem.directions, fit.code(), std::nullopt, kNegligible * size)
             .bound <= kNegligible * size;
}

std::vector<std::string> constraint_remarks(const Problem& problem, const Fit& fit, double size) {
  std::vector<std::string> remarks;
  if (is_bounded(problem.bounds)) {
    remarks.push_back("proven to stay in " + problem.bounds.text());
  }
  const bool is_proven = has_directions(problem) && follows_directions(problem, fit, size);
  for (const auto& [input, direction] : std::views::zip(problem.inputs, problem.directions)) {
    if (direction != 0) {
      remarks.push_back(std::format("{} to {} with {}, rounding aside",
                                    is_proven ? "proven" : "measured",
                                    direction > 0 ? "rise" : "fall", input.name));
    }
  }
  return remarks;
}

}  // namespace shadefit::fit
