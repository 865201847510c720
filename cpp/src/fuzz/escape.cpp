#include "fuzz/escape.h"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace shadefit::fuzz {
namespace {

/// The white furnace is promised for light up to 89 degrees from the normal.
constexpr double kGrazingCosine = 0.017;

/// The furnace allows 2%. The rest is left for the directions between those of the grid, where
/// narrow fibres need more.
double furnace_tolerance(const Fibres& fibres) { return fibres.shape < 0.25 ? 0.014 : 0.017; }

Columns with_fibres(const Fibres& fibres, Columns directions) {
  for (const double value : {cos(fibres.tilt), fibres.shape, fibres.density}) {
    directions.emplace_back(row_count(directions), value);
  }
  return directions;
}

Expr albedo_from(const Fibres& fibres, const EscapeForm& form, const Exprs& x, const Exprs& c) {
  const Beam<Expr> beam = fibre_beam<Expr>(x[0], x[1], fibres.density, fibres.shape);
  return (1.0 - beam.unscattered) * form(beam, c);
}

/// In the order of their cost.
std::vector<EscapeForm> escape_forms(bool is_upright) {
  if (is_upright) {
    return {{{2}}, {{3}}, {{4}}, {{5}}, {{6}}, {{7}}};
  }
  return {{{3, 1}},
          {{3, 2}},
          {{3, 2, 1}},
          {{3, 2, 2}},
          {{3, 3, 1}},
          {{3, 3, 2}},
          {{3, 2, 1}, true},
          {{4, 3, 2}},
          {{4, 3, 2, 1}},
          {{3, 3, 2, 2}},
          {{4, 3, 2, 1}, true},
          {{5, 4, 3, 2, 1}},
          {{5, 4, 3, 2, 1}, true},
          {{6, 5, 4, 3, 2, 1}},
          {{6, 5, 4, 3, 2, 1}, true},
          {{7, 6, 5, 4, 3, 2, 1}},
          {{7, 6, 5, 4, 3, 2, 1}, true}};
}

}  // namespace

Expr EscapeForm::operator()(const Beam<Expr>& beam, std::span<const Expr> c) const {
  // The share changes fastest under grazing light, and both kinds of variable follow that.
  LET(height, is_stretched ? 1.0 / (1.0 + 0.5 * beam.depth) : sqrt(beam.cosine));
  LET(lean, is_stretched ? beam.t_dot_w / beam.area : beam.t_dot_w);
  Exprs terms;
  for (const std::size_t count : rows) {
    terms.push_back(polynomial(height, c.first(count)));
    c = c.subspan(count);
  }
  return polynomial(lean, terms);
}

EscapeTable::EscapeTable(const Fibres& fibres, bool with_echo) : fibres_(fibres), directions_(2) {
  const Column azimuths = fibres.tilt == 0.0 ? Column{0.0} : linspace(0.0, kPi, 25);
  for (const double step : linspace(0.0, 1.0, fibres.tilt == 0.0 ? 40 : 16)) {
    // Rings gather at the horizon, and lie at even angles near the pole.
    const double cosine = lerp(kGrazingCosine, 1.0, square(sin(0.5 * kPi * step)));
    for (const double azimuth : azimuths) {
      const double sideways = safe_sqrt(1.0 - cosine * cosine) * cos(azimuth);
      directions_[0].push_back(cosine);
      directions_[1].push_back(
          clamp(cosine * cos(fibres.tilt) + sideways * sin(fibres.tilt), -1.0, 1.0));
    }
  }
  once_ = albedo_of_once(with_fibres(fibres, directions_))[0];
  echo_ = with_echo ? albedo_of_echo(with_fibres(fibres, directions_))[0] : Column(once_.size());
}

Column EscapeTable::total(double echo) const {
  return std::views::zip_transform([=](double a, double b) { return a + echo * b; }, once_, echo_) |
         std::ranges::to<Column>();
}

std::pair<Escape, double> EscapeTable::fitted(const EscapeForm& form, const Column& albedo,
                                              int power) const {
  fit::Table table{directions_, Columns(1)};
  table.x.emplace_back();
  for (const double value : albedo) {
    // Ambient light shows this albedo as it is, so a dark one must be closer.
    table.x[2].push_back(1.0 / min(furnace_tolerance(fibres_), 0.003 + 0.2 * value));
    table.y[0].push_back(value * table.x[2].back());
  }
  fit::Problem problem{
      .name = "escape",
      .inputs = {{"n_dot_u", closed(0, 1)}, {"t_dot_u", closed(-1, 1)}, {"scale", closed(0, 400)}},
      .parameters = fit::numbered_parameters(std::reduce(form.rows.begin(), form.rows.end()),
                                             closed(-300, 300)),
      .table = table};
  problem.model = [&](const Exprs& x, const Exprs& c) {
    return Exprs{x[2] * albedo_from(fibres_, form, x, c)};
  };
  const fit::Fit fit = fit::solve(problem, {.power = power, .starts = 1, .iterations = 30});
  return {{form, fit.constants}, fit.max_error};
}

std::array<Escape, 2> EscapeTable::precise() const {
  const EscapeForm form = escape_forms(fibres_.tilt == 0.0).back();
  const bool has_echo = std::ranges::max(echo_) > 0.0;
  return {fitted(form, once_, fit::kLeastSquares).first,
          has_echo ? fitted(form, echo_, fit::kLeastSquares).first : Escape{{{1}}, {0.0}}};
}

double EscapeTable::strongest_echo() const {
  double strongest = 2.0;
  for (std::size_t i = 0; i < once_.size(); ++i) {
    const Beam<double> beam =
        fibre_beam(directions_[0][i], directions_[1][i], fibres_.density, fibres_.shape);
    strongest = min(strongest, (1.0 - beam.unscattered - once_[i]) / max(echo_[i], 1e-12));
  }
  return max(strongest, 1e-3);
}

Escape EscapeTable::cheapest(double echo) const {
  std::pair<Escape, double> best{{}, kInfinity};
  for (const EscapeForm& form : escape_forms(fibres_.tilt == 0.0)) {
    if (const auto next = fitted(form, total(echo), 16); next.second < best.second) {
      best = next;
    }
    if (best.second <= 1.0) {
      break;
    }
  }
  return best.first;
}

fit::Fit EscapeTable::assess(const Escape& escape, double echo) const {
  fit::Problem problem = p_s_problem(Phase::sggx, fibres_.shape, fibres_.tilt, Form::refined);
  problem.name = "single_albedo";
  problem.about = {
      "Share of the light from u that leaves at once. Its error is the white furnace's.",
      expr::Provenance::ours, "the share that is scattered, times a polynomial"};
  problem.inputs[0].range.low = kGrazingCosine;
  problem.parameters = fit::parameters_starting_at(escape.constants);
  problem.model = [&](const Exprs& x, const Exprs& c) {
    return Exprs{albedo_from(fibres_, escape.form, x, c)};
  };
  problem.target = [&](const Columns& x) {
    Columns albedo = albedo_of_once(with_fibres(fibres_, x));
    if (echo > 0.0) {
      const Columns echoes = albedo_of_echo(with_fibres(fibres_, x));
      for (auto&& [sum, more] : std::views::zip(albedo[0], echoes[0])) {
        sum += echo * more;
      }
    }
    return albedo;
  };
  return fit::assess(problem, escape.constants, {.probes = 256});
}

}  // namespace shadefit::fuzz
