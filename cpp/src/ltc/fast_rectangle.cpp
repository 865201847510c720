// A rectangle that is not clipped: its vector form factor is taken for that of a sphere.
#include "shadefit/lobes/area_light.h"
#include "shadefit/lobes/ltc.h"

namespace shadefit::lobes {
namespace {

using expr::Provenance;

constexpr fit::Options kOneStart{.starts = 1, .probes = 4096};

fit::Fit fit_edge_weight() {
  fit::Problem problem{.name = "edge_weight",
                       .about = {"An angle over 2 pi times its sine, from 1 plus its cosine.",
                                 Provenance::ours, "a polynomial in the root, over that root"},
                       .inputs = {{"gap", closed(1e-7, 2)}},
                       .parameters = fit::parameters_starting_at({0.35, -0.2, 0.1, 0.0, 0.0}),
                       .target = pointwise([](auto x) {
                         const double angle = max(acos(x[0] - 1.0), 1e-9);
                         return angle / (2.0 * kPi * sin(angle));
                       }),
                       .relative = true};
  problem.model = [](const Exprs& x, const Exprs& c) {
    LET(inverse_root, inverse_sqrt(x[0]));
    LET(root, x[0] * inverse_root);
    return Exprs{c[0] * inverse_root + (c[1] + root * (c[2] + root * (c[3] + root * c[4])))};
  };
  return fit::solve(problem, kOneStart);
}

fit::Contest fit_sphere_horizon() {
  fit::Problem problem{
      .name = "sphere_horizon",
      .about = {"What replaces saturate(cosine) for a sphere that has this form factor when it is "
                "overhead.",
                Provenance::ours, "a fit that is exact where the horizon does not cut the sphere"},
      .inputs = {{"cosine", closed(-1, 1)}, {"form_factor", closed(1e-8, 1)}},
      .parameters = fit::parameters_starting_at({0.1, 0.1, 0.0, 0.0, 0.2, 0.2}),
      .target = pointwise([](auto x) { return clipped_sphere(x[0], x[1]) / x[1]; })};
  problem.model = [](const Exprs& x, const Exprs& c) {
    LET(inverse_sine, inverse_sqrt(x[1]));
    LET(cut, saturate(1.0 - abs(x[0]) * inverse_sine));
    LET(cap, 1.0 - sqrt(saturate(1.0 - x[1])));
    LET(gain, cut * (c[0] + c[1] * cut + cap * (c[2] + c[3] * cut)) + cap * (c[4] + c[5] * cap));
    return Exprs{saturate(saturate(x[0]) + x[1] * inverse_sine * cut * gain)};
  };
  return fit::solve_against(problem, kOneStart, "Hill and Heitz 2016", [](const Exprs& x) {
    return Exprs{saturate((x[1] + x[0]) / (x[1] + 1.0))};
  });
}

Products make_fast_rectangle() {
  using Float3 = Vec3<Expr>;
  Products out{{.name = "lights", .summary = "", .formulas = {}}};
  const expr::FunctionPtr weight = out.add(fit_edge_weight());
  const expr::FunctionPtr horizon = out.add(fit_sphere_horizon());
  const expr::FunctionPtr edge = expr::define(
      "edge_vector", {"An edge's term in the vector form factor, from the directions of its ends."},
      "a, b", [&](Float3 a, Float3 b) { return cross(a, b) * invoke(weight, 1.0 + dot(a, b)); });
  const auto body = [&](const LtcLobe<Expr>& lobe, Float3 n, Float3 centre, Float3 half_x,
                        Float3 half_y, const Expr& two_sided) {
    LET(middle, to_cosine_space(lobe, centre));
    LET(right, to_cosine_space(lobe, half_x));
    LET(up, to_cosine_space(lobe, half_y));
    LET(corner_a, safe_normalize(middle - right - up));
    LET(corner_b, safe_normalize(middle + right - up));
    LET(corner_c, safe_normalize(middle + right + up));
    LET(corner_d, safe_normalize(middle - right + up));
    const auto along = [&](Float3 a, Float3 b) { return expr::invoke<Float3>(edge, a, b); };
    LET(flux, along(corner_a, corner_b) + along(corner_b, corner_c) + along(corner_c, corner_d) +
                  along(corner_d, corner_a));
    LET(size2, max(dot(flux, flux), 1e-30));
    LET(inverse_size, inverse_sqrt(size2));
    LET(form_factor, size2 * inverse_size);
    LET(cosine, flux.z * inverse_size * sign_of(dot(middle, cross(right, up))));
    LET(risen, above_surface(dot(n, centre), abs(dot(n, half_x)) + abs(dot(n, half_y))));
    return form_factor * invoke(horizon, cosine, form_factor) * risen *
           emits_here(centre, half_x, half_y, two_sided);
  };
  const expr::About about{
      "rectangle_light at half the cost. Where a horizon cuts the light, a sphere stands in for "
      "it.",
      Provenance::published, "Hill and Heitz 2016, with our fits in place of their table"};
  out.header.formulas.emplace_back(expr::define("rectangle_light_fast", about,
                                                "lobe, n, centre, half_x, half_y, two_sided", body),
                                   area_light_domains());
  return out;
}

}  // namespace

const Products& fast_rectangle() {
  static const Products made = make_fast_rectangle();
  return made;
}

}  // namespace shadefit::lobes
