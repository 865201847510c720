// A liquid film on a diffuse solid. `trapped` is the share of diffuse light that the film's top
// sends back down, and `tau` the film's optical depth.
#pragma once

#include "shadefit/optics/microfacet.h"

namespace shadefit::wet {

template <class T>
T submerged_albedo(T dry, T contact) {
  SHADER_FUNCTION(submerged_albedo, dry, contact);
  ABOUT("The solid's own albedo under the liquid, which lets `contact` times more light into it.",
        published, "Lekner and Dorf 1988");
  return dry * (1.0 - (contact - 1.0) * (1.0 - dry));
}

template <class T>
T film_body_albedo(T dry, T trapped, T contact) {
  SHADER_FUNCTION(film_body_albedo, dry, trapped, contact);
  ABOUT("B: the base colour under a film, for a renderer that applies the film's Fresnel itself.",
        published, "Lekner and Dorf 1988");
  LET(under, submerged_albedo(dry, contact));
  return (1.0 - trapped) * under / (1.0 - trapped * under);
}

template <class T>
T film_dry_albedo(T wet, T trapped, T contact) {
  SHADER_FUNCTION(film_dry_albedo, wet, trapped, contact);
  ABOUT("The dry albedo whose B is `wet`.", ours, "the inverse of Lekner and Dorf 1988");
  LET(under, wet / (1.0 - trapped + trapped * wet));
  LET(linear, 2.0 - contact);
  return 2.0 * under / (linear + safe_sqrt(linear * linear + 4.0 * (contact - 1.0) * under));
}

template <class T>
T porous_two_flux(T dry, T k) {
  SHADER_FUNCTION(porous_two_flux, dry, k);
  ABOUT("Albedo with liquid in the pores, for any k, to about 0.005. 1 / k gives its inverse.",
        ours, "Twomey, Bohren and Mergenthaler 1986, in two-flux theory");
  LET(absorbed, 1.0 - dry);
  LET(q, sqrt(absorbed * absorbed + 4.0 * k * dry));
  return (q - absorbed) / (q + absorbed);
}

template <class T>
T subsurface_albedo(T dry, T g_dry, T g_wet) {
  SHADER_FUNCTION(subsurface_albedo, dry, g_dry, g_wet);
  ABOUT(
      "The albedo of grains whose mean cosine of scattering the liquid raises from g_dry to g_wet.",
      ours, "a closed form for the model of Jensen, Legakis and Dorsey 1999");
  return porous_two_flux(dry, (1.0 - g_wet) / (1.0 - g_dry));
}

template <class T>
T refracted_cosine(const T& cosine, const T& n) {
  return sqrt(max(1.0 - (1.0 - cosine * cosine) / (n * n), 1e-12));
}

template <class T>
T film_transmission(T cosine, T n_liquid, T tau) {
  SHADER_FUNCTION(film_transmission, cosine, n_liquid, tau);
  ABOUT("The share of a beam that reaches the solid.", published, "Fresnel, Snell and Beer");
  return (1.0 - optics::fresnel_dielectric(cosine, n_liquid)) *
         exp(-tau / refracted_cosine(cosine, n_liquid));
}

template <class T>
T film_diffuse(T n_dot_l, T n_dot_v, T submerged, T n_liquid, T tau, T trapped) {
  SHADER_FUNCTION(film_diffuse, n_dot_l, n_dot_v, submerged, n_liquid, tau, trapped);
  ABOUT("The BRDF of a smooth film on Lambert, less the mirror term. `trapped` depends on tau.",
        ours, "the sum over all bounces, which is exact");
  return film_transmission(n_dot_l, n_liquid, tau) * film_transmission(n_dot_v, n_liquid, tau) *
         submerged / (kPi * n_liquid * n_liquid * (1.0 - trapped * submerged));
}

template <class T>
T layered_brdf(T n_dot_l, T n_dot_v, T l_dot_v, T base_brdf, T n_liquid, T tau, T alpha) {
  SHADER_FUNCTION(layered_brdf, n_dot_l, n_dot_v, l_dot_v, base_brdf, n_liquid, tau, alpha);
  ABOUT("A GGX coat on a base, with no 1 / n^2 and no further bounces. It gains energy.", published,
        "Weidlich and Wilkie 2007");
  LET(l_dot_h, sqrt(max(0.5 + 0.5 * l_dot_v, 1e-8)));
  LET(visibility, optics::ggx_visibility(n_dot_l, n_dot_v, alpha));
  LET(top, optics::fresnel_dielectric(l_dot_h, n_liquid) * visibility *
               optics::ggx_d(saturate(0.5 * (n_dot_l + n_dot_v) / l_dot_h), alpha));
  LET(unmasked, 4.0 * n_dot_l * n_dot_v * visibility);
  LET(escaping, (1.0 - unmasked * optics::fresnel_dielectric(n_dot_v, n_liquid)) *
                    exp(-tau / refracted_cosine(n_dot_v, n_liquid)));
  return top + film_transmission(n_dot_l, n_liquid, tau) * base_brdf * escaping;
}

}  // namespace shadefit::wet
