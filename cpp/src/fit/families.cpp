#include "shadefit/fit/families.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <stdexcept>

#include "fit/held_out.h"
#include "fit/solve.h"

namespace shadefit::fit {
namespace {

/// The power of each input in one term.
using Powers = std::vector<int>;
using Terms = std::vector<Powers>;

constexpr int kHighestDegree = 24;
constexpr std::size_t kMostConstants = 512;

/// In dictionary order.
Terms terms_of(std::size_t inputs, int degree) {
  if (inputs == 0) {
    return {{}};
  }
  Terms terms;
  for (int power = 0; power <= degree; ++power) {
    for (Powers& rest : terms_of(inputs - 1, degree - power)) {
      rest.insert(rest.begin(), power);
      terms.push_back(std::move(rest));
    }
  }
  return terms;
}

/// The terms all have the same powers of the inputs before `input`.
Expr horner(std::span<const Powers> terms, std::span<const Expr> coefficients,
            std::span<const Expr> x, std::size_t input = 0) {
  if (input == x.size()) {
    return coefficients[0];
  }
  Expr total = 0.0;
  while (!terms.empty()) {
    const auto count = static_cast<std::size_t>(std::ranges::count(
        terms, terms.back()[input], [&](const Powers& powers) { return powers[input]; }));
    total = horner(terms.last(count), coefficients.last(count), x, input + 1) + x[input] * total;
    terms = terms.first(terms.size() - count);
    coefficients = coefficients.first(terms.size());
  }
  return total;
}

/// The coefficients of the powers of x in each Chebyshev polynomial of scale x + shift.
Columns chebyshev_basis(int degree, double scale, double shift) {
  Columns basis(degree + 1, Column(degree + 1));
  basis[0][0] = 1.0;
  for (int n = 1; n <= degree; ++n) {
    for (int p = 0; p <= n; ++p) {
      const double product = shift * basis[n - 1][p] + (p > 0 ? scale * basis[n - 1][p - 1] : 0.0);
      basis[n][p] = n == 1 ? product : 2.0 * product - basis[n - 2][p];
    }
  }
  return basis;
}

/// A family over one domain. Powers of x are so alike that fitting them directly loses digits. So
/// the fit runs on Chebyshev coefficients, and `to_powers` turns those into the ones that a shader
/// uses.
class Expansion {
 public:
  /// An input far from 0, such as a wavelength, is centred whatever `centres_all` says.
  Expansion(const Rational& family, std::span<const Variable> inputs, std::size_t outputs,
            bool centres_all)
      : outputs_(outputs), parts_{terms_of(inputs.size(), family.numerator)} {
    if (family.denominator > 0) {
      parts_.push_back(terms_of(inputs.size(), family.denominator));
    }
    for (const auto& [name, range] : inputs) {
      const double width = range.high - range.low;
      const bool is_centred = centres_all || max(-range.low, range.high) > 2.0 * width;
      const Map onto_unit{2.0 / width, -(range.low + range.high) / width};
      maps_.push_back(is_centred ? onto_unit : Map{});
      const Map rest = is_centred ? Map{} : onto_unit;
      bases_.push_back(
          chebyshev_basis(std::max(family.numerator, family.denominator), rest.scale, rest.shift));
      centred_names_.push_back(name + "_centred");
    }
    if (free_count() > kMostConstants) {
      throw std::invalid_argument(std::format("{} has {} constants here; the limit is {}",
                                              family.text(), free_count(), kMostConstants));
    }
  }

  /// A denominator's first Chebyshev coefficient is 1, and is not fitted.
  [[nodiscard]] std::size_t free_count() const {
    return outputs_ * (parts_[0].size() + (parts_.size() > 1 ? parts_[1].size() - 1 : 0));
  }

  [[nodiscard]] Model chebyshev_model() const {
    return [*this](const Exprs& x, const Exprs& c) { return evaluate(x, to_powers(c)); };
  }

  [[nodiscard]] Form form(const Column& chebyshev) const {
    Form form;
    for (std::size_t output = 0; output < outputs_; ++output) {
      for (const auto& [letter, terms] : std::views::zip(std::string_view("ab"), parts_)) {
        for (const Powers& powers : terms) {
          std::string name = letter + (outputs_ > 1 ? std::format("{}_", output) : "");
          for (const int power : powers) {
            name += std::format("{}_", power);
          }
          form.names.push_back(name.substr(0, name.size() - 1));
        }
      }
    }
    for (const Expr& power : to_powers({chebyshev.begin(), chebyshev.end()})) {
      form.constants.push_back(power.node()->value);
    }
    Exprs arguments(maps_.size() + form.names.size());
    std::ranges::generate(arguments, [] { return expr::input("x"); });
    form.model =
        expr::lower(arguments, evaluate(arguments, std::span(arguments).subspan(maps_.size())));
    return form;
  }

 private:
  struct Map {
    double scale = 1.0;
    double shift = 0.0;
  };

  [[nodiscard]] Exprs to_powers(const Exprs& free) const {
    Exprs powers;
    auto next = free.begin();
    for (std::size_t part = 0; part < outputs_ * parts_.size(); ++part) {
      const Terms& terms = parts_[part % parts_.size()];
      Exprs chebyshev(part % parts_.size(), 1.0);
      while (chebyshev.size() < terms.size()) {
        chebyshev.push_back(*next++);
      }
      for (const Powers& wanted : terms) {
        Expr& sum = powers.emplace_back(0.0);
        for (const auto& [term, coefficient] : std::views::zip(terms, chebyshev)) {
          double factor = 1.0;
          for (const auto& [basis, n, p] : std::views::zip(bases_, term, wanted)) {
            factor *= basis[n][p];
          }
          sum = factor == 0.0 ? sum : sum + coefficient * factor;
        }
      }
    }
    return powers;
  }

  [[nodiscard]] Exprs evaluate(std::span<const Expr> inputs, std::span<const Expr> powers) const {
    Exprs x;
    for (const auto& [value, map, name] : std::views::zip(inputs, maps_, centred_names_)) {
      // Subtracting first is exact near the middle, where a product with a sum would cancel.
      const bool is_far = abs(map.shift) > 64.0;
      x.push_back(expr::let(name, is_far ? (value + map.shift / map.scale) * map.scale
                                         : value * map.scale + map.shift));
    }
    Exprs outputs;
    while (!powers.empty()) {
      Exprs values;
      for (const Terms& terms : parts_) {
        values.push_back(horner(terms, powers.first(terms.size()), x));
        powers = powers.subspan(terms.size());
      }
      outputs.push_back(values.size() == 1 ? values[0] : values[0] / values[1]);
    }
    return outputs;
  }

  std::size_t outputs_;
  std::vector<Terms> parts_;
  std::vector<Map> maps_;
  std::vector<Columns> bases_;
  std::vector<std::string> centred_names_;
};

Problem with_expansion(Problem problem, const Expansion& expansion) {
  problem.parameters = parameters_starting_at(Column(expansion.free_count()));
  problem.model = expansion.chebyshev_model();
  return problem;
}

}  // namespace

std::string Rational::text() const {
  for (const int degree : {numerator, denominator}) {
    checked("the degree", degree, closed(0, kHighestDegree));
  }
  return denominator > 0
             ? std::format("a rational function of degrees {} and {}", numerator, denominator)
             : std::format("a polynomial of degree {}", numerator);
}

Fit solve(Problem problem, const Rational& family, const Options& options) {
  problem.about.source = family.text() + ", fitted";
  const std::size_t outputs = output_count(problem);
  const Expansion plain(family, problem.inputs, outputs, false);
  const Expansion centred(family, problem.inputs, outputs, true);
  return solve(with_expansion(std::move(problem), centred), options, [&](const Column& chebyshev) {
    return std::vector{plain.form(chebyshev), centred.form(chebyshev)};
  });
}

std::optional<Fit> best_rational(const Problem& problem, int max_ops, const Options& options) {
  const Corridor corridor(problem);
  const std::size_t outputs = output_count(problem);
  const std::size_t most =
      problem.table ? outputs * (row_count(problem.table->x) - 1) : kMostConstants;
  std::optional<Fit> best;
  for (int below = 0; below <= 4; ++below) {
    for (int above = below > 0 ? 0 : 1; above <= std::min(max_ops, kHighestDegree); ++above) {
      try {
        if (above + below > 1 &&
            Expansion({above, below}, problem.inputs, outputs, false).free_count() > most) {
          break;
        }
        Fit fit = solve(problem, {above, below}, options);
        if (fit.formula().cost().ops > max_ops) {
          break;
        }
        // Held-out errors are noisy, so a further constant has to earn its place.
        const bool is_larger =
            best && fit.held_out_error && fit.constants.size() > best->constants.size();
        if ((!best || fit.max_error < (is_larger ? 0.9 : 1.0) * best->max_error) &&
            corridor.holds(fit.code(), fit.max_error)) {
          best = std::move(fit);
        }
      } catch (const std::invalid_argument&) {
        // Some degrees have a pole whatever their constants.
        break;
      }
    }
  }
  return best;
}

Problem with_family(Problem problem, const Rational& family, std::size_t materials) {
  problem.about.source = family.text() + ", fitted";
  const auto own = std::span(problem.inputs).first(problem.inputs.size() - materials);
  const Expansion expansion(family, own, output_count(problem), false);
  return with_expansion(std::move(problem), expansion);
}

SecondStage second_stage(const Rational& family, const std::vector<Variable>& materials) {
  std::ignore = family.text();
  const Problem stage = with_expansion({}, Expansion(family, materials, 1, false));
  return {stage.parameters, stage.model};
}

}  // namespace shadefit::fit
