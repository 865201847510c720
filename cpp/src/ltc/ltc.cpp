#include "shadefit/lobes/ltc.h"

#include <algorithm>
#include <format>
#include <stdexcept>

#include "lobes/cubature.h"
#include "ltc/training.h"
#include "shadefit/lobes/area_light.h"
#include "shadefit/parallel/parallel.h"

namespace shadefit::lobes {
namespace {

constexpr std::size_t kScoredViews = 2048;
/// More texels than this gain nothing that can be seen.
constexpr std::size_t kMostTexels = 32768;
constexpr std::array kChannelNames{"scale", "aspect",     "shift",    "skew",
                                   "shear", "side_shift", "side_skew"};

Exprs channels_at(const Outline& outline, const LtcField& field, std::span<const Expr> textures,
                  const Outlook& at) {
  if (field.polynomials.empty()) {
    return field.grid.read(textures, outline.coordinates(at));
  }
  const Exprs variables = outline.variables(at);
  Exprs values;
  for (const auto& [terms, coefficients] : field.polynomials) {
    const std::size_t after = field.polynomials.size() - values.size() - 1;
    const std::string name =
        after >= 2 ? kChannelNames.at(values.size()) : (after == 1 ? "magnitude" : "root_fresnel");
    Exprs named;
    for (const double value : coefficients) {
      named.push_back(expr::named_constant(std::format("c{}", named.size()), value,
                                           static_cast<int>(values.size())));
    }
    values.push_back(expr::let(name, sparse_polynomial(terms, named, variables)));
  }
  return values;
}

/// See Correction.
LtcLobe<Expr> corrected(const std::array<Direction, 3>& frame, const Expr& handedness, Exprs c) {
  const Expr root_fresnel = c.back();
  const Expr magnitude = max(c[c.size() - 2], 0.0);
  c.resize(c.size() - 2);
  c.resize(kCorrections);
  // Lane by lane, the frame's zeros cost nothing.
  LET(scale_x, exp2(c[kScale]));
  LET(scale_y, exp2(c[kScale] + c[kAspect]));
  LET(row_x, per_lane([&](const Expr& x, const Expr& z) { return scale_x * (x + c[kShift] * z); },
                      frame[0], frame[2]));
  const Direction x{row_x.x, 0.0, row_x.z};
  LET(row_y,
      per_lane([&](const Expr& p, const Expr& y,
                   const Expr& z) { return scale_y * (y + c[kSideShift] * z) + c[kShear] * p; },
               x, frame[1], frame[2]));
  LET(row_z, per_lane([&](const Expr& p, const Expr& q,
                          const Expr& z) { return z + c[kSkew] * p + c[kSideSkew] * q; },
                      x, row_y, frame[2]));
  const Direction mirror{1.0, handedness, 1.0};
  const auto unfolded = [&](Direction row) {
    return handedness.node()->op == expr::Op::constant ? row : row * mirror;
  };
  return {row_x, unfolded(row_y), unfolded(row_z), magnitude, root_fresnel * root_fresnel};
}

void add_parameters(const Lobe& lobe, Signature& signature) {
  for (const auto& [name, range] : lobe.parameters()) {
    signature.add(name, range);
  }
}

expr::Formula view_frame_formula(const Lobe& lobe, const Outline& outline, const LtcField& field,
                                 std::span<const GridTexture> textures, std::string accuracy = {}) {
  const bool is_isotropic = lobe.traits().isotropic;
  Signature signature;
  signature.add(textures);
  signature.add("n_dot_v", closed(0, 1));
  add_parameters(lobe, signature);
  if (!is_isotropic) {
    signature.add("heading", expr::unit_vector(), 2);
  }
  const expr::About about{
      std::format("The lobe {} as a transformed cosine, in the frame whose x axis points to the "
                  "viewer and whose z axis is the normal.{}",
                  lobe.name(), is_isotropic ? "" : " `heading` is that x axis in tangent space."),
      expr::Provenance::ours, "a fit of the form of Heitz, Dupuy, Hill and Neubelt 2016",
      std::move(accuracy)};
  return signature.define(lobe.name() + "_ltc", about, [&](const Exprs& x) {
    const auto view = x.begin() + std::ssize(textures);
    const Outlook at =
        outline.outlook(*view, {view + 1, view + 1 + std::ssize(lobe.parameters())},
                        is_isotropic ? Vec2<Expr>{1.0, 0.0} : Expr::unpack<Vec2<Expr>>(x.back()));
    const Exprs channels = channels_at(outline, field, {x.begin(), view}, at);
    return Expr::pack(corrected(outline.frame(at), at.handedness, channels));
  });
}

expr::Formula oriented_formula(const Lobe& lobe, const expr::Formula& in_view_frame,
                               std::span<const GridTexture> textures) {
  const bool is_isotropic = lobe.traits().isotropic;
  Signature signature;
  signature.add(textures);
  for (const std::string& name :
       expr::split_names(is_isotropic ? "n, v" : "n, tangent, bitangent, v")) {
    signature.add(name, expr::unit_vector(), 3);
  }
  add_parameters(lobe, signature);
  const expr::About about{std::format(
      "The lobe {} for rectangle_light and disc_light, in the space of n and v.", lobe.name())};
  return signature.define(lobe.name() + "_lobe", about, [&](const Exprs& x) {
    const auto normal = x.begin() + std::ssize(textures);
    const auto numbers = x.end() - std::ssize(lobe.parameters());
    const auto n = Expr::unpack<Direction>(*normal);
    const auto v = Expr::unpack<Direction>(numbers[-1]);
    LET(ahead, towards_viewer(n, v));
    Exprs arguments(x.begin(), normal);
    arguments.push_back(dot(n, v));
    arguments.insert(arguments.end(), numbers, x.end());
    Direction across = cross(n, ahead);
    if (!is_isotropic) {
      const auto tangent = Expr::unpack<Direction>(normal[1]);
      const auto bitangent = Expr::unpack<Direction>(normal[2]);
      LET(heading, normalize(Vec2<Expr>{dot(ahead, tangent) + 1e-12, dot(ahead, bitangent)}));
      arguments.push_back(Expr::pack(heading));
      // This holds in a mirrored tangent frame too.
      across = heading.x * bitangent - heading.y * tangent;
    }
    LET(local, Expr::unpack<LtcLobe<Expr>>(call(in_view_frame.function(), arguments)));
    return Expr::pack(turned(local, ahead, across, n));
  });
}

/// The nine entries of the matrix, the magnitude and the Fresnel term.
Columns shader_values(const expr::Formula& formula, std::span<const GridTexture> textures,
                      const Lobe& lobe, const Views& views) {
  Columns points{views.n_dot_v};
  points.append_range(views.parameters);
  if (!lobe.traits().isotropic) {
    points.append_range(Columns(2, views.azimuth));
    std::ranges::transform(views.azimuth, points.end()[-2].begin(),
                           [](double a) { return cos(a); });
    std::ranges::transform(views.azimuth, points.back().begin(), [](double a) { return sin(a); });
  }
  return expr::evaluate_columns(formula.tape(), points, {}, views_of(textures));
}

LtcScore score_of(const Lobe& lobe, const expr::Formula& formula,
                  std::span<const GridTexture> textures) {
  const Views views =
      random_views(lobe, lobe.parameters().empty() ? kScoredViews / 4 : kScoredViews, 1);
  const Columns values = shader_values(formula, textures, lobe, views);
  const Column variations = total_variation(lobe, views, {values.begin(), values.begin() + 9});
  const Columns terms = integrate(lobe, views, schlick_weights(), {.tolerance = 2e-3}).values;
  LtcScore score;
  for (std::size_t i = 0; i < variations.size(); ++i) {
    score.mean_variation += variations[i] / static_cast<double>(variations.size());
    score.max_variation = max(score.max_variation, variations[i]);
    score.magnitude_error =
        max(score.magnitude_error, abs(values[9][i] - terms[0][i] - terms[1][i]));
    score.fresnel_error = max(score.fresnel_error, abs(values[10][i] - terms[1][i]));
  }
  return score;
}

Ltc assemble(const Lobe& lobe, const Outline& outline, LtcField field,
             std::optional<LtcScore> known) {
  std::vector<GridTexture> textures = field.grid.textures(lobe.name() + "_table");
  const LtcScore score =
      known ? *known : score_of(lobe, view_frame_formula(lobe, outline, field, textures), textures);
  const expr::Formula in_view_frame = view_frame_formula(
      lobe, outline, field, textures,
      std::format("total variation of mean {} and max {}, magnitude within {} and Fresnel term "
                  "within {}, measured on random views and parameters",
                  expr::at_most(score.mean_variation), expr::at_most(score.max_variation),
                  expr::at_most(score.magnitude_error), expr::at_most(score.fresnel_error)));
  const expr::Formula oriented = oriented_formula(lobe, in_view_frame, textures);
  return {lobe, std::move(field), score, std::move(textures), in_view_frame, oriented};
}

}  // namespace

expr::Header Ltc::header() const {
  expr::Header result{.name = lobe.name(),
                      .summary =
                          "Area lights. The colour is the light's radiance, times its share of the "
                          "lobe, times reflectance.",
                      .formulas = {oriented, in_view_frame},
                      .start_with = {oriented.function()->name, "rectangle_light",
                                     "rectangle_light_fast", "disc_light", "reflectance"}};
  result.formulas.append_range(area_light_formulas());
  result.formulas.push_back(fast_rectangle().header.formulas.back());
  return result;
}

Ltc fit_ltc_table(const Lobe& source, std::size_t max_bytes) {
  const Lobe lobe = source.grey();
  const Outline outline(lobe);
  const std::size_t axes = outline.proportions().size();
  if (axes > 4) {
    throw std::invalid_argument(std::format(
        "a table of {} would need {} axes, and can have 4: fix a parameter, or give max_ops",
        lobe.name(), axes));
  }
  const std::size_t texel_bytes = 2 * channel_count(outline.traits());
  checked("max_bytes", static_cast<double>(max_bytes),
          at_least(static_cast<double>(texel_bytes << axes)));
  return assemble(lobe, outline,
                  {fit_grid(lobe, outline, std::min(max_bytes / texel_bytes, kMostTexels)), {}},
                  {});
}

Ltc fit_ltc_formula(const Lobe& source, int max_ops) {
  checked("max_ops", max_ops, closed(1, 400));
  const Lobe lobe = source.grey();
  const Outline outline(lobe);
  const auto spare_ops = [&](std::vector<Polynomial> polynomials) {
    // A coefficient that is still 0 would fold away.
    for (Polynomial& each : polynomials) {
      std::ranges::replace(each.coefficients, 0.0, 0.5);
    }
    const int ops = view_frame_formula(lobe, outline, {{}, polynomials}, {}).cost().ops;
    if (std::ranges::all_of(polynomials,
                            [](const Polynomial& each) { return each.terms.size() == 1; })) {
      checked("max_ops", max_ops, at_least(ops));
    }
    return max_ops - ops;
  };
  return assemble(lobe, outline, {{}, fit_polynomials(lobe, outline, spare_ops)}, {});
}

Ltc ltc_of(const Lobe& source, LtcField field, std::optional<LtcScore> score) {
  const Lobe lobe = source.grey();
  const Outline outline(lobe);
  const Grid& grid = field.grid;
  const bool is_whole = field.polynomials.empty()
                            ? grid.sizes.size() == outline.proportions().size() &&
                                  grid.data.size() == grid.texels() * grid.channels
                            : grid.channels == 0;
  if (!is_whole || grid.channels + field.polynomials.size() != channel_count(outline.traits())) {
    throw std::invalid_argument("this LTC was not fitted to " + lobe.name());
  }
  return assemble(lobe, outline, std::move(field), score);
}

Column total_variation(const Lobe& source, const Views& views, const Columns& inverses) {
  const Lobe lobe = source.grey();
  validate(lobe, views);
  checked("the entries of a matrix", std::ssize(inverses), closed(9, 9));
  const Integrand integrand(lobe, {}, 0, {.tolerance = 3e-4}, true);
  Column variations(views.n_dot_v.size());
  parallel::for_chunks(variations.size(), 16, [&](std::size_t begin, std::size_t end) {
    Cubature cubature(integrand);
    for (std::size_t i = begin; i < end; ++i) {
      cubature.run(views, i);
      const double albedo = max(cubature.totals()[0], 1e-30);
      const auto row = [&](std::size_t k) {
        return Vec3<double>{inverses[k].at(i), inverses[k + 1].at(i), inverses[k + 2].at(i)};
      };
      const LtcLobe<double> matrix{row(0), row(3), row(6), 1.0, 0.0};
      const double scale = albedo * abs(dot(matrix.x, cross(matrix.y, matrix.z))) / kPi;
      for (const Node& node : cubature.nodes()) {
        const Vec3<double> o = to_cosine_space(matrix, {node.x, node.y, node.z});
        const double density = scale * max(o.z, 0.0) / square(dot(o, o));
        variations[i] +=
            node.density > density ? node.mass * (1.0 - density / node.density) / albedo : 0.0;
      }
    }
  });
  return variations;
}

expr::Domains area_light_domains() {
  using expr::Domain;
  return {{"x, y, z, half_x, half_y", Domain().typically(-1, 1)},
          {"centre", Domain().typically(-2, 2)},
          {"magnitude, fresnel", Domain(at_least(0)).typically(0, 1)},
          {"n", expr::unit_vector()},
          {"f0", closed(0, 1)},
          {"two_sided", Domain(closed(0, 1)).by_default(0)}};
}

std::vector<expr::Formula> area_light_formulas() {
  return expr::formulas_of(area_light_domains(), rectangle_light<Expr>, disc_light<Expr>,
                           reflectance<Expr>);
}

std::vector<GridTexture> published_layout(const Ltc& ltc) {
  if (!ltc.lobe.traits().isotropic || ltc.lobe.parameters().size() != 1) {
    throw std::invalid_argument("the published layout needs an isotropic lobe with one parameter");
  }
  Grid tables{{64, 64}, 8};
  const Columns places = tables.coordinates();
  const Range& range = ltc.lobe.parameters()[0].range;
  Views views{{}, Columns(1)};
  for (std::size_t i = 0; i < tables.texels(); ++i) {
    // At the horizon itself, a smooth lobe's entries would be too small for a half.
    views.n_dot_v.push_back(max(1.0 - square(places[1][i]), 0.005));
    views.parameters[0].push_back(clamp(places[0][i], range.low, range.high));
  }
  const Columns m = shader_values(ltc.in_view_frame, ltc.textures, ltc.lobe, views);
  for (std::size_t i = 0; i < tables.texels(); ++i) {
    // The last channel of the second table is a clipped sphere's form factor, over its unclipped
    // one.
    const double form_factor = max(places[1][i], 1e-8);
    const double sphere = clipped_sphere(2.0 * places[0][i] - 1.0, form_factor) / form_factor;
    const double middle = m[4][i];
    tables.data.append_range(std::array{m[0][i] / middle, m[6][i] / middle, m[2][i] / middle,
                                        m[8][i] / middle, m[9][i], m[10][i], 0.0, sphere});
  }
  return tables.textures("ltc");
}

}  // namespace shadefit::lobes
