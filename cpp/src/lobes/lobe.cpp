#include "shadefit/lobes/lobe.h"

#include <algorithm>
#include <format>
#include <set>
#include <stdexcept>

#include "shadefit/math/random.h"

namespace shadefit::lobes {
namespace {

constexpr std::size_t kTraitPoints = 1024;

void set_direction(Columns& inputs, std::size_t first, std::size_t row, const Vec3<double>& w) {
  inputs[first][row] = w.x;
  inputs[first + 1][row] = w.y;
  inputs[first + 2][row] = w.z;
}

/// Whether the lobe stays the same when this matrix multiplies the x and y of both directions.
bool is_unchanged_by(const Lobe& lobe, const Columns& inputs, const std::array<double, 4>& matrix) {
  Columns moved = inputs;
  for (const std::size_t x : {0, 3}) {
    for (std::size_t i = 0; i < row_count(inputs); ++i) {
      moved[x][i] = matrix[0] * inputs[x][i] + matrix[1] * inputs[x + 1][i];
      moved[x + 1][i] = matrix[2] * inputs[x][i] + matrix[3] * inputs[x + 1][i];
    }
  }
  const auto agree = [](const Column& before, const Column& after) {
    return std::ranges::equal(before, after, [](double a, double b) {
      return !(abs(a - b) > 1e-6 * (abs(a) + abs(b)) + 1e-9);
    });
  };
  return std::ranges::equal(expr::evaluate_columns(lobe.tape(), inputs),
                            expr::evaluate_columns(lobe.tape(), moved), agree);
}

/// Compares the lobe at l = v with its mean a little to either side, far from the mirror direction.
/// A ridge through that point is no peak.
bool peaks_backwards(const Lobe& lobe, Columns inputs) {
  constexpr double kStep = 0.03;
  std::vector<Columns> values;
  for (const auto& [down, across] :
       {std::pair{1e-6, 1e-6}, {kStep, 0.0}, {-kStep, 0.0}, {0.0, kStep}, {0.0, -kStep}}) {
    Random random(1);
    for (std::size_t i = 0; i < row_count(inputs); ++i) {
      const double polar = random.uniform(0.6, 1.2);
      const double azimuth = random.uniform(-kPi, kPi);
      set_direction(inputs, 0, i, direction_at(cos(polar + down), azimuth + across));
      set_direction(inputs, 3, i, direction_at(cos(polar), azimuth));
    }
    values.push_back(expr::evaluate_columns(lobe.tape(), inputs));
  }
  for (std::size_t channel = 0; channel < lobe.channels(); ++channel) {
    for (std::size_t i = 0; i < row_count(inputs); ++i) {
      const double around = 0.5 * max(values[1][channel][i] + values[2][channel][i],
                                      values[3][channel][i] + values[4][channel][i]);
      if (values[0][channel][i] > 1.02 * around + 1e-3) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

Vec3<double> direction_at(double cosine, double azimuth) {
  const double sine = safe_sqrt((1.0 - cosine) * (1.0 + cosine));
  return {sine * cos(azimuth), sine * sin(azimuth), cosine};
}

Brdf brdf_of(expr::Tape tape) {
  return [tape = std::move(tape)](Direction l, Direction v, const Exprs& parameters) {
    Exprs inputs{l.x, l.y, l.z, v.x, v.y, v.z};
    inputs.append_range(parameters);
    checked("the number of inputs", std::ssize(inputs), closed(tape.inputs, tape.inputs));
    return expr::replay(tape, inputs);
  };
}

Lobe::Lobe(std::string name, std::vector<fit::Variable> parameters, const Brdf& brdf)
    : name_(std::move(name)), parameters_(std::move(parameters)) {
  std::set<std::string> taken{"l", "v", "n_dot_v", "azimuth"};
  for (const fit::Variable& parameter : parameters_) {
    checked("the low end of " + parameter.name, parameter.range.low, {});
    checked("the high end of " + parameter.name, parameter.range.high, above(parameter.range.low));
    if (!taken.insert(parameter.name).second) {
      throw std::invalid_argument(
          std::format("{} cannot have a parameter called {}: rename it", name_, parameter.name));
    }
  }
  Exprs x;
  std::generate_n(std::back_inserter(x), 6 + parameters_.size(), [] { return expr::input("x"); });
  tape_ = expr::lower(x, brdf({x[0], x[1], x[2]}, {x[3], x[4], x[5]}, {x.begin() + 6, x.end()}));
  checked("the number of values that a lobe returns", std::ssize(tape_.outputs), closed(1, 4));

  const Columns inputs = sample_inputs(kTraitPoints, 0);
  traits_ = {.isotropic = is_unchanged_by(*this, inputs, {0.6, -0.8, 0.8, 0.6}),
             .mirrors_x = is_unchanged_by(*this, inputs, {-1, 0, 0, 1}),
             .mirrors_y = is_unchanged_by(*this, inputs, {1, 0, 0, -1}),
             .retroreflects = peaks_backwards(*this, inputs)};
  // A lobe that swirls about the normal has no plane of symmetry for the fits to rely on.
  traits_.isotropic = traits_.isotropic && traits_.mirrors_y;
}

Exprs Lobe::operator()(Direction l, Direction v, const Exprs& parameters) const {
  return brdf_of(tape_)(l, v, parameters);
}

expr::Formula Lobe::formula() const {
  std::vector<std::string> names{"l", "v"};
  std::vector<expr::Type> types(2, expr::Shape<Direction>::type());
  expr::Domains domains{{"l, v", expr::unit_vector()}};
  for (const fit::Variable& parameter : parameters_) {
    names.push_back(parameter.name);
    types.emplace_back();
    domains[parameter.name] = parameter.range;
  }
  const auto body = [&](const Exprs& x) {
    const auto l = Expr::unpack<Direction>(x[0]);
    const auto v = Expr::unpack<Direction>(x[1]);
    Exprs values = (*this)(l, v, {x.begin() + 2, x.end()});
    for (Expr& value : values) {
      value = select(min(l.z, v.z) > 0.0, value, 0.0);
    }
    return expr::bundle(values);
  };
  const expr::About about{"A BRDF in tangent space, without the cosine."};
  return {expr::record_function(name_, about, names, types, body), domains};
}

Lobe Lobe::grey() const {
  return {name_, parameters_, [&](Direction l, Direction v, const Exprs& parameters) {
            const Expr sum = std::ranges::fold_left((*this)(l, v, parameters), Expr(), std::plus());
            return Exprs{sum * (1.0 / static_cast<double>(channels()))};
          }};
}

Columns Lobe::sample_inputs(std::size_t count, std::uint64_t seed) const {
  Columns inputs(6 + parameters_.size(), Column(count));
  Random random(seed);
  const auto draw = [&] {
    const double cosine = random.uniform(1e-3, 1.0);
    return direction_at(cosine, random.uniform(-kPi, kPi));
  };
  for (std::size_t i = 0; i < count; ++i) {
    const Vec3<double> v = draw();
    const double reach = exp2(random.uniform(-12.0, 0.0));
    const Vec3<double> near = normalize(Vec3<double>{-v.x, -v.y, v.z} + reach * draw());
    set_direction(inputs, 0, i, i % 2 == 0 ? draw() : near);
    set_direction(inputs, 3, i, v);
    for (std::size_t k = 0; k < parameters_.size(); ++k) {
      const Range& range = parameters_[k].range;
      inputs[6 + k][i] = lerp(range.low, range.high, saturate(random.uniform(-0.15, 1.15)));
    }
  }
  return inputs;
}

}  // namespace shadefit::lobes
