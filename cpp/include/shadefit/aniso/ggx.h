// Anisotropic GGX. Directions are unit vectors in the lobe's frame: (tangent, bitangent, normal).
#pragma once

#include "shadefit/aniso/lobe.h"

namespace shadefit::aniso {

template <class T>
Vec3<T> to_lobe_frame(Vec3<T> w, Vec3<T> tangent, Vec3<T> bitangent, Vec3<T> normal) {
  SHADER_FUNCTION(to_lobe_frame, w, tangent, bitangent, normal);
  ABOUT("A direction as the GGX functions take it.", published, "a change of basis");
  return {dot(w, tangent), dot(w, bitangent), dot(w, normal)};
}

template <class T>
T ggx_distribution(Vec3<T> h, T alpha_t_sq, T alpha_b_sq, T alpha_product) {
  SHADER_FUNCTION(ggx_distribution, h, alpha_t_sq, alpha_b_sq, alpha_product);
  ABOUT("D(h), the density of microfacet normals. h is in the lobe's frame.", published,
        "Burley 2012");
  LET(stretched, h.x * h.x / alpha_t_sq + h.y * h.y / alpha_b_sq + h.z * h.z);
  return select(h.z > T(0.0), (1.0 / kPi) / (alpha_product * stretched * stretched), T(0.0));
}

template <class T>
T projected_area(Vec3<T> w, T alpha_t_sq, T alpha_b_sq) {
  SHADER_FUNCTION(projected_area, w, alpha_t_sq, alpha_b_sq);
  ABOUT(
      "sigma(w), the area of the SGGX ellipsoid seen from w. Smith's Lambda is (sigma / w.z - 1) / "
      "2.",
      published, "Heitz et al. 2015");
  return sqrt(alpha_t_sq * w.x * w.x + alpha_b_sq * w.y * w.y + w.z * w.z);
}

template <class T>
T smith_masking(Vec3<T> w, T alpha_t_sq, T alpha_b_sq) {
  SHADER_FUNCTION(smith_masking, w, alpha_t_sq, alpha_b_sq);
  ABOUT("G1(w), the share of the facets that face w which w can see.", published, "Heitz 2014");
  LET(cosine, max(w.z, 0.0));
  return 2.0 * cosine / (cosine + projected_area(w, alpha_t_sq, alpha_b_sq));
}

template <class T>
T smith_visibility(Vec3<T> u, Vec3<T> v, T alpha_t_sq, T alpha_b_sq) {
  SHADER_FUNCTION(smith_visibility, u, v, alpha_t_sq, alpha_b_sq);
  ABOUT("G2 / (4 n.u n.v), with masking and shadowing correlated by height.", published,
        "Heitz 2014");
  LET(seen, max(u.z, 0.0) * projected_area(v, alpha_t_sq, alpha_b_sq) +
                max(v.z, 0.0) * projected_area(u, alpha_t_sq, alpha_b_sq));
  return 0.5 / max(seen, 1e-7);
}

template <class T>
T highlight(Vec3<T> u, Vec3<T> v, Vec3<T> tangent, Vec3<T> bitangent, Vec3<T> normal, T alpha_t_sq,
            T alpha_b_sq, T alpha_product) {
  SHADER_FUNCTION(highlight, u, v, tangent, bitangent, normal, alpha_t_sq, alpha_b_sq,
                  alpha_product);
  ABOUT(
      "D V n.u: the specular BRDF times the light's cosine, without Fresnel. u points to the light "
      "and v to the viewer, in the space of the three axes. The rest comes from decode.",
      published, "Heitz 2014");
  LET(light, to_lobe_frame(u, tangent, bitangent, normal));
  LET(view, to_lobe_frame(v, tangent, bitangent, normal));
  LET(sum, light + view);
  LET(h, normalize(Vec3<T>{sum.x, sum.y, max(sum.z, 1e-6)}));
  LET(value, ggx_distribution(h, alpha_t_sq, alpha_b_sq, alpha_product) *
                 smith_visibility(light, view, alpha_t_sq, alpha_b_sq) * light.z);
  return select(min(light.z, view.z) > T(0.0), value, T(0.0));
}

/// D(m) max(0, m.n), which integrates to 1, for the unit vector m in the frame of the matrix.
template <class T>
T lobe_density(const Vec3<T>& matrix, const Vec3<T>& m) {
  const T det = max(determinant(matrix), 1e-14);
  const T slopes = (matrix.z * m.x * m.x - 2.0 * matrix.y * m.x * m.y + matrix.x * m.y * m.y) / det;
  return max(m.z, 0.0) / (kPi * sqrt(det) * square(max(slopes + m.z * m.z, 1e-3)));
}

}  // namespace shadefit::aniso
