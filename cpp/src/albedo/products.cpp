#include "shadefit/lobes/products.h"

#include <algorithm>

#include "shadefit/lobes/integrals.h"
#include "shadefit/lobes/models.h"
#include "shadefit/lobes/polynomial.h"
#include "shadefit/optics/fits.h"
#include "shadefit/optics/fresnel.h"

namespace shadefit::lobes {
namespace {

using expr::Provenance;

/// A smooth lobe's albedo has no limit where the view and the roughness both reach 0.
constexpr Range kViews = closed(0.02, 1);
constexpr Range kSmoothToRough = closed(0.01, 1);
constexpr Range kCoatIndices = closed(1.1, 2.5);
/// The estimate is cautious: the true error is then below 2e-4.
constexpr Effort kQuick{.tolerance = 1e-3};
constexpr fit::Options kSeeded{.starts = 1, .grid = 32, .probes = 2048};

/// A polynomial with these terms, whose coefficients start at 0.
fit::Model polynomial_model(fit::Problem& problem, std::string_view terms,
                            const std::function<Exprs(const Exprs&)>& variables,
                            const std::function<Expr(const Expr&)>& finish) {
  const std::vector<Term> list = expr::split_names(terms);
  problem.parameters = fit::parameters_starting_at(Column(list.size(), 0.0));
  return [=](const Exprs& x, const Exprs& c) {
    return Exprs{finish(sparse_polynomial(list, c, variables(x)))};
  };
}

/// For a rival that reads the split sum's table. Our large fit stands in for that table.
fit::Contest against_split_sum(
    const fit::Problem& problem, const fit::Options& options, const std::string& source,
    const std::function<Expr(const Exprs& x, const fit::Fit& dfg)>& rival) {
  static const fit::Fit dfg = optics::fit_dfg_large().ours;
  return fit::solve_against(problem, options, source,
                            [&](const Exprs& x) { return Exprs{rival(x, dfg)}; });
}

}  // namespace

fit::Contest fit_charlie_albedo() {
  fit::Problem problem{
      .name = "charlie_albedo",
      .about = {"The albedo of Charlie sheen with Neubelt's visibility, cut off at 1, which the "
                "lobe passes at grazing views.",
                Provenance::ours, "found by search"},
      .inputs = {{"n_dot_v", kViews}, {"alpha", closed(0.07, 1)}},
      .parameters = fit::parameters_starting_at(
          {2.271, 0.8465, 0.08668, 6.069, 0.3759, 0.7472, -1.913, 0.5897, -2.552, 1.338, 0.286}),
      .target = [albedo = albedo_target(charlie(), kQuick)](const Columns& x) {
        Columns albedos = albedo(x);
        std::ranges::transform(albedos[0], albedos[0].begin(), saturate<double>);
        return albedos;
      }};
  problem.model = [](const Exprs& x, const Exprs& c) {
    LET(sharpness, saturate(1.0 / (c[0] * x[1] + c[1])));
    LET(rim, inverse_sqrt(x[1] * c[3] + (x[0] * sharpness + c[2])));
    LET(slope, rim * c[8] + ((inverse_sqrt(x[0]) - sharpness * c[5]) * c[6] + c[7]));
    return Exprs{saturate((rim - sharpness * c[4]) * (x[0] * slope + c[9]) + c[10])};
  };
  return fit::solve_against(problem, kSeeded, "MaterialX", [](const Exprs& x) {
    const auto quadratic = [&](const Exprs& c) {
      return c[0] + x[0] * (c[1] + c[3] * x[1] + c[4] * x[0]) + x[1] * (c[2] + c[5] * x[1]);
    };
    return Exprs{
        saturate(quadratic({13.673, -68.78018, 799.08825, -905.00061, 60.28956, 1086.96473}) /
                 quadratic({1.0, 61.57746, 442.78211, 2597.49308, 121.81241, 3045.55075}))};
  });
}

fit::Contest fit_zeltner_albedo() {
  fit::Problem problem{
      .name = "zeltner_albedo",
      .about = {"The albedo of the slab of fibres behind Zeltner's sheen.", Provenance::ours,
                "found by search"},
      .inputs = {{"n_dot_v", kViews}, {"roughness", closed(0.1, 1)}},
      .parameters = fit::parameters_starting_at(
          {0.6916,  -0.27224, -0.57315, -0.89326, 1.25623, -0.38813, 0.227563, 0.00121,
           -4.484,  1.2458,   0.06167,  0.92396,  0.15182, 0.2776,   -11.631,  0.6151,
           0.35305, -1.65594, -4.35276, 5.41377,  1.1219,  -0.018157}),
      .target = zeltner_albedo};
  problem.model = [](const Exprs& x, const Exprs& c) {
    const Expr& view = x[0];
    LET(spread, x[1] * c[0] + c[1]);
    LET(lean, c[5] - spread * (view * c[3] + c[4]));
    LET(reach, view * lean + x[1]);
    LET(width2, (view * c[2] + spread) * reach + (x[1] * c[6] + c[7]));
    LET(height, view * inverse_sqrt(width2) + (saturate(view * c[8] + c[9]) * c[10] + c[11]));
    LET(level, log2(height));
    LET(gain, c[13] - spread * c[12]);
    LET(offset, gain * c[14] + c[15]);
    LET(bend, spread * (c[18] - (width2 * offset + height) * (lean * c[16] + c[17])) + offset);
    return Exprs{
        saturate(abs(level) - (level * c[19] + bend) * ((reach * c[20] + level) * c[21] + gain))};
  };
  return fit::solve_against(
      problem, {.starts = 1, .grid = 48, .probes = 8192}, "MaterialX", [](const Exprs& x) {
        const Expr& r = x[1];
        const Expr s = r * (0.0206607 + 1.58491 * r) / (0.0379424 + r * (1.32227 + r));
        const Expr m =
            r * (-0.193854 + r * (-1.14885 + r * (1.7932 - 0.95943 * r * r))) / (0.046391 + r);
        const Expr o =
            r * (0.000654023 + (-0.0207818 + 0.119681 * r) * r) / (1.26264 + r * (r - 1.92021));
        return Exprs{exp(-0.5 * square((x[0] - m) / s)) / s * (1.0 / sqrt(2.0 * kPi)) + o};
      });
}

fit::Contest fit_dielectric_albedo() {
  fit::Problem problem{
      .name = "dielectric_albedo",
      .about = {"The albedo of GGX reflection with a dielectric's exact Fresnel term.",
                Provenance::ours,
                "the exponential of a polynomial, whose terms were chosen greedily"},
      .inputs = {{"n_dot_v", kViews}, {"roughness", kSmoothToRough}, {"ior", kCoatIndices}},
      .target = albedo_target(rough_dielectric(), kQuick)};
  problem.model = polynomial_model(
      problem,
      "0000 0100 0001 0101 1100 0002 0010 0201 0020 1020 2020 2100 0202 0021 3100 2200 3101 0031 "
      "0212 0011 1120 "
      "0110 2300 0102 4100 1121 3111 0032 0301 4200 1130 1200 4210 0030 0302 3201 3202 0401 0312 "
      "0213 0313 0223",
      [](const Exprs& x) {
        LET(alpha, x[1] * x[1]);
        LET(grazing, alpha / (alpha + x[0]));
        LET(edge, 1.0 / (alpha + x[0] + 0.5));
        LET(contrast, log2(x[2] - 1.0));
        return Exprs{grazing, edge, x[0], contrast};
      },
      [](const Expr& sum) { return exp2(sum); });
  return against_split_sum(problem, {.starts = 1, .grid = 16, .probes = 4096},
                           "the split sum with Schlick's Fresnel",
                           [](const Exprs& x, const fit::Fit& dfg) {
                             const Exprs terms = dfg({x[0], x[1]});
                             return optics::f0_from_index(x[2], Expr(0.0)) * terms[0] + terms[1];
                           });
}

fit::Fit fit_mean_dielectric_albedo() {
  fit::Problem problem{
      .name = "mean_dielectric_albedo",
      .about = {"The cosine-weighted mean of dielectric_albedo.", Provenance::ours, "a polynomial"},
      .inputs = {{"roughness", kSmoothToRough}, {"ior", kCoatIndices}}};
  // Each mean takes two dozen albedos, so the target is a table.
  Columns grid = tensor_grid(
      {linspace(kSmoothToRough.low, 1.0, 24), linspace(kCoatIndices.low, kCoatIndices.high, 15)});
  Columns means = mean_albedo(rough_dielectric(), grid, 1, kQuick).values;
  problem.table = {std::move(grid), std::move(means)};
  problem.model = polynomial_model(
      problem, "00 01 10 11 02 20 21 30 03 22 32 13",
      [](const Exprs& x) { return Exprs{x[0], expr::let("inverse_ior", 1.0 / x[1])}; },
      std::identity());
  return fit::solve(problem, {.starts = 1});
}

fit::Contest fit_anisotropic_albedo() {
  fit::Problem problem{
      .name = "anisotropic_albedo",
      .about = {"The albedo of anisotropic GGX with F = 1. tangent_share is v.x^2 / (v.x^2 + "
                "v.y^2) in tangent space.",
                Provenance::ours, "a polynomial, whose terms were chosen greedily"},
      .inputs = {{"n_dot_v", kViews},
                 {"alpha_x", kSmoothToRough},
                 {"alpha_y", kSmoothToRough},
                 {"tangent_share", closed(0, 1)}}};
  problem.target = [albedo = albedo_target(anisotropic_ggx(), {.tolerance = 4e-3})](Columns x) {
    std::ranges::transform(x[3], x[3].begin(),
                           [](double share) { return acos(safe_sqrt(min(share, 1.0))); });
    return albedo(x);
  };
  problem.model = polynomial_model(
      problem,
      "00000 00010 10010 20010 00001 00020 01000 10001 10000 00030 30010 20000 00021 10100 20020 "
      "00022 00002 "
      "20120 11000 21000 31010 30110 10101 00011 10111 10021 30210 30310 40310 20110 10030 10130 "
      "10020 20111",
      [](const Exprs& x) {
        LET(along_x, x[1] * x[1] * x[3]);
        LET(along_y, x[2] * x[2] * (1.0 - x[3]));
        // The floors change nothing in the domain. They show a proof that the roots are safe.
        LET(along, max(along_x + along_y, 1e-4));
        LET(slope, safe_sqrt(along * (1.0 - x[0] * x[0])));
        LET(grazing, slope / (slope + x[0]));
        LET(lift, sqrt(slope * slope + x[0] * x[0]));
        LET(steepest, safe_sqrt((along_x * (x[1] * x[1]) + along_y * (x[2] * x[2])) / along));
        LET(sum, x[1] + x[2]);
        LET(product, x[1] * x[2]);
        return Exprs{grazing, lift, steepest, sum, product};
      },
      std::identity());
  return against_split_sum(problem, {.starts = 1, .grid = 8, .probes = 2048},
                           "the isotropic albedo at sqrt(alpha_x alpha_y)",
                           [](const Exprs& x, const fit::Fit& dfg) {
                             const Exprs terms = dfg({x[0], sqrt(sqrt(x[1] * x[2]))});
                             return terms[0] + terms[1];
                           });
}

Products dielectric_products() {
  Products out{{.name = "lobes", .summary = "", .formulas = {}}};
  const expr::FunctionPtr albedo = out.add(fit_dielectric_albedo());
  const expr::FunctionPtr mean = out.add(fit_mean_dielectric_albedo());
  const expr::FunctionPtr share = expr::define(
      "diffuse_under_specular",
      {"The factor on a diffuse BRDF under a rough dielectric, with which a white one loses no "
       "light and gains none.",
       Provenance::published, "Kelemen and Szirmay-Kalos 2001"},
      "n_dot_l, n_dot_v, roughness, ior",
      [&](const Expr& n_dot_l, const Expr& n_dot_v, const Expr& roughness, const Expr& ior) {
        LET(entering, 1.0 - invoke(albedo, n_dot_l, roughness, ior));
        LET(leaving, 1.0 - invoke(albedo, n_dot_v, roughness, ior));
        return entering * leaving / (1.0 - invoke(mean, roughness, ior));
      });
  out.header.formulas.emplace_back(
      share, expr::Domains{{"n_dot_l, n_dot_v, roughness", closed(0, 1)}, {"ior", kCoatIndices}});
  return out;
}

Products products() {
  Products out{
      {.name = "lobes",
       .summary = "The albedos of sheen, rough dielectrics and anisotropic GGX, with no texture.",
       .formulas = {},
       .start_with = {"charlie_albedo", "zeltner_albedo", "dielectric_albedo",
                      "diffuse_under_specular", "anisotropic_albedo"}}};
  out.add(fit_charlie_albedo());
  out.add(fit_zeltner_albedo());
  out.add(fit_anisotropic_albedo());
  out.append(dielectric_products());
  return out;
}

}  // namespace shadefit::lobes
