// Fits of P_s and of its mean.
#include <format>
#include <memory>
#include <mutex>

#include "fuzz/forms.h"
#include "shadefit/fit/two_stage.h"
#include "shadefit/fuzz/fits.h"
#include "shadefit/fuzz/phase.h"

namespace shadefit::fuzz {
namespace {

using expr::Provenance;

constexpr Range kTilts = closed(0, 0.5 * kPi);

Exprs published_form(const Exprs& x, const Exprs& c) {
  return {saturate(quadratic(x[0], x[1], c))};
}

Exprs refined_form(const Exprs& x, const Exprs& c) { return {saturate(refined(x, c))}; }

/// t_dot_u for the light at an azimuth that `turn` sweeps as it goes from -1 to 1. With n_dot_u
/// uniform too, directions are uniform over the hemisphere.
Expr fibre_cosine(const Expr& n_dot_u, const Expr& turn, const Expr& tilt) {
  return n_dot_u * cos(tilt) + safe_sqrt(1.0 - square(n_dot_u)) * sin(0.5 * kPi * turn) * sin(tilt);
}

const char* shape_name(Phase phase) { return phase == Phase::sggx ? "alpha" : "k"; }

std::string named_for(Phase phase, const std::string& name) {
  return phase == Phase::sggx ? name : "schlick_" + name;
}

/// The published quadratic for every material. Upright fibres have t_dot_u = n_dot_u, which leaves
/// its coefficients undetermined, so tilts below `least_tilt` are fitted at that tilt.
fit::Family quadratic_family(Phase phase, double least_tilt) {
  fit::Problem problem{.name = named_for(phase, "p_s_two_stage"),
                       .inputs = {{"n_dot_u", closed(0, 1)},
                                  {"t_dot_u", closed(-1, 1)},
                                  {shape_name(phase), shape_range(phase)},
                                  {"tilt", kTilts}},
                       .parameters = fit::numbered_parameters(6)};
  problem.model = [](const Exprs& x, const Exprs& c) { return Exprs{quadratic(x[0], x[1], c)}; };
  problem.chart = [least_tilt](const Exprs& box) {
    const Expr tilt = max(box[3], least_tilt);
    return Exprs{box[0], fibre_cosine(box[0], box[1], tilt), box[2], tilt};
  };
  problem.target = [phase](const Columns& x) {
    Column t_dot_n(x[3].size());
    std::transform(x[3].begin(), x[3].end(), t_dot_n.begin(),
                   [](double tilt) { return cos(tilt); });
    return p_s_of(phase, {x[0], x[1], t_dot_n, x[2]});
  };
  return {problem, 2, {.power = fit::kLeastSquares, .grid = phase == Phase::sggx ? 13U : 7U}};
}

constexpr double kLeastTilt = 0.01;

/// Thirteen terms in b, cos tilt and sin tilt.
Expr thirteen_terms(const Expr& b, const Expr& tilt, std::span<const Expr> k) {
  const Expr c = cos(tilt);
  const Expr s = sin(tilt);
  const auto five = [&](std::size_t i) {
    return k[i] + c * (k[i + 1] + k[i + 2] * c + k[i + 3] * s) + k[i + 4] * s;
  };
  return five(0) + b * (five(5) + b * (k[10] + k[11] * c + k[12] * s));
}

/// Two tables hold the halves of one result, and ask for the same points in turn.
Target remembering_latest(Target target) {
  struct Latest {
    std::mutex mutex;
    Columns points, values;
  };
  return [target = std::move(target), latest = std::make_shared<Latest>()](const Columns& points) {
    if (const std::scoped_lock lock(latest->mutex); latest->points == points) {
      return latest->values;
    }
    Columns values = target(points);
    const std::scoped_lock lock(latest->mutex);
    latest->values = values;
    latest->points = points;
    return values;
  };
}

}  // namespace

Range shape_range(Phase phase) {
  return phase == Phase::sggx ? closed(kMinAlpha, 1) : closed(kMinSchlickK, 0);
}

fit::Problem p_s_problem(Phase phase, double shape, double tilt, Form form) {
  shape = checked(shape_name(phase), shape, shape_range(phase));
  tilt = checked("tilt", tilt, kTilts);
  fit::Problem problem{.name = "p_s",
                       .inputs = {{"n_dot_u", closed(0, 1)}, {"t_dot_u", closed(-1, 1)}}};
  problem.about.summary = std::format(
      "Share of the light from u that goes down to the base, for {} = {:.3g} and tilt = {:.3g} "
      "degrees.",
      shape_name(phase), shape, tilt * 180.0 / kPi);
  problem.chart = [tilt](const Exprs& box) {
    return Exprs{box[0], fibre_cosine(box[0], box[1], tilt)};
  };
  problem.target = [=](const Columns& x) {
    const std::size_t count = row_count(x);
    return p_s_of(phase, {x[0], x[1], Column(count, cos(tilt)), Column(count, shape)});
  };
  if (form == Form::published) {
    problem.about.provenance = Provenance::published;
    problem.about.source = "the quadratic of Patry 2020, with our constants";
    problem.parameters = fit::parameters_starting_at({0.5, 0, 0, 0, 0, 0});
    problem.model = published_form;
  } else {
    problem.about.source = "a quadratic over the root of a quadratic";
    // The radicand starts as the fibres' squared projected area.
    const double squash = phase == Phase::sggx ? shape * shape - 1.0 : 0.5 * shape;
    problem.parameters =
        fit::parameters_starting_at({0, 0, 0, 0, 0, 0, 0, 0, 0, 0, squash}, closed(-30, 30));
    problem.model = refined_form;
  }
  return problem;
}

fit::Fit fit_p_s(Phase phase, double shape, double tilt, Form form) {
  // The fourth power lowers the max and the RMS error by about the same factor.
  return fit::solve(p_s_problem(phase, shape, tilt, form),
                    {.power = form == Form::published ? fit::kLeastSquares : 4,
                     .starts = 1,
                     .probes = phase == Phase::sggx ? 16384U : 4096U});
}

expr::FunctionPtr p_s_quadratic() {
  static const auto function = expr::define(
      "p_s_quadratic",
      {"P_s from its six coefficients, as the coefficient LUTs give them.", Provenance::published,
       "Patry 2020"},
      "n_dot_u, t_dot_u, linear_terms, quadratic_terms",
      [](const Expr& mu, const Expr& x, const Vec3<Expr>& low, const Vec3<Expr>& high) {
        return published_form({mu, x}, {low.x, low.y, low.z, high.x, high.y, high.z})[0];
      });
  return function;
}

std::array<lut::Lut, 2> p_s_coefficient_luts(Phase phase, std::size_t size) {
  const Range shapes = shape_range(phase);
  const auto half =
      [&, all = remembering_latest(fit::first_stage(quadratic_family(phase, kLeastTilt)))](
          const char* name, const char* terms, std::ptrdiff_t first) {
        return lut::tabulate(
            named_for(phase, name),
            {std::format("The coefficients of {} in the quadratic for P_s.", terms),
             Provenance::published, "Patry 2020, with our constants"},
            {{shape_name(phase), shapes.low, shapes.high, size}, {"tilt", 0.0, kTilts.high, size}},
            lut::on_grid([all, first](const Columns& materials) {
              const Columns c = all(materials);
              return Columns(c.begin() + first, c.begin() + first + 3);
            }));
      };
  return {half("p_s_linear", "1, n_dot_u and t_dot_u", 0),
          half("p_s_square", "n_dot_u^2, n_dot_u t_dot_u and t_dot_u^2", 3)};
}

fit::Fit fit_p_s_two_stage(Phase phase) {
  fit::Family family = quadratic_family(phase, kLeastTilt);
  family.problem.about = {
      "P_s for any material. With constant spread and tilt the compiler folds it to a quadratic.",
      Provenance::reconstructed, "the two-stage fit of Patry 2020, with our terms and constants"};
  // b is 0 for isotropic scattering, where P_s is exactly 1/2.
  const auto form = [phase](std::size_t index) {
    return fit::SecondStage{
        fit::numbered_parameters(25, closed(-40, 40)), [=](const Exprs& m, const Exprs& k) {
          const Expr b = phase == Phase::sggx ? 1.0 - m[0] : -m[0];
          Exprs below(k.begin() + 12, k.end());
          below[0] = 1.0;
          const Expr ratio = thirteen_terms(b, m[1], k) / max(thirteen_terms(b, m[1], below), 0.05);
          return Exprs{(index == 0 ? 0.5 : 0.0) + b * ratio};
        }};
  };
  return fit::solve_two_stage(
      family, form, {.power = fit::kLeastSquares, .starts = 2, .grid = 11, .iterations = 30});
}

fit::Fit fit_mean_p_s() {
  fit::Problem problem{
      .name = "mean_p_s",
      .about = {"Cosine-weighted mean of P_s for SGGX fibres.", Provenance::ours,
                "found by search"},
      .inputs = {{"alpha", shape_range(Phase::sggx)}, {"t_dot_n", closed(0, 1)}},
      .parameters = fit::parameters_starting_at(
          {-0.158, -0.207, 0.0775, -0.462, -7.29, -18.5, -0.0327, -0.162, 0.0654, -0.0282, 0.367})};
  problem.model = [](const Exprs& x, const Exprs& c) {
    LET(offset, c[0] + x[0] * (c[1] + c[2] * x[0]));
    LET(upright, x[1] * x[1] + offset);
    LET(bias, upright - upright * x[0]);
    LET(gain, c[3] + bias * (c[4] + c[5] * offset));
    return Exprs{c[10] + gain * (offset + bias * (c[6] + c[7] * x[0] + c[8] * x[1] + c[9] * bias))};
  };
  problem.target = [](const Columns& x) {
    Column tilt(x[1].size());
    std::transform(x[1].begin(), x[1].end(), tilt.begin(), safe_acos<double>);
    return mean_p_s(Phase::sggx, {x[0], tilt});
  };
  return fit::solve(problem, {.starts = 1, .grid = 21, .probes = 1024});
}

}  // namespace shadefit::fuzz
