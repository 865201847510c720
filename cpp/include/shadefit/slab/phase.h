// How particles and fibres scatter, for the path tracer and for the shaders that it judges. u and v
// both point away from the scatterer, t is the fibre, and alpha its projected area along t.
#pragma once

#include "shadefit/math/frame.h"

namespace shadefit::slab {

template <class T>
T henyey_greenstein(const Vec3<T>& u, const Vec3<T>& v, const T& g) {
  // 1 + g^2 + 2 g u.v, in a form that does not cancel at the peak.
  LET(offset, u + g * v);
  LET(distance2, dot(offset, offset));
  return 0.25 / kPi * (1.0 - g * g) * inverse_sqrt(distance2) / distance2;
}

/// The cosine of the angle by which light turns, from a uniform number.
template <class T>
T henyey_greenstein_cosine(const T& g, const T& xi) {
  LET(s, 2.0 * xi - 1.0);
  LET(shrink, 1.0 / (1.0 + g * s));
  LET(aberrated, (s + g) * shrink);
  return aberrated + 0.5 * g * (1.0 - aberrated * aberrated);
}

/// The fibres' projected area towards a direction w. Their extinction is the density times this.
template <class T>
T sggx_fibre_area(const T& t_dot_w, const T& alpha) {
  return sqrt(1.0 + (alpha * alpha - 1.0) * square(t_dot_w));
}

/// (h.t)^2 for the half vector of u and v. At u = -v, where there is none, it is 0.
template <class T>
T half_dot_fibre2(const Vec3<T>& u, const Vec3<T>& v, const Vec3<T>& t) {
  LET(sum, u + v);
  LET(h_dot_t2, saturate(square(dot(sum, t)) / max(dot(sum, sum), 1e-30)));
  return h_dot_t2;
}

template <class T>
T sggx_fibre_lobe(const T& h_dot_t2, const T& t_dot_u, const T& alpha) {
  LET(alpha2, alpha * alpha);
  LET(stretch, 1.0 + (1.0 / alpha2 - 1.0) * h_dot_t2);
  LET(area2, 1.0 + (alpha2 - 1.0) * square(t_dot_u));
  return 0.25 / kPi / (alpha * square(stretch) * sqrt(area2));
}

/// Draws v, given a uniform point on the unit sphere.
template <class T>
Vec3<T> sggx_fibre_bounce(const Vec3<T>& u, const Vec3<T>& t, const T& alpha,
                          const Vec3<T>& on_sphere) {
  LET(sphere_u, normalize(u + (alpha - 1.0) * dot(u, t) * t));
  LET(sphere_m, sphere_u + on_sphere);
  LET(flake, safe_normalize(sphere_m + (alpha - 1.0) * dot(sphere_m, t) * t));
  return mirror(u, flake);
}

}  // namespace shadefit::slab
