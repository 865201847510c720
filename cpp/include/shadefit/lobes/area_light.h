// Rectangles and discs of light over a linearly transformed cosine.
#pragma once

#include <vector>

#include "shadefit/expr/trace.h"

namespace shadefit::lobes {

/// The rows of the matrix that takes a lobe to the clamped cosine, and the lobe's albedo with F
/// = 1. `fresnel` is the albedo under Schlick's (1 - v.h)^5.
template <class T>
struct LtcLobe {
  Vec3<T> x, y, z;
  T magnitude, fresnel;
  SHADER_STRUCT(LtcLobe, x, y, z, magnitude, fresnel);
};

template <class T>
struct Edge {
  Vec3<T> start, end;
  SHADER_STRUCT(Edge, start, end);
};

template <class T>
Vec3<T> to_cosine_space(LtcLobe<T> lobe, Vec3<T> w) {
  SHADER_FUNCTION(to_cosine_space, lobe, w);
  ABOUT("A vector in the space where the lobe is a clamped cosine.", published,
        "Heitz, Dupuy, Hill and Neubelt 2016");
  return {dot(lobe.x, w), dot(lobe.y, w), dot(lobe.z, w)};
}

template <class T>
Vec3<T> towards_viewer(Vec3<T> n, Vec3<T> v) {
  SHADER_FUNCTION(towards_viewer, n, v);
  ABOUT("The unit tangent that points towards the viewer, or any tangent if v is n.", ours, "");
  LET(side, cross(n, v));
  LET(any_side, select(abs(n.x) < T(0.5), Vec3<T>{0.0, n.z, -n.y}, Vec3<T>{n.y, -n.x, 0.0}));
  return normalize(cross(select(dot(side, side) > T(1e-10), side, any_side), n));
}

template <class T>
LtcLobe<T> turned(LtcLobe<T> lobe, Vec3<T> ahead, Vec3<T> across, Vec3<T> n) {
  SHADER_FUNCTION(turned, lobe, ahead, across, n);
  ABOUT("A lobe in the space that these three axes of its frame are given in.", ours, "");
  const auto row = [&](const Vec3<T>& r) { return r.x * ahead + r.y * across + r.z * n; };
  return {row(lobe.x), row(lobe.y), row(lobe.z), lobe.magnitude, lobe.fresnel};
}

template <class T>
Vec3<T> reflectance(LtcLobe<T> lobe, Vec3<T> f0) {
  SHADER_FUNCTION(reflectance, lobe, f0);
  ABOUT("The lobe's albedo with Schlick's Fresnel. It multiplies a light's share and radiance.",
        published, "Hill and Heitz 2016");
  return f0 * (lobe.magnitude - lobe.fresnel) + lobe.fresnel;
}

template <class T>
Edge<T> clip_edge(Vec3<T> a, Vec3<T> b, T height_a, T height_b) {
  SHADER_FUNCTION(clip_edge, a, b, height_a, height_b);
  ABOUT("The part of an edge above a plane. An edge below it shrinks to a point.", ours, "");
  LET(crossing, a + (b - a) * (abs(height_a) / max(abs(height_a) + abs(height_b), 1e-30)));
  return {select(height_a > T(0.0), a, crossing), select(height_b > T(0.0), b, crossing)};
}

template <class T>
T edge_integral(Edge<T> edge) {
  SHADER_FUNCTION(edge_integral, edge);
  ABOUT("An edge's term in a polygon's form factor, times 2 pi.", published, "Lambert 1760");
  LET(normal, cross(edge.start, edge.end));
  LET(size2, max(dot(normal, normal), 1e-36));
  LET(inverse_size, inverse_sqrt(size2));
  return atan2(size2 * inverse_size, dot(edge.start, edge.end)) * (normal.z * inverse_size);
}

template <class T>
Edge<T> extend_cut(Edge<T> cut, Edge<T> edge, T height_a, T height_b) {
  SHADER_FUNCTION(extend_cut, cut, edge, height_a, height_b);
  ABOUT("A plane's cut starts where a clipped edge falls through it, and ends where one rises.",
        ours, "");
  LET(falls, select(height_a > T(0.0), T(1.0), T(0.0)) - select(height_b > T(0.0), T(1.0), T(0.0)));
  return {cut.start + edge.end * saturate(falls), cut.end + edge.start * saturate(-falls)};
}

/// Clips a convex outline without branches: each edge is clipped alone, and one more edge joins the
/// point where the outline leaves to the point where it comes back.
template <class T>
std::vector<Edge<T>> clipped(const std::vector<Edge<T>>& outline,
                             const std::vector<std::pair<T, T>>& heights) {
  std::vector<Edge<T>> result;
  Edge<T> cut{splat<3>(T(0.0)), splat<3>(T(0.0))};
  for (std::size_t i = 0; i < outline.size(); ++i) {
    const auto& [first, second] = heights[i];
    LET(edge, clip_edge(outline[i].start, outline[i].end, first, second));
    cut = extend_cut(cut, edge, first, second);
    result.push_back(edge);
  }
  LET(closing, cut);
  result.push_back(closing);
  return result;
}

template <class T>
T emits_here(Vec3<T> centre, Vec3<T> half_x, Vec3<T> half_y, T two_sided) {
  SHADER_FUNCTION(emits_here, centre, half_x, half_y, two_sided);
  ABOUT("1 if a flat light shines on the origin, else 0.", ours, "");
  return select(dot(centre, cross(half_x, half_y)) < T(0.0), T(1.0), two_sided);
}

template <class T>
T above_surface(T height, T reach) {
  SHADER_FUNCTION(above_surface, height, reach);
  ABOUT("Fades a light as its last eighth sinks below the surface, where a lobe may still reach.",
        ours, "");
  return saturate(4.0 * (height + reach) / (reach + 1e-15));
}

template <class T>
T rectangle_light(LtcLobe<T> lobe, Vec3<T> n, Vec3<T> centre, Vec3<T> half_x, Vec3<T> half_y,
                  T two_sided) {
  SHADER_FUNCTION(rectangle_light, lobe, n, centre, half_x, half_y, two_sided);
  ABOUT(
      "The share of the lobe that a rectangle covers. `centre` is measured from the shaded point. "
      "The light shines along cross(half_x, half_y), and backwards too if two_sided is 1.",
      published, "Heitz, Dupuy, Hill and Neubelt 2016, with our clipping at both horizons");
  LET(middle, to_cosine_space(lobe, centre));
  LET(right, to_cosine_space(lobe, half_x));
  LET(up, to_cosine_space(lobe, half_y));
  LET(corner_a, middle - right - up);
  LET(corner_b, middle + right - up);
  LET(corner_c, middle + right + up);
  LET(corner_d, middle - right + up);
  // The offset puts a light that lies in the surface below it, whatever the rounding.
  LET(height, dot(n, centre) - 1e-6 * length(centre));
  LET(rise_x, dot(n, half_x));
  LET(rise_y, dot(n, half_y));
  LET(heights, Vec4<T>{height - rise_x - rise_y, height + rise_x - rise_y, height + rise_x + rise_y,
                       height - rise_x + rise_y});
  const std::vector<Edge<T>> risen = clipped<T>(
      {{corner_a, corner_b}, {corner_b, corner_c}, {corner_c, corner_d}, {corner_d, corner_a}},
      {{heights.x, heights.y},
       {heights.y, heights.z},
       {heights.z, heights.w},
       {heights.w, heights.x}});
  std::vector<std::pair<T, T>> cosines;
  for (const Edge<T>& edge : risen) {
    cosines.emplace_back(edge.start.z, edge.end.z);
  }
  T sum(0.0);
  for (const Edge<T>& edge : clipped(risen, cosines)) {
    sum = sum + edge_integral(edge);
  }
  LET(total, sum);
  return saturate(abs(total) * (0.5 / kPi)) * emits_here(centre, half_x, half_y, two_sided);
}

template <class T>
T clipped_sphere(T cosine, T form_factor) {
  SHADER_FUNCTION(clipped_sphere, cosine, form_factor);
  ABOUT(
      "The form factor of a sphere that the horizon may cut, from its centre's cosine and its form "
      "factor when it is overhead.",
      published, "Snyder 1996");
  LET(sin_radius, sqrt(max(form_factor, 1e-20)));
  LET(cos_radius, sqrt(max(1.0 - form_factor, 1e-12)));
  LET(sine, sqrt(max(1.0 - cosine * cosine, 1e-12)));
  LET(cut, clamp(-cos_radius * cosine / (sin_radius * sine), -1.0, 1.0));
  LET(chord, sin_radius * sine * safe_sqrt(1.0 - cut * cut));
  return saturate(
      (form_factor * cosine * acos(cut) - cos_radius * chord + atan2(chord, cos_radius)) *
      (1.0 / kPi));
}

/// The cone over an ellipse has the dual form U U^T + V V^T - C C^T, whose eigenvalues are the
/// roots of x^3 - trace x^2 + minors x + volume. This is the size of the one negative root.
template <class T>
T cone_depth(T trace, T minors, T volume) {
  SHADER_FUNCTION(cone_depth, trace, minors, volume);
  ABOUT("The size of the negative root of x^3 - trace x^2 + minors x + volume.", ours,
        "Viete's formula for the outermost root, which keeps its digits, and then deflation");
  LET(mean, abs(trace) * (1.0 / 3.0));
  LET(spread, sqrt(max(mean * mean - minors * (1.0 / 3.0), 1e-12)));
  LET(skew, mean * (mean * mean - 0.5 * minors) - 0.5 * sign_of(trace) * volume);
  LET(outermost,
      mean + 2.0 * spread * cos(safe_acos(skew / (spread * spread * spread)) * (1.0 / 3.0)));
  LET(product, volume / outermost);
  LET(half_sum, 0.5 * (minors + product) / outermost);
  LET(larger, abs(half_sum) + sqrt(half_sum * half_sum + product + 1e-36));
  return select(trace < T(0.0), outermost, select(half_sum < T(0.0), larger, product / larger));
}

template <class T>
T disc_light(LtcLobe<T> lobe, Vec3<T> n, Vec3<T> centre, Vec3<T> half_x, Vec3<T> half_y,
             T two_sided) {
  SHADER_FUNCTION(disc_light, lobe, n, centre, half_x, half_y, two_sided);
  ABOUT(
      "The share of the lobe that a disc or an ellipse covers, with the arguments of "
      "rectangle_light. Where the horizon cuts it, a sphere stands in for it.",
      published, "Heitz and Hill 2017, in our form, which needs one eigenvalue");
  LET(middle, to_cosine_space(lobe, centre));
  LET(right, to_cosine_space(lobe, half_x));
  LET(up, to_cosine_space(lobe, half_y));
  LET(scale, inverse_sqrt(dot(middle, middle) + dot(right, right) + dot(up, up) + 1e-30));
  LET(c, middle * scale);
  LET(u, right * scale);
  LET(v, up * scale);
  LET(uv, cross(u, v));
  LET(cu, cross(c, u));
  LET(cv, cross(c, v));
  LET(trace, dot(u, u) + dot(v, v) - dot(c, c));
  LET(offset, dot(uv, c));
  LET(volume, offset * offset);
  LET(depth, cone_depth(trace, dot(uv, uv) - dot(cu, cu) - dot(cv, cv), volume));
  // The guard makes a disc dark when it is seen exactly edge on.
  LET(form_factor,
      sqrt(saturate(volume / (volume + depth * depth * abs(trace + 2.0 * depth) + 1e-18))));
  // The division keeps the square of the axis within a float.
  LET(axis, (depth * (depth * c + cross(u, cu) + cross(v, cv)) + offset * uv) / (depth + 1e-15));
  LET(cosine, clamp(axis.z * inverse_sqrt(dot(axis, axis) + 1e-36), -1.0, 1.0));
  LET(reach, sqrt(square(dot(n, half_x)) + square(dot(n, half_y)) + 1e-30));
  LET(risen, above_surface(dot(n, centre) - 1e-6 * length(centre), reach));
  return clipped_sphere(cosine, form_factor) * risen *
         emits_here(centre, half_x, half_y, two_sided);
}

}  // namespace shadefit::lobes
