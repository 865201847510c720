// Fits the model of sheen_model.h to the slab, for one material.
#include "fuzz/sheen_material.h"

#include <format>

#include "fuzz/domains.h"
#include "fuzz/escape.h"
#include "fuzz/traced.h"

namespace shadefit::fuzz {
namespace {

/// A material gets the longer, detailed model if the plain one's relative error is above this.
constexpr double kPlainTolerance = 0.1;
/// Outside this range, the fitted terms are those of its nearer end.
constexpr Range kFittedDensities = closed(0.01, 200);

/// Bounces are averaged by their effect on fibres that absorb this much.
constexpr double kTypicalLoss = 0.3;

/// Pairs of the fibres' and the base's albedo, three to a walk.
constexpr std::array<std::array<slab::Rgb, 2>, 2> kColours{
    {{{{1.0, 0.8, 0.4}, {0.0, 0.0, 0.0}}}, {{{1.0, 0.9, 0.5}, {1.0, 0.6, 0.9}}}}};
constexpr std::size_t kColourPairs = 6;

/// Row i has the colours i % kColourPairs.
TracedRows trace_material(const Fibres& fibres, double least_cosine, std::uint64_t seed) {
  Random random(seed);
  std::vector<slab::Shot> shots;
  for (int pair = 0; pair < 320; ++pair) {
    for (const auto& [albedo, base_albedo] : kColours) {
      shots.push_back(random_shot({fibres.density, fibres.shape, albedo, fibres.tilt}, base_albedo,
                                  least_cosine, random));
    }
  }
  // Paths through dense fibres are longer, and each tells more.
  const auto paths = static_cast<std::uint64_t>(max(2048.0 / (1.0 + fibres.density / 8.0), 128.0));
  return traced_rows(shots, {.paths = paths, .seed = seed});
}

/// The mean for each pair of colours.
Column means_by_colour(const auto& values) {
  Column means(kColourPairs);
  for (std::size_t row = 0; row < values.size(); ++row) {
    means[row % kColourPairs] += values[row] * kColourPairs / static_cast<double>(values.size());
  }
  return means;
}

Column mean_squares(const TracedRows& rows) {
  return means_by_colour(rows.radiance | std::views::transform(square<double>));
}

/// For the worst pair of colours, with the noise of the rows taken out.
double relative_error(const fit::Fit& fit, const TracedRows& rows) {
  const Column found = expr::evaluate_columns(fit.model, rows.x, fit.constants)[0];
  const Column errors = means_by_colour(std::views::zip_transform(
      [](double a, double b, double variance) { return square(a - b) - variance; }, found,
      rows.radiance, rows.variance));
  return safe_sqrt(
      std::ranges::max(std::views::zip_transform(std::divides(), errors, mean_squares(rows))));
}

/// The constants are the bounces, the echo, and then the weights of each term's features.
struct SheenForm {
  Fibres fibres;
  bool is_detailed;
  std::function<Expr(const Beam<Expr>&, const Expr& echo)> escape = nullptr;

  [[nodiscard]] std::vector<fit::Parameter> parameters(double strongest_echo) const {
    const double bounces = min(1.5 * fibres.density, 10.0);
    Column starts{bounces, min(0.1, 0.5 * strongest_echo), 0.1, 0.7, 0.0};
    if (is_detailed) {
      starts.append_range(Column{0, 0, 1.2, 0, -1, 0, 0, bounces, 0, 0, 0, 0});
    }
    std::vector<fit::Parameter> all = fit::parameters_starting_at(starts, closed(-99, 99));
    all[0].range = closed(0, 99);
    all[1].range = closed(0, strongest_echo);
    return all;
  }

  [[nodiscard]] Expr echo(const Exprs& c) const { return is_detailed ? c[1] : Expr(0.0); }

  [[nodiscard]] Beam<Expr> beam(const Expr& n_dot_w, const Expr& t_dot_w) const {
    return fibre_beam<Expr>(n_dot_w, t_dot_w, fibres.density, fibres.shape);
  }

  [[nodiscard]] Expr blend(const Beam<Expr>& beam, const Expr& share,
                           std::span<const Expr> k) const {
    const Expr plain = k[0] + k[1] * share + k[2] * sqrt(beam.cosine);
    return is_detailed ? plain + beam.t_dot_w * (k[3] + k[4] * beam.t_dot_w) : plain;
  }

  [[nodiscard]] Fate<Expr> fate(const Beam<Expr>& beam, const Exprs& c) const {
    LET(share, escape(beam, echo(c)));
    LET(upwards, blend(beam, share, std::span(c).subspan(2)));
    return fate_of(beam, share, upwards);
  }

  [[nodiscard]] Ray ray(const Beam<Expr>& beam, const Fate<Expr>& fate, const Exprs& c) const {
    if (!is_detailed) {
      return {beam, fate};
    }
    LET(first_share, saturate(blend(beam, fate.escape, std::span(c).subspan(7))));
    LET(bounces, max(blend(beam, fate.escape, std::span(c).subspan(12)), 0.0));
    return {beam, fate, Detail{first_share, bounces}};
  }

  [[nodiscard]] Ray ray(const Expr& n_dot_w, const Expr& t_dot_w, const Exprs& c) const {
    const Beam<Expr> along = beam(n_dot_w, t_dot_w);
    return ray(along, fate(along, c), c);
  }

  /// What the layer's means are taken of, at a node of hemisphere_rule, times its weight.
  [[nodiscard]] Exprs summands(const Exprs& node, const Exprs& c) const {
    const Ray w = ray(node[0], node[0] * cos(fibres.tilt) + node[1] * sin(fibres.tilt), c);
    const Expr first = w.detail ? w.fate.up * w.detail->first_share : w.fate.up;
    const Expr caught = 1.0 - w.beam.unscattered;
    const Expr tinted =
        w.detail ? w.fate.down / (1.0 + kTypicalLoss * w.detail->bounces) : Expr(0.0);
    Exprs values{w.beam.unscattered,     w.fate.down, first, w.fate.up - first,
                 caught * w.fate.escape, tinted};
    for (Expr& value : values) {
      value = value * node[2];
    }
    return values;
  }

  /// `mean_once` is the mean albedo of single scattering, without the echo.
  [[nodiscard]] Layer layer(const Exprs& means, double mean_once, const Exprs& c) const {
    const Expr mean_echo = is_detailed ? max(means[4] * (1.0 / mean_once) - 1.0, 0.0) : Expr(0.0);
    const Expr mean_bounces =
        max(means[1] / max(means[5], 1e-12) - 1.0, 0.0) * (1.0 / kTypicalLoss);
    return {fibres.shape, c[0],    means[0],  means[1],    means[2],
            means[3],     echo(c), mean_echo, mean_bounces};
  }

  /// By a coarse rule, so that the means can follow the constants while those are being fitted.
  [[nodiscard]] Exprs rough_means(const Exprs& c) const {
    const Columns rule = hemisphere_rule(5);
    Exprs means(6, 0.0);
    for (std::size_t i = 0; i < row_count(rule); ++i) {
      std::ranges::transform(means, summands({rule[0][i], rule[1][i], rule[2][i]}, c),
                             means.begin(), std::plus());
    }
    return means;
  }

  [[nodiscard]] Column means(const Column& constants) const {
    const Exprs node{expr::input("n_dot_w"), expr::input("sideways"), expr::input("weight")};
    const expr::Tape tape = expr::lower(node, summands(node, {constants.begin(), constants.end()}));
    Column sums;
    for (const Column& values : expr::evaluate_columns(tape, hemisphere_rule(48))) {
      sums.push_back(std::ranges::fold_left(values, 0.0, std::plus()));
    }
    return sums;
  }

  [[nodiscard]] Layer exact_layer(const Column& constants, double mean_once) const {
    const Column sums = means(constants);
    return layer({sums.begin(), sums.end()}, mean_once, {constants.begin(), constants.end()});
  }
};

struct Sheen {
  SheenForm form;
  Column constants;
  double mean_once;
  fit::Fit single_albedo;
  fit::Fit radiance;
  double relative_error;
};

Sheen fit_sheen(SheenForm form, const TracedRows& training, const TracedRows& fresh) {
  const EscapeTable table(form.fibres, form.is_detailed);
  const auto [once, echoed] = table.precise();
  form.escape = [&](const Beam<Expr>& beam, const Expr& echo) {
    return form.is_detailed ? once(beam) + echo * echoed(beam) : once(beam);
  };
  const std::vector<fit::Parameter> parameters = form.parameters(table.strongest_echo());
  const double mean_once = form.means(Column(parameters.size()))[4];

  const Column sizes = mean_squares(training);
  Column scales;
  for (std::size_t row = 0; row < training.radiance.size(); ++row) {
    scales.push_back(inverse_sqrt(sizes[row % kColourPairs]));
  }
  const auto model_with = [&](auto layer_of) -> SheenModel {
    return [&form, layer_of](const Exprs& x, const Exprs& c) {
      return std::tuple(layer_of(c), form.ray(x[0], x[1], c), form.ray(x[2], x[3], c));
    };
  };
  const auto rough_layer = [&](const Exprs& c) {
    return form.layer(form.rough_means(c), mean_once, c);
  };
  const Column constants = fit_to(training, scales, model_with(rough_layer), parameters);

  const double echo = form.is_detailed ? constants[1] : 0.0;
  const Escape escape = table.cheapest(echo);
  form.escape = [escape](const Beam<Expr>& beam, const Expr& /*echo*/) { return escape(beam); };
  const Layer layer = form.exact_layer(constants, mean_once);
  const fit::Fit radiance =
      assess_on(fresh, "radiance", model_with([&](const Exprs&) -> const Layer& { return layer; }),
                constants);
  return {form,      constants,
          mean_once, table.assess(escape, echo),
          radiance,  relative_error(radiance, fresh)};
}

/// Writes a fitted material's functions.
class SheenWriter {
 public:
  SheenWriter(const Material& material, const Sheen& sheen)
      : material_(material), form_(sheen.form), c_(sheen.constants.begin(), sheen.constants.end()) {
    form_.fibres.density = material.density;
    layer_ = form_.exact_layer(sheen.constants, sheen.mean_once);
    fate_ = define(material.name + "_fate",
                   {std::format("How white {} divides the light that it scatters.", material.name),
                    expr::Provenance::ours, "a fit to the slab"},
                   "beam", [&](const Beam<Expr>& beam) { return form_.fate(beam, c_); });
    accuracy_ = std::format("relative RMS {:.2g} against the slab; white furnace within {:.2g}",
                            sheen.relative_error, sheen.single_albedo.max_error);
  }

  [[nodiscard]] expr::FunctionPtr direct_light() const {
    expr::About described = about("One light", kDirectUse);
    described.accuracy = accuracy_;
    return define(
        material_.name + "_direct_light", described, "n, comb, u, v, albedo, base_albedo",
        [&](Float3 n, Float3 comb, Float3 u, Float3 v, Float3 albedo, Float3 base_albedo) {
          const auto t_dot = fibre_cosines(n, comb);
          LET(n_dot_u, dot(n, u));
          LET(n_dot_v, dot(n, v));
          LET(light, form_.beam(n_dot_u, t_dot(u, n_dot_u)));
          LET(view, form_.beam(n_dot_v, t_dot(v, n_dot_v)));
          LET(light_fate, invoke<Fate<Expr>>(fate_, light));
          LET(view_fate, invoke<Fate<Expr>>(fate_, view));
          const Ray in = form_.ray(light, light_fate, c_);
          const Ray out = form_.ray(view, view_fate, c_);
          LET(scattered, scattered_light(layer_, in, out, n_dot_u, dot(u, v), albedo, base_albedo));
          return Shading<Expr>{scattered, splat<3>(light.unscattered * view.unscattered)};
        });
  }

  [[nodiscard]] expr::FunctionPtr ambient_light() const {
    return define(
        material_.name + "_ambient_light", about("Ambient light", kAmbientUse),
        "n, comb, v, radiance, albedo, base_albedo",
        [&](Float3 n, Float3 comb, Float3 v, Float3 radiance, Float3 albedo, Float3 base_albedo) {
          LET(n_dot_v, dot(n, v));
          LET(view, form_.beam(n_dot_v, fibre_cosines(n, comb)(v, n_dot_v)));
          LET(fate, invoke<Fate<Expr>>(fate_, view));
          LET(scattered,
              radiance * scattered_sky(layer_, form_.ray(view, fate, c_), albedo, base_albedo));
          return Shading<Expr>{scattered, splat<3>(view.unscattered * layer_.mean_unscattered)};
        });
  }

 private:
  [[nodiscard]] expr::About about(std::string_view what, std::string_view use) const {
    return about_material(material_, what, use, expr::Provenance::ours,
                          "exact single scattering, and separable terms fitted to the slab");
  }

  /// A function from (w, n.w) to t.w, which costs less than t itself would.
  [[nodiscard]] std::function<Expr(Float3, const Expr&)> fibre_cosines(Float3 n,
                                                                       Float3 comb) const {
    const double tilt = form_.fibres.tilt;
    if (tilt < 1e-6) {
      return [](Float3, const Expr& n_dot_w) { return n_dot_w; };
    }
    LET(across, comb - dot(comb, n) * n);
    // The offset keeps it finite where there is nowhere to lean.
    LET(lean, inverse_sqrt(dot(across, across) * (1.0 / square(sin(tilt))) + 1e-10));
    return
        [=](Float3 w, const Expr& n_dot_w) { return cos(tilt) * n_dot_w + lean * dot(across, w); };
  }

  const Material& material_;
  SheenForm form_;
  Exprs c_;
  Layer layer_;
  expr::FunctionPtr fate_;
  std::string accuracy_;
};

}  // namespace

void add_sheen(const Material& material, Wanted wanted, Products& out) {
  Fibres fibres = fibres_of(material, Phase::sggx);
  fibres.density = clamp(fibres.density, kFittedDensities.low, kFittedDensities.high);
  const TracedRows training = trace_material(fibres, 0.03, 1);
  const TracedRows fresh = trace_material(fibres, 0.08, 2);
  Sheen sheen = fit_sheen({fibres, false}, training, fresh);
  if (sheen.relative_error > kPlainTolerance) {
    Sheen detailed = fit_sheen({fibres, true}, training, fresh);
    if (detailed.relative_error < sheen.relative_error) {
      sheen = std::move(detailed);
    }
  }

  const SheenWriter writer(material, sheen);
  if (wanted.direct) {
    out.header.formulas.emplace_back(writer.direct_light(), shader_domains());
  }
  if (wanted.ambient) {
    out.header.formulas.emplace_back(writer.ambient_light(), shader_domains());
  }
  for (const fit::Fit& fit : {sheen.single_albedo, sheen.radiance}) {
    out.fits.emplace_back(fit).name = material.name + "_" + fit.name;
  }
  out.rivals.emplace(material.name + "_radiance", assess_talk_on(fresh));
  out.constants.push_back({material.name + "_relative_error", sheen.relative_error});
}

}  // namespace shadefit::fuzz
