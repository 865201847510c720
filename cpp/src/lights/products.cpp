#include "shadefit/lights/products.h"

#include <algorithm>

#include "shadefit/lobes/models.h"
#include "shadefit/math/frame.h"
#include "shadefit/optics/reference.h"

namespace shadefit::lights {
namespace {

using expr::Provenance;
using lobes::Direction;

constexpr Range kViews = closed(0.02, 1);

/// The mean direction of the light that a lobe takes, which is shorter for a wider lobe.
Columns first_moments(const lobes::Lobe& lobe, const lobes::Views& views, double tolerance) {
  const lobes::Weights weights{[](Direction l, Direction /*v*/, const Exprs& /*extras*/) {
                                 return Exprs{l.x, l.y, l.z, 1.0};
                               },
                               false};
  Columns sums = integrate(lobe, views, weights, {tolerance}).values;
  for (Column& sum : sums) {
    std::ranges::transform(sum, sums.back(), sum.begin(), std::divides());
  }
  sums.pop_back();
  return sums;
}

/// The roughness whose probe has a first moment of this length.
double roughness_of(double length) {
  static const Column steps = linspace(0.01, 1.0, 199);
  static const Column lengths =
      first_moments(lobes::ggx(), {Column(steps.size(), 1.0), {steps}}, 1e-6)[2];
  const auto after =
      std::ranges::lower_bound(lengths.begin() + 1, lengths.end() - 1, length, std::greater());
  const auto at = static_cast<std::size_t>(after - lengths.begin());
  return lerp(steps[at - 1], steps[at], saturate((length - after[-1]) / (after[0] - after[-1])));
}

/// The x and y of the mirror direction, from the inputs of matching_fetch.
Vec2<Expr> mirrored_view(const Exprs& x) {
  LET(sine2, 1.0 - x[0] * x[0]);
  return {safe_sqrt(sine2 * x[3]), safe_sqrt(sine2 - sine2 * x[3])};
}

/// `flat` is the x and y of the mirror direction, whose signs pass through.
Vec4<Expr> fetch_form(const Vec2<Expr>& flat, const Expr& n_dot_v, const Vec2<Expr>& alpha,
                      const Exprs& c) {
  LET(sum, alpha.x + alpha.y);
  LET(slope, length(flat * alpha));
  LET(grazing, slope / (slope + n_dot_v));
  LET(shrink, c[0] + c[1] * alpha + (c[2] * grazing + c[3] * sum));
  LET(leaning, flat * exp2(alpha * shrink));
  LET(rising, n_dot_v + slope * (c[4] + c[5] * grazing + c[6] * sum));
  LET(bent, Direction{leaning.x, leaning.y, rising});
  LET(direction, safe_normalize(bent));
  LET(spread, length(alpha) * (c[7] + c[8] * n_dot_v + c[9] * grazing) +
                  slope * (c[10] + c[11] * sum) + sum * (c[12] + c[13] * sum + c[14] * n_dot_v));
  return {direction.x, direction.y, direction.z, saturate(safe_sqrt(spread))};
}

expr::Formula fetch_formula(const fit::Fit& fit) {
  expr::About about = fit.formula().function()->about;
  about.summary =
      "Where to read a GGX probe for anisotropic GGX: xyz is the direction and w the roughness. v "
      "and the result are in tangent space.";
  const auto body = [&](Direction v, const Expr& alpha_x, const Expr& alpha_y) {
    Exprs constants;
    for (std::size_t i = 0; i < fit.constants.size(); ++i) {
      constants.push_back(expr::named_constant(fit.parameter_names[i], fit.constants[i], 0));
    }
    LET(mirrored, -Vec2<Expr>{v.x, v.y});
    LET(n_dot_v, max(v.z, kViews.low));
    LET(alpha, Vec2<Expr>{alpha_x, alpha_y});
    return fetch_form(mirrored, n_dot_v, alpha, constants);
  };
  return {expr::define(fit.name, about, "v, alpha_x, alpha_y", body),
          {{"v", expr::unit_vector()}, {"alpha_x, alpha_y", closed(0, 1)}}};
}

}  // namespace

Columns specular_occlusion(const Columns& points) {
  const Column albedo = integrate(lobes::ggx(), {points.at(0), {points.at(1)}, {}, points.at(2)},
                                  {}, {.tolerance = 1e-3})
                            .values[0];
  Columns terms = optics::dfg(points);
  for (std::size_t i = 0; i < albedo.size(); ++i) {
    terms[0][i] = saturate(albedo[i] / (terms[0][i] + terms[1][i]));
  }
  return {terms[0]};
}

fit::Contest fit_specular_occlusion() {
  fit::Problem problem{
      .name = "specular_occlusion",
      .about = {"The share of GGX's reflection that comes from inside the cone of this ambient "
                "visibility.",
                Provenance::ours,
                "a soft step where the mirror direction enters the cone, exact at visibilities of "
                "0 and 1"},
      .inputs = {{"n_dot_v", kViews}, {"roughness", closed(0.1, 1)}, {"visibility", closed(0, 1)}},
      .parameters = fit::parameters_starting_at({12.0, 1.0, 0.4}, closed(-50, 50)),
      .target = specular_occlusion};
  problem.parameters[2].range = closed(0, 10);
  problem.model = [](const Exprs& x, const Exprs& c) {
    LET(blocked, 1.0 - x[2]);
    LET(inside, x[0] * x[0] - blocked);
    LET(blur, square(x[1] * x[1]) * (c[0] + c[1] * x[0]));
    LET(seen, blur * x[2]);
    LET(soft, sqrt(inside * inside + c[2] * (seen * blocked)));
    return Exprs{saturate((soft + inside + seen) / (2.0 * soft + blur))};
  };
  return fit::solve_against(
      problem, {.power = 16, .starts = 1, .grid = 12, .probes = 2048},
      "Lagarde and de Rousiers 2014", [](const Exprs& x) {
        return Exprs{saturate(pow(x[0] + x[2], exp2(-16.0 * x[1] * x[1] - 1.0)) - 1.0 + x[2])};
      });
}

Columns matching_fetch(const Columns& points) {
  check_all("tangent_share", points.at(3), closed(0, 1));
  lobes::Views views{points[0], {points[1], points[2]}};
  for (const double share : points[3]) {
    views.azimuth.push_back(kPi + acos(sqrt(saturate(share))));
  }
  Columns fetch = first_moments(lobes::anisotropic_ggx(), views, 4e-3);
  fetch.emplace_back();
  for (std::size_t i = 0; i < row_count(points); ++i) {
    const double size = length(Vec3<double>{fetch[0][i], fetch[1][i], fetch[2][i]});
    std::for_each_n(fetch.begin(), 3, [&](Column& lane) { lane[i] /= size; });
    fetch[3].push_back(roughness_of(size));
  }
  return fetch;
}

fit::Contest fit_anisotropic_fetch() {
  const Range alphas = closed(0.01, 1);
  fit::Problem problem{
      .name = "anisotropic_fetch",
      .about = {"The direction and the roughness at which to read a GGX probe.", Provenance::ours,
                "a fit to the fetch that has the lobe's first moment"},
      .inputs = {{"n_dot_v", kViews},
                 {"alpha_x", alphas},
                 {"alpha_y", alphas},
                 {"tangent_share", closed(0, 1)}},
      .parameters = fit::parameters_starting_at(
          {-1, -1, 0, 0, 0.5, 0.5, 0, 0.5, 0.1, 0, 0, 0, 0.1, 0, 0}, closed(-20, 20)),
      .target = matching_fetch,
      // The same miss shows more in a narrower lobe.
      .weight = pointwise([](auto x) { return inverse_sqrt(x[1] + x[2]); })};
  problem.model = [](const Exprs& x, const Exprs& c) {
    return expr::unbundle(Expr::pack(fetch_form(mirrored_view(x), x[0], {x[1], x[2]}, c)));
  };
  return fit::solve_against(
      problem, {.power = fit::kLeastSquares, .starts = 1, .grid = 6, .probes = 1024},
      "McAuley 2015, with Filament's strength", [](const Exprs& x) {
        const Vec2<Expr> flat = mirrored_view(x);
        const Direction v{-flat.x, -flat.y, x[0]};
        const Expr roughness = sqrt(0.5 * (x[1] + x[2]));
        const Expr bend = abs(x[1] - x[2]) / (x[1] + x[2]) * saturate(5.0 * roughness);
        const Direction grainless =
            select(x[2] < x[1], Direction{v.x, 0.0, v.z}, Direction{0.0, v.y, v.z});
        const Direction r = mirror(v, normalize(lerp(Direction{0.0, 0.0, 1.0}, grainless, bend)));
        return Exprs{r.x, r.y, r.z, roughness};
      });
}

Products fetch_products() {
  Products out{{.name = "lights", .summary = "", .formulas = {}}};
  const fit::Contest fetch = fit_anisotropic_fetch();
  out.add(fetch, fetch_formula(fetch.ours));
  return out;
}

Products products(std::span<const lobes::Ltc> fitted) {
  Products out{{.name = "lights",
                .summary = "Area lights and ambient specular light. An area light's colour is its "
                           "radiance, times its share of a lobe, times reflectance.",
                .formulas = {}}};
  for (const lobes::Ltc& ltc : fitted) {
    out.header.formulas.append_range(std::array{ltc.oriented, ltc.in_view_frame});
    out.header.start_with.push_back(ltc.oriented.function()->name);
  }
  out.header.formulas.append_range(lobes::area_light_formulas());
  out.header.start_with.append_range(
      expr::split_names("rectangle_light, rectangle_light_fast, disc_light, reflectance, "
                        "specular_occlusion, anisotropic_fetch"));
  out.append(lobes::fast_rectangle());
  out.add(fit_specular_occlusion());
  out.append(fetch_products());
  return out;
}

}  // namespace shadefit::lights
