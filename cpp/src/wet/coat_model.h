// The coat's forms. Light refracts into the coat and meets the base's lobe, which the coat's
// roughness widens. What fails to leave is trapped, and comes out later as a diffuse term.
#pragma once

#include <functional>

#include "shadefit/optics/microfacet.h"

namespace shadefit::wet {

using Constants = std::span<const Expr>;

/// From 0 to nearly 1 as the roughness grows, and steep at first.
inline Expr coarseness(const Expr& roughness) {
  const Expr alpha = square(roughness);
  return alpha / (alpha + 0.25);
}

constexpr std::size_t terms_in_two(std::size_t degree) { return (degree + 1) * (degree + 2) / 2; }
constexpr std::size_t terms_in_three(std::size_t degree) {
  return terms_in_two(degree) * (degree + 3) / 3;
}

/// A polynomial of this total degree.
inline Expr polynomial_in(const Expr& x, const Expr& y, Constants c, std::size_t degree) {
  Exprs rows;
  for (std::size_t count = degree + 1; count > 0; c = c.subspan(count--)) {
    rows.push_back(expr::let("row", polynomial(y, c.first(count))));
  }
  return polynomial(x, rows);
}

/// Intervals cannot show that a coat of air has no pole under grazing light.
inline Expr coat_fresnel(const Expr& cosine, double ior) {
  return ior == 1.0 ? Expr(0.0) : optics::fresnel_dielectric(cosine, Expr(ior));
}

/// Fresnel at the angle of the facets that the light meets, dimmed by their masking.
inline Expr reflectance_form(const Expr& cosine, const Expr& roughness, double ior, Constants c) {
  LET(alpha, square(roughness));
  LET(grazing, saturate(alpha / max(alpha + cosine, 1e-6)));
  LET(turn, saturate(alpha / (alpha + c[0]) * grazing * (c[1] + c[2] * grazing)));
  LET(dimming, alpha * (c[3] + c[4] * cosine + c[5] * alpha) + grazing * (c[6] + c[7] * grazing));
  return saturate(coat_fresnel(saturate(lerp(cosine, Expr(1.0), turn)), ior) * exp2(dimming));
}

/// The share of the light that the base's first lobe fails to bring out, for a white base. `base`
/// runs from 0 to 1 as that lobe widens.
inline Expr trapped_form(const Expr& cosine, const Expr& base, const Expr& coat_roughness,
                         Constants c, std::size_t degree) {
  LET(coat, coarseness(coat_roughness));
  Exprs rows;
  for (std::size_t rest = degree + 1; rest-- > 0; c = c.subspan(terms_in_two(rest))) {
    rows.push_back(expr::let("term", polynomial_in(base, coat, c, rest)));
  }
  LET(slant, 1.0 - cosine);
  return saturate(polynomial(slant, rows));
}

/// The colour of light that has been trapped, from the base's and the chance of each return.
template <class Colour>
Colour after_bounces(const Colour& f0, const Expr& roughness, const Expr& coat_roughness,
                     Constants c) {
  LET(returns,
      clamp(c[0] + roughness * (c[1] + c[2] * roughness) + c[3] * coat_roughness, 0.0, 0.95));
  return f0 * f0 * (1.0 - returns) / (1.0 - f0 * returns);
}

/// A narrower lobe would not be resolved in float32.
inline constexpr double kMinCoatAlpha = 0.002;

inline Expr ggx_lobe(const Expr& n_dot_l, const Expr& n_dot_v, const Expr& l_dot_v,
                     const Expr& alpha) {
  LET(n_dot_h, saturate((n_dot_l + n_dot_v) * inverse_sqrt(max(2.0 + 2.0 * l_dot_v, 1e-8))));
  return optics::ggx_d(n_dot_h, alpha) * optics::ggx_visibility(n_dot_l, n_dot_v, alpha);
}

inline Expr highlight_form(const Expr& n_dot_l, const Expr& n_dot_v, const Expr& l_dot_v,
                           const Expr& coat_roughness, double ior) {
  LET(alpha, max(square(coat_roughness), kMinCoatAlpha));
  LET(reflectance, coat_fresnel(safe_sqrt(0.5 + 0.5 * l_dot_v), ior));
  return reflectance * ggx_lobe(n_dot_l, n_dot_v, l_dot_v, alpha);
}

struct Gloss {
  double ior;
  /// Of (cosine, coat_roughness).
  std::function<Expr(const Expr&, const Expr&)> reflectance;
  /// Four for the first lobe, then four for after_bounces.
  Exprs c;

  /// The factor by which refraction shrinks a direction's squared sine.
  [[nodiscard]] Expr shrink(const Expr& coat_roughness) const {
    return (1.0 - c[0] * saturate(coarseness(coat_roughness))) * (1.0 / square(ior));
  }

  /// Inside the coat. `slant` is 2 - n_dot_l - n_dot_v.
  [[nodiscard]] Expr alpha(const Expr& roughness, const Expr& coat_roughness,
                           const Expr& slant) const {
    LET(coat_alpha, square(coat_roughness));
    LET(blur, square(coat_alpha) * max(c[1] + c[2] * coat_alpha + c[3] * slant, 0.0));
    return clamp(sqrt(square(square(roughness)) + blur), kMinCoatAlpha, 1.0);
  }

  [[nodiscard]] static Expr inner_cosine(const Expr& cosine, const Expr& shrink) {
    return sqrt(max(1.0 - shrink * (1.0 - square(cosine)), 1e-6));
  }

  /// The BRDF of the first lobe, over the share of the light that enters and the share that leaves.
  template <class Colour>
  [[nodiscard]] Colour first_lobe(const Expr& n_dot_l, const Expr& n_dot_v, const Expr& l_dot_v,
                                  const Colour& f0, const Expr& roughness,
                                  const Expr& coat_roughness) const {
    LET(sine2_scale, shrink(coat_roughness));
    LET(inner_l, inner_cosine(n_dot_l, sine2_scale));
    LET(inner_v, inner_cosine(n_dot_v, sine2_scale));
    LET(inner_l_dot_v, sine2_scale * (l_dot_v - n_dot_l * n_dot_v) + inner_l * inner_v);
    LET(inner_alpha, alpha(roughness, coat_roughness, 2.0 - n_dot_l - n_dot_v));
    LET(lobe, sine2_scale * ggx_lobe(inner_l, inner_v, inner_l_dot_v, inner_alpha));
    // Light that the coat mirrors back onto the base keeps the shape of the lobe.
    LET(mirrored,
        min(0.5 * (reflectance(n_dot_l, coat_roughness) + reflectance(n_dot_v, coat_roughness)),
            0.99));
    return f0 * lobe / (1.0 - f0 * mirrored);
  }

  /// `spread` is the product of the trapped shares of l and v, over their mean.
  template <class Colour>
  [[nodiscard]] Colour brdf(const Expr& n_dot_l, const Expr& n_dot_v, const Expr& l_dot_v,
                            const Colour& f0, const Expr& roughness, const Expr& coat_roughness,
                            const Expr& spread) const {
    LET(crosses, (1.0 - reflectance(n_dot_l, coat_roughness)) *
                     (1.0 - reflectance(n_dot_v, coat_roughness)));
    LET(at_once, first_lobe(n_dot_l, n_dot_v, l_dot_v, f0, roughness, coat_roughness));
    LET(later, after_bounces(f0, roughness, coat_roughness, std::span(c).subspan(4)));
    return crosses * (at_once + later * (spread * (1.0 / kPi)));
  }
};

}  // namespace shadefit::wet
