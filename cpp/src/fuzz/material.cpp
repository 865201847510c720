// One material's drop-in functions.
#include <format>
#include <stdexcept>

#include "fuzz/domains.h"
#include "shadefit/fuzz/energy.h"
#include "shadefit/fuzz/products.h"

namespace shadefit::fuzz {
namespace {

/// Of the white furnace's 2%, the share that the fit may take.
constexpr double kAlbedoTolerance = 0.015;

void validate(const Material& material, const Range& densities) {
  validated(material);
  if (!densities.accepts(material.density)) {
    throw std::invalid_argument(
        std::format("the density of {} is {:g}, above max_density = {:g}: raise max_density",
                    material.name, material.density, densities.high));
  }
  if (material.p_s == Tier::exact && material.phase == Phase::schlick) {
    throw std::invalid_argument(
        "Schlick fibres have no exact P_s: use the refined or published form");
  }
}

class MaterialBaker {
 public:
  MaterialBaker(const Material& material, const SharedFits& shared, Products& out)
      : material_(material), shared_(shared), out_(out) {
    const bool is_sggx = material.phase == Phase::sggx;
    const double spread = saturate(material.spread);
    fibres_ = {material.phase, is_sggx ? alpha_from_spread(spread) : k_from_spread(spread),
               clamp(material.tilt, 0.0, 0.5 * kPi), max(material.density, 0.0)};
    add_constant("density", fibres_.density);
    add_constant(is_sggx ? "alpha" : "k", fibres_.shape);
    add_constant("tilt", fibres_.tilt);
    q_ = add_constant("q", q_integral(fibres_.density));
    mean_to_base_ =
        add_constant("mean_p_s", mean_p_s(fibres_.phase, {{fibres_.shape}, {fibres_.tilt}})[0][0]);
    r_ = is_sggx ? 1.0 : add_constant("r", schlick_fibre_normalisation({{fibres_.shape}})[0][0]);
    // An all but empty layer loses nothing worth the ops.
    preserves_ = material.energy == Energy::preserving && fibres_.density > 1e-4;
  }

  void bake() {
    const Form form = material_.p_s == Tier::published ? Form::published : Form::refined;
    if (material_.p_s != Tier::exact) {
      p_s_ = fit_p_s(fibres_.phase, fibres_.shape, fibres_.tilt, form);
    }
    if (preserves_) {
      fit_energy();
    }
    if (p_s_) {
      p_s_function_ = add_fit(*p_s_);
      if (form == Form::refined) {
        add_rival(fit_p_s(fibres_.phase, fibres_.shape, fibres_.tilt, Form::published));
      }
    }
    if (material_.ambient == Ambient::fitted) {
      ambient_ = add_fit(fit_ambient(fibres_, shared_.g, form));
      add_rival(assess_split_ambient(fibres_, shared_.g, to_base()));
    }
    out_.header.formulas.emplace_back(direct_light_function(), shader_domains());
    out_.header.formulas.emplace_back(ambient_light_function(), shader_domains());
    if (material_.deferred) {
      out_.header.formulas.emplace_back(deferred_function(), shader_domains());
    }
  }

 private:
  double add_constant(const char* name, double value) {
    out_.constants.push_back(
        {std::format("{}_{}", material_.name, name), value,
         out_.constants.empty() ? "The material " + material_.name + "." : ""});
    return value;
  }

  expr::FunctionPtr add_fit(fit::Fit fit) {
    fit.name = material_.name + "_" + fit.name;
    return out_.add(std::move(fit));
  }

  void add_rival(fit::Fit rival) { out_.rivals.emplace(out_.fits.back().name, std::move(rival)); }

  /// The cheapest fit that keeps the white furnace. Narrow fibres need the exact P_s for that.
  void fit_energy() {
    fit::Fit albedo = fit_single_albedo(fibres_, to_base(), 2);
    for (int degree = 3; degree <= 8 && albedo.max_error > kAlbedoTolerance; ++degree) {
      if (degree == 5 && fibres_.phase == Phase::sggx) {
        p_s_.reset();
      }
      albedo = fit_single_albedo(fibres_, to_base(), degree);
    }
    single_albedo_ = add_fit(std::move(albedo));
    // That of light that starts evenly through the layer, in any direction. Light that is known
    // to be heading down reaches the base with twice that chance.
    escape_ = add_constant("escape", (1.0 - q_) / (4.0 * fibres_.density));
    mean_arriving_ = 2.0 * escape_ * mean_to_base_;
    const double leaving =
        mean_single_albedo(fibres_.phase, fibres_.shape, fibres_.tilt, fibres_.density);
    mean_blocked_ =
        add_constant("mean_blocked", max((1.0 - q_) * (1.0 - mean_arriving_) - leaving, 0.0));
  }

  [[nodiscard]] ToBase to_base() const {
    return [this](const Expr& n_dot_w, const Expr& t_dot_w) {
      if (p_s_function_) {
        return invoke(p_s_function_, n_dot_w, t_dot_w);
      }
      return p_s_ ? (*p_s_)({n_dot_w, t_dot_w})[0]
                  : p_s(n_dot_w, t_dot_w, Expr(cos(fibres_.tilt)), Expr(fibres_.shape));
    };
  }

  [[nodiscard]] Vec3<Expr> direction(Float3 n, Float3 comb) const {
    return fibres_.tilt == 0.0 ? n : fibre_direction(n, comb, Expr(fibres_.tilt));
  }

  [[nodiscard]] Expr phase_of(Float3 u, Float3 v, Float3 t) const {
    return fibres_.phase == Phase::sggx
               ? sggx_fibre_phase(u, v, t, Expr(fibres_.shape))
               : schlick_fibre_phase(u, v, t, Expr(fibres_.shape), Expr(r_));
  }

  [[nodiscard]] expr::About about(std::string_view what, std::string_view use, bool is_ours) const {
    return {std::format("{} on {}: density {:g}, spread {:g}, tilt {:.3g} degrees. {}", what,
                        material_.name, material_.density, material_.spread,
                        fibres_.tilt * 180.0 / kPi, use),
            is_ours ? expr::Provenance::ours : expr::Provenance::reconstructed,
            is_ours ? "the layer of Patry 2020, with our corrections" : "Patry 2020"};
  }

  /// Adds light that has scattered many times, which leaves as the layer's own glow would.
  [[nodiscard]] Shading<Expr> with_rescattered(const Shading<Expr>& shading, Float3 share,
                                               const Expr& n_dot_v) const {
    LET(glow, (1.0 - transmittance(n_dot_v, Expr(fibres_.density))) * (1.0 / (1.0 - q_)));
    return {shading.scattered + share * glow, shading.base_attenuation};
  }

  [[nodiscard]] expr::FunctionPtr direct_light_function() const {
    return define(
        material_.name + "_direct_light",
        about("One light",
              "The fibres lean towards `comb`. The colour is light * (scattered + "
              "base_attenuation * base BRDF * base cosine).",
              preserves_),
        "n, comb, u, v, albedo, base_albedo",
        [&](Float3 n, Float3 comb, Float3 u, Float3 v, Float3 albedo, Float3 base_albedo) {
          const Expr density = fibres_.density;
          LET(t, direction(n, comb));
          LET(n_dot_u, saturate(dot(n, u)));
          LET(n_dot_v, dot(n, v));
          LET(t_dot_u, dot(t, u));
          LET(phase, phase_of(u, v, t));
          LET(downwards, to_base()(n_dot_u, t_dot_u));
          if (!preserves_) {
            return direct_terms(n_dot_u, n_dot_v, albedo, density, phase, downwards);
          }
          LET(arriving, downwards * (2.0 * escape_));
          LET(once, direct_terms(n_dot_u, n_dot_v, albedo, density, phase, arriving));
          LET(caught, 1.0 - transmittance(n_dot_u, density));
          LET(blocked,
              saturate(caught * (1.0 - arriving) - invoke(single_albedo_, n_dot_u, t_dot_u)));
          LET(on_base, albedo * (caught * arriving) + (1.0 - caught));
          LET(again, rescattered(albedo, base_albedo, blocked, on_base, Expr(q_), Expr(escape_)));
          return with_rescattered(once, again * (n_dot_u * (1.0 / kPi)), n_dot_v);
        });
  }

  [[nodiscard]] expr::FunctionPtr ambient_light_function() const {
    return define(
        material_.name + "_ambient_light",
        about("Ambient light", kAmbientUse, preserves_ || ambient_),
        "n, comb, v, radiance, albedo, base_albedo",
        [&](Float3 n, Float3 comb, Float3 v, Float3 radiance, Float3 albedo, Float3 base_albedo) {
          const Expr density = fibres_.density;
          LET(t, direction(n, comb));
          LET(n_dot_v, saturate(dot(n, v)));
          LET(p_e, transmittance(n_dot_v, density));
          LET(returned, ambient_ ? invoke(ambient_, n_dot_v, dot(t, v))
                                 : invoke(g_given_p_e(shared_.g), n_dot_v, density, p_e) *
                                       (1.0 - to_base()(n_dot_v, dot(t, v))));
          if (!preserves_) {
            return ambient_terms(radiance, albedo, returned, p_e, Expr(q_), Expr(mean_to_base_));
          }
          LET(once, ambient_terms(radiance, albedo, returned, p_e, Expr(q_), Expr(mean_arriving_)));
          LET(on_base, albedo * ((1.0 - q_) * mean_arriving_) + q_);
          LET(again, rescattered(albedo, base_albedo, Expr(mean_blocked_), on_base, Expr(q_),
                                 Expr(escape_)));
          return with_rescattered(once, again * radiance, n_dot_v);
        });
  }

  [[nodiscard]] expr::FunctionPtr deferred_function() const {
    return define(
        material_.name + "_diffuse",
        about("Deferred diffuse times cosine",
              "It replaces albedo / pi * saturate(n.u). `t` is the vertex normal.", false),
        "n, t, u, v, albedo, fuzziness",
        [&](Float3 n, Float3 t, Float3 u, Float3 v, Float3 albedo, const Expr& fuzziness) {
          LET(phase, phase_of(u, v, t));
          return deferred_terms(dot(n, u), dot(n, v), albedo, fuzziness, Expr(fibres_.density),
                                Expr(material_.brightness), Expr(material_.wrap), phase);
        });
  }

  const Material& material_;
  const SharedFits& shared_;
  Products& out_;
  Fibres fibres_;
  bool preserves_ = false;
  double q_ = 0.0;
  double r_ = 1.0;
  double mean_to_base_ = 0.0;
  double mean_arriving_ = 0.0;
  double mean_blocked_ = 0.0;
  double escape_ = 0.0;
  /// Empty for the exact form.
  std::optional<fit::Fit> p_s_;
  expr::FunctionPtr p_s_function_;
  expr::FunctionPtr single_albedo_;
  expr::FunctionPtr ambient_;
};

}  // namespace

Products material_products(const Material& material, const SharedFits& shared) {
  validate(material, shared.q.inputs[0].range);
  Products out{{.name = "fuzz",
                .summary = "",
                .formulas = {},
                .start_with = {material.name + "_direct_light", material.name + "_ambient_light"}}};
  MaterialBaker(material, shared, out).bake();
  return out;
}

}  // namespace shadefit::fuzz
