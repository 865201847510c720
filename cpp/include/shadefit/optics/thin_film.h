// Interference in a clear film on a base. Indices are relative to the outside, lengths are
// nanometres, and a Vec2 is a complex number.
#pragma once

#include "shadefit/expr/trace.h"

namespace shadefit::optics {

template <class T>
Vec2<T> complex_product(const Vec2<T>& a, const Vec2<T>& b) {
  return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
}

/// Amplitudes at the film's two faces, for each polarisation.
template <class T>
struct FilmFaces {
  T top_s, top_p;
  Vec2<T> base_s, base_p;
  /// The path difference, divided by the thickness.
  T path;
  SHADER_STRUCT(FilmFaces, top_s, top_p, base_s, base_p, path);
};

template <class T>
FilmFaces<T> film_faces(T cos_theta, T n_film, T n_base, T kappa_base) {
  SHADER_FUNCTION(film_faces, cos_theta, n_film, n_base, kappa_base);
  ABOUT("Reflected amplitudes at the top and the base of a film.", published,
        "Fresnel's equations");
  LET(q_1, max(cos_theta, 1e-7));
  LET(film2, n_film * n_film);
  LET(q_2, sqrt(film2 - 1.0 + q_1 * q_1));
  LET(base2, Vec2<T>{n_base * n_base - kappa_base * kappa_base, 2.0 * n_base * kappa_base});
  LET(real, base2.x - 1.0 + q_1 * q_1);
  // The larger part of the root comes first, so that the smaller does not cancel.
  LET(larger, sqrt(max(0.5 * (length(Vec2<T>{real, base2.y}) + abs(real)), 1e-30)));
  LET(smaller, 0.5 * base2.y / larger);
  LET(q_3, select(real < T(0.0), Vec2<T>{smaller, larger}, Vec2<T>{larger, smaller}));
  const auto amplitude = [](const Vec2<T>& a, const Vec2<T>& b) {
    return Vec2<T>{dot(a, a) - dot(b, b), 2.0 * (a.y * b.x - a.x * b.y)} / dot(a + b, a + b);
  };
  return {(q_1 - q_2) / (q_1 + q_2), (film2 * q_1 - q_2) / (film2 * q_1 + q_2),
          amplitude({q_2, T(0.0)}, q_3), amplitude(base2 * q_2, q_3 * film2), 2.0 * q_2};
}

template <class T>
T thin_film(T cos_theta, T thickness_nm, T wavelength_nm, T n_film, T n_base, T kappa_base) {
  SHADER_FUNCTION(thin_film, cos_theta, thickness_nm, wavelength_nm, n_film, n_base, kappa_base);
  ABOUT("Exact reflectance of a film at one wavelength.", published, "the Airy sum");
  LET(faces, film_faces(cos_theta, n_film, n_base, kappa_base));
  LET(phase, 2.0 * kPi * (fract(faces.path * thickness_nm / wavelength_nm + 0.5) - 0.5));
  LET(turn, Vec2<T>{cos(phase), -sin(phase)});
  const auto airy = [&](const T& top, const Vec2<T>& base) {
    LET(beat, 2.0 * top * dot(base, turn));
    return (top * top + dot(base, base) + beat) /
           max(1.0 + top * top * dot(base, base) + beat, 1e-30);
  };
  return saturate(0.5 * (airy(faces.top_s, faces.base_s) + airy(faces.top_p, faces.base_p)));
}

/// A complex number for each of X, Y and Z.
template <class T>
struct Phasors {
  Vec3<T> real, imaginary;
  SHADER_STRUCT(Phasors, real, imaginary);

  [[nodiscard]] Phasors times(const Vec2<T>& z) const {
    return {real * z.x - imaginary * z.y, real * z.y + imaginary * z.x};
  }
  /// The real part of this times the other's conjugate.
  [[nodiscard]] Vec3<T> along(const Phasors& other) const {
    return real * other.real + imaginary * other.imaginary;
  }
};

template <class T>
Phasors<T> film_sensitivity(T path_nm) {
  SHADER_FUNCTION(film_sensitivity, path_nm);
  ABOUT("The Fourier transform of the CIE observer, as Gaussians.", published,
        "Belcour and Barla 2017");
  LET(phi, 0.002 * kPi * path_nm);
  LET(angle, Vec4<T>{1.6810, 1.7953, 2.2084, 2.2399} * phi);
  LET(size, Vec4<T>{0.84659, 1.00022, 1.00112, 0.15387} *
                exp(Vec4<T>{-0.0043278, -0.0093046, -0.0066121, -0.0045282} * (phi * phi)));
  LET(real, size * cos(angle));
  LET(imaginary, size * sin(angle));
  return {{real.x + real.w, real.y, real.z}, {imaginary.x + imaginary.w, imaginary.y, imaginary.z}};
}

/// XYZ reflectance, given the real part of the sum over bounces of z^m S(m D).
template <class T, class Series>
Vec3<T> film_colour(const FilmFaces<T>& faces, const Series& series) {
  const auto polarised = [&](const T& top, const Vec2<T>& base) {
    LET(through, 1.0 - top * top);
    LET(z, base * -top);
    LET(returned,
        through * through * dot(base, base) / max(1.0 - top * top * dot(base, base), 1e-7));
    return series(z) * (returned - through) + 0.5 * (top * top + returned);
  };
  LET(s_light, polarised(faces.top_s, faces.base_s));
  LET(p_light, polarised(faces.top_p, faces.base_p));
  return s_light + p_light;
}

template <class T>
Vec3<T> thin_film_belcour(T cos_theta, T thickness_nm, T n_film, T n_base, T kappa_base) {
  SHADER_FUNCTION(thin_film_belcour, cos_theta, thickness_nm, n_film, n_base, kappa_base);
  ABOUT("XYZ reflectance under equal-energy light, from two bounces.", published,
        "Belcour and Barla 2017");
  LET(faces, film_faces(cos_theta, n_film, n_base, kappa_base));
  LET(once, film_sensitivity(faces.path * thickness_nm));
  LET(twice, film_sensitivity(2.0 * faces.path * thickness_nm));
  return film_colour(faces, [&](const Vec2<T>& z) {
    return once.times(z).real + twice.times(complex_product(z, z)).real;
  });
}

template <class T>
Vec3<T> thin_film_xyz(T cos_theta, T thickness_nm, T n_film, T n_base, T kappa_base) {
  SHADER_FUNCTION(thin_film_xyz, cos_theta, thickness_nm, n_film, n_base, kappa_base);
  ABOUT("XYZ reflectance under equal-energy light, which holds up at grazing angles.", ours,
        "Belcour and Barla's two bounces, continued as a geometric series");
  LET(faces, film_faces(cos_theta, n_film, n_base, kappa_base));
  LET(once, film_sensitivity(faces.path * thickness_nm));
  LET(twice, film_sensitivity(2.0 * faces.path * thickness_nm));
  LET(inverse_power, 1.0 / max(once.along(once), 1e-12));
  LET(ratio,
      Phasors<T>{twice.along(once) * inverse_power,
                 (twice.imaginary * once.real - twice.real * once.imaginary) * inverse_power});
  return film_colour(faces, [&](const Vec2<T>& z) {
    const Phasors<T> step = ratio.times(z);
    LET(rest, Phasors<T>{1.0 - step.real, -step.imaginary});
    return once.times(z).along(rest) / max(rest.along(rest), 1e-6);
  });
}

template <class T>
Vec3<T> thin_film_xyz_fast(T cos_theta, T thickness_nm, T n_film, T n_base, T kappa_base) {
  SHADER_FUNCTION(thin_film_xyz_fast, cos_theta, thickness_nm, n_film, n_base, kappa_base);
  ABOUT("XYZ reflectance under equal-energy light, with half the sines and cosines.", ours,
        "Belcour and Barla's first bounce, continued as a geometric series");
  LET(faces, film_faces(cos_theta, n_film, n_base, kappa_base));
  LET(once, film_sensitivity(faces.path * thickness_nm));
  LET(coherence, once.along(once));
  return film_colour(faces, [&](const Vec2<T>& z) {
    LET(first, once.times(z));
    LET(rest, Phasors<T>{1.0 - first.real * coherence, -first.imaginary * coherence});
    return first.along(rest) / max(rest.along(rest), 1e-6);
  });
}

template <class T>
Vec3<T> rgb_from_reflectance_xyz(Vec3<T> xyz) {
  SHADER_FUNCTION(rgb_from_reflectance_xyz, xyz);
  ABOUT("Linear sRGB from an XYZ reflectance, so that white stays white.", published,
        "the sRGB matrix, scaled by D65");
  LET(lit, xyz * Vec3<T>{0.95047, 1.0, 1.08883});
  return {dot(lit, Vec3<T>{3.2404542, -1.5371385, -0.4985314}),
          dot(lit, Vec3<T>{-0.9692660, 1.8760108, 0.0415560}),
          dot(lit, Vec3<T>{0.0556434, -0.2040259, 1.0572252})};
}

}  // namespace shadefit::optics
