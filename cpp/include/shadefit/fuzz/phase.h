// Phase functions p(u, v), per steradian of v. Both directions point away from the scatterer, so
// v = u is backward scattering. A sampler draws v from two uniform numbers `xi`.
#pragma once

#include "shadefit/slab/phase.h"

namespace shadefit::fuzz {

using slab::half_dot_fibre2;
using slab::sggx_fibre_lobe;

inline constexpr double kMinAlpha = 0.15;
inline constexpr double kMinSchlickK = -0.99;

template <class T>
T alpha_from_spread(T spread) {
  SHADER_FUNCTION(alpha_from_spread, spread);
  ABOUT("The SGGX fibre's projected area along its axis, from the artist's spread.", published,
        "Patry 2020");
  return kMinAlpha + (1.0 - kMinAlpha) * sqrt(spread);
}

template <class T>
T k_from_spread(T spread) {
  SHADER_FUNCTION(k_from_spread, spread);
  ABOUT("The Schlick fibre's k, from the artist's spread.", published, "Patry 2020");
  return kMinSchlickK * (1.0 - spread);
}

template <class T>
T isotropic_phase(Vec3<T> u, Vec3<T> v) {
  SHADER_FUNCTION(isotropic_phase, u, v);
  ABOUT("Equal scattering in all directions.", published, "1 / (4 pi)");
  return T(0.25 / kPi);
}

template <class T>
T henyey_greenstein_phase(Vec3<T> u, Vec3<T> v, T g) {
  SHADER_FUNCTION(henyey_greenstein_phase, u, v, g);
  ABOUT("Phase function with mean cosine g; g > 0 scatters forwards.", published,
        "Henyey and Greenstein 1941");
  return slab::henyey_greenstein(u, v, g);
}

template <class T>
Vec3<T> sample_henyey_greenstein(Vec3<T> u, T g, Vec2<T> xi) {
  SHADER_FUNCTION(sample_henyey_greenstein, u, g, xi);
  ABOUT("Draws v from the Henyey-Greenstein phase function.", published,
        "its inverse distribution, rearranged to hold at g = 0");
  LET(forward, slab::henyey_greenstein_cosine(g, xi.x));
  return direction_about(u, -forward, 2.0 * kPi * xi.y);
}

template <class T>
T schlick_phase(Vec3<T> u, Vec3<T> v, T k) {
  SHADER_FUNCTION(schlick_phase, u, v, k);
  ABOUT("A cheaper lobe like Henyey-Greenstein's; k > 0 scatters forwards.", published,
        "Blasi, Le Saec and Schlick 1993");
  return 0.25 / kPi * (1.0 - k * k) / square(1.0 + k * clamp(dot(u, v), -1.0, 1.0));
}

template <class T>
Vec3<T> sample_schlick(Vec3<T> u, T k, Vec2<T> xi) {
  SHADER_FUNCTION(sample_schlick, u, k, xi);
  ABOUT("Draws v from Schlick's phase function.", published, "Blasi, Le Saec and Schlick 1993");
  LET(s, 2.0 * xi.x - 1.0);
  return direction_about(u, -(s + k) / (1.0 + k * s), 2.0 * kPi * xi.y);
}

template <class T>
T sggx_fibre_phase(Vec3<T> u, Vec3<T> v, Vec3<T> t, T alpha) {
  SHADER_FUNCTION(sggx_fibre_phase, u, v, t, alpha);
  ABOUT("Mirror flakes around fibres along t. It integrates to 1 over v, and is not symmetric.",
        published, "Heitz et al. 2015");
  return sggx_fibre_lobe(half_dot_fibre2(u, v, t), dot(u, t), alpha);
}

template <class T>
Vec3<T> sample_sggx_fibre(Vec3<T> u, Vec3<T> t, T alpha, Vec2<T> xi) {
  SHADER_FUNCTION(sample_sggx_fibre, u, t, alpha, xi);
  ABOUT("Draws v from the SGGX fibre.", ours,
        "visible normals of a sphere, stretched into the flakes' ellipsoid");
  return slab::sggx_fibre_bounce(u, t, alpha, sample_sphere(xi));
}

/// The Cholesky factor L of an SGGX matrix S = L L^T, which maps a sphere's normals to the flakes'.
template <class T>
struct SggxFactor {
  T xx, yx, zx, yy, zy, zz;

  SggxFactor(const Vec3<T>& s_diagonal, const Vec3<T>& s_xy_xz_yz) {
    LET(l_xx, sqrt(s_diagonal.x));
    LET(l_yx, s_xy_xz_yz.x / l_xx);
    LET(l_zx, s_xy_xz_yz.y / l_xx);
    LET(l_yy, sqrt(s_diagonal.y - l_yx * l_yx));
    LET(l_zy, (s_xy_xz_yz.z - l_yx * l_zx) / l_yy);
    LET(l_zz, sqrt(s_diagonal.z - l_zx * l_zx - l_zy * l_zy));
    REQUIRE(l_yy * l_zz - 1e-12, "the matrix must be positive definite");
    std::tie(xx, yx, zx, yy, zy, zz) = std::tie(l_xx, l_yx, l_zx, l_yy, l_zy, l_zz);
  }

  [[nodiscard]] Vec3<T> times(const Vec3<T>& a) const {
    return {xx * a.x, yx * a.x + yy * a.y, zx * a.x + zy * a.y + zz * a.z};
  }
  [[nodiscard]] Vec3<T> transpose_times(const Vec3<T>& a) const {
    return {xx * a.x + yx * a.y + zx * a.z, yy * a.y + zy * a.z, zz * a.z};
  }
  [[nodiscard]] Vec3<T> solve(const Vec3<T>& a) const {
    const T x = a.x / xx;
    const T y = (a.y - yx * x) / yy;
    return {x, y, (a.z - zx * x - zy * y) / zz};
  }
};

template <class T>
T sggx_phase(Vec3<T> u, Vec3<T> v, Vec3<T> s_diagonal, Vec3<T> s_xy_xz_yz) {
  SHADER_FUNCTION(sggx_phase, u, v, s_diagonal, s_xy_xz_yz);
  ABOUT("Mirror flakes with any symmetric SGGX matrix S. It is 0 at u = -v.", published,
        "Heitz et al. 2015");
  const SggxFactor<T> factor(s_diagonal, s_xy_xz_yz);
  LET(sum, u + v);
  LET(sphere_sum, factor.solve(sum));
  LET(stretch, dot(sum, sum) / max(dot(sphere_sum, sphere_sum), 1e-30));
  LET(area, length(factor.transpose_times(u)));
  return 0.25 / kPi / (factor.xx * factor.yy * factor.zz) * stretch * stretch / area;
}

template <class T>
Vec3<T> sample_sggx(Vec3<T> u, Vec3<T> s_diagonal, Vec3<T> s_xy_xz_yz, Vec2<T> xi) {
  SHADER_FUNCTION(sample_sggx, u, s_diagonal, s_xy_xz_yz, xi);
  ABOUT("Draws v from the SGGX phase function.", ours,
        "visible normals of a sphere, stretched into the flakes' ellipsoid");
  const SggxFactor<T> factor(s_diagonal, s_xy_xz_yz);
  LET(sphere_m, normalize(factor.transpose_times(u)) + sample_sphere(xi));
  LET(flake, safe_normalize(factor.times(sphere_m)));
  return mirror(u, flake);
}

/// The Schlick fibre's lobe before normalisation.
template <class T>
T schlick_fibre_lobe(const T& h_dot_t2, const T& k) {
  return 0.25 / kPi * (1.0 - k * k) / square(1.0 + k * safe_sqrt(1.0 - h_dot_t2));
}

template <class T>
T schlick_fibre_phase(Vec3<T> u, Vec3<T> v, Vec3<T> t, T k, T r) {
  SHADER_FUNCTION(schlick_fibre_phase, u, v, t, k, r);
  ABOUT("The fibre lobe that Ghost of Tsushima shipped. r is its normalisation r(k).",
        reconstructed, "Patry 2020");
  return r * schlick_fibre_lobe(half_dot_fibre2(u, v, t), k);
}

}  // namespace shadefit::fuzz
