// Every filter but parameter estimation is three steps: turn each texel into moments, average
// those over a footprint, and turn the average into a lobe.
#pragma once

#include <array>

#include "shadefit/aniso/lobe.h"
#include "shadefit/math/symmetric.h"

namespace shadefit::aniso {

enum class Method { fitted, sggx, estimation, lean, vmf, box };

/// A lobe with a square root taken of its matrix, and then another.
template <class T>
struct Texel {
  Lobe<T> lobe;
  Vec3<T> alpha;
  Vec3<T> roughness;
};

template <class T>
Texel<T> texel_of(const Vec3<T>& normal, const T& alpha_t, const T& alpha_b,
                  const Vec2<T>& direction) {
  return {{normal, matrix_on_axis(square(alpha_t), square(alpha_b), direction)},
          matrix_on_axis(alpha_t, alpha_b, direction),
          matrix_on_axis(sqrt(alpha_t), sqrt(alpha_b), direction)};
}

/// The covariance is kept about the mean: in float32, raw moments would drown alpha^2 = 1e-6.
template <class T>
struct Moments {
  T weight;
  /// Of the normals; of their slopes for LEAN.
  Vec3<T> mean;
  Symmetric<T> covariance;
  /// Three more means, whose meaning depends on the method.
  Vec3<T> first;
  Vec3<T> second;
  Vec3<T> third;
};

/// The lobe's SGGX matrix, less n n^T.
template <class T>
Symmetric<T> tangential_part(const Lobe<T>& lobe) {
  const auto [t, b] = frame_of(lobe.normal);
  const Vec3<T>& a = lobe.matrix;
  return Symmetric<T>::outer(t, a.x * t + a.y * b)
      .plus(Symmetric<T>::outer(b, a.y * t + a.z * b), T(1.0));
}

/// s s^T, where s is the matrix's anisotropy: a vector at twice the angle of its axis.
template <class T>
Vec3<T> stretch_squared(const Vec3<T>& matrix) {
  const T x = 0.5 * (matrix.x - matrix.z);
  return {x * x, x * matrix.y, matrix.y * matrix.y};
}

template <class T>
Moments<T> moments_of(Method method, const Texel<T>& texel, const T& weight) {
  const Vec3<T> zero = splat<3>(T(0.0));
  const Vec3<T>& n = texel.lobe.normal;
  if (method == Method::sggx) {
    const Symmetric<T> part = tangential_part(texel.lobe);
    return {weight, n, {zero, zero}, part.diagonal, part.mixed, zero};
  }
  if (method == Method::lean) {
    return {weight, n / n.z, {zero, zero}, texel.lobe.matrix, zero, zero};
  }
  return {weight, n, {zero, zero}, texel.roughness, texel.alpha, stretch_squared(texel.roughness)};
}

/// The moments of a union of `count` parts, which `part(i)` gives.
template <class T, class Part>
Moments<T> merged(int count, const Part& part) {
  const Vec3<T> zero = splat<3>(T(0.0));
  Moments<T> all{T(0.0), zero, {zero, zero}, zero, zero, zero};
  for (int i = 0; i < count; ++i) {
    const Moments<T> one = part(i);
    all.weight = all.weight + one.weight;
    all.mean = all.mean + one.mean * one.weight;
  }
  const T scale = T(1.0) / all.weight;
  all.mean = all.mean * scale;
  for (int i = 0; i < count; ++i) {
    const Moments<T> one = part(i);
    const T share = one.weight * scale;
    const Vec3<T> apart = one.mean - all.mean;
    all.covariance =
        all.covariance.plus(one.covariance.plus(Symmetric<T>::outer(apart, apart), T(1.0)), share);
    all.first = all.first + one.first * share;
    all.second = all.second + one.second * share;
    all.third = all.third + one.third * share;
  }
  return all;
}

/// The published filter's last step, for S = mean mean^T + rest.
template <class T>
Lobe<T> largest_axis_lobe(const Vec3<T>& mean, const Symmetric<T>& rest) {
  // Each squaring doubles the steps of power iteration: this is 32 of them, from z.
  Symmetric<T> power = rest.plus(Symmetric<T>::outer(mean, mean), T(1.0));
  for (int squaring = 0; squaring < 5; ++squaring) {
    const auto& [d, m] = power;
    const T scale = T(1.0) / square(d.x + d.y + d.z);
    const Vec3<T> x = power.times({d.x, m.x, m.y}) * scale;
    const Vec3<T> y = power.times({m.x, d.y, m.z}) * scale;
    const T zz = (m.y * m.y + m.z * m.z + d.z * d.z) * scale;
    power = {{x.x, y.y, zz}, {x.y, x.z, y.z}};
  }
  const Vec3<T> n = normalize(Vec3<T>{power.mixed.y, power.mixed.z, max(power.diagonal.z, 1e-15)});
  const Frame<T> frame = frame_of(n);
  const T x = dot(mean, frame.tangent);
  const T y = dot(mean, frame.bitangent);
  const T depth = square(dot(mean, n)) + dot(rest.times(n), n);
  return {n, (rest.within(frame) + Vec3<T>{x * x, x * y, y * y}) / max(depth, 1e-12)};
}

/// What our filter knows of a footprint. The matrices are in the frame of the mean normal.
template <class T>
struct Spread {
  /// The square of the mean roughness matrix, and what the mean alpha matrix has beyond that.
  Vec3<T> alpha;
  Vec3<T> alpha_excess;
  /// The covariance of the normals, as slopes.
  Vec3<T> slopes;
  /// Their kurtosis: 0 for a ring or a V groove, 1 for a Gaussian, and more for a few outliers.
  T tails;
  /// The variance of the anisotropy that comes from its direction.
  T wander;
};

template <class T>
Spread<T> spread_of(const Moments<T>& moments, const Vec3<T>& n) {
  const Vec3<T> alpha = matrix_squared(moments.first);
  const Vec3<T> across = moments.covariance.within(frame_of(n));
  // Unit normals sink below the tangent plane by half their squared offset, so the variance along
  // n is a fourth moment.
  const T along = max(dot(moments.covariance.times(n), n), 0.0);
  const Vec3<T> stretch = stretch_squared(moments.first);
  const T turning = max(trace_of_product(adjugate(stretch), moments.third - stretch), 0.0);
  return {alpha, moments.second - alpha, across / (dot(moments.mean, moments.mean) + along),
          4.0 * along / (square(trace_of(across)) + 1e-11), turning / (trace_of(stretch) + 1e-12)};
}

inline constexpr std::size_t kFilterConstantCount = 10;

/// From fit_filter() in aniso/score.h. A test checks that it still gives them.
inline constexpr std::array<double, kFilterConstantCount> kFilterConstants{
    10.8264, 0.9742, 2.8324, 1.7537, 1.2550, 0.9061, 0.4321, 0.4293, 0.4802, 0.5659};

/// Our filter's matrix. It is exact for a uniform footprint, whatever the constants.
template <class T, class Constants>
Vec3<T> fitted_matrix(const Spread<T>& spread, const Constants& constants) {
  const auto c = [&](int index) { return T(constants[index]); };
  // The best single lobe follows the smooth texels more than their mean does.
  const Vec3<T> excess = spread.alpha_excess - Vec3<T>{spread.wander, T(0.0), spread.wander};
  const T unevenness = saturate(trace_of(excess) / max(trace_of(spread.alpha), 1e-4));
  const Vec3<T> own = matrix_squared(spread.alpha - excess * (c(1) / (1.0 + c(0) * unevenness)));
  // Wandering directions widen the narrow axis as bumps do.
  const Vec3<T> slopes = spread.slopes + adjugate(spread.alpha) * (c(5) * spread.wander);
  // tr(own^-1 slopes), mapped to [0, 1): how far the normals spread beyond the lobes' own width.
  const T beyond = max(trace_of_product(adjugate(own), slopes), 0.0);
  const T resolved = saturate(beyond / max(beyond + c(2) * determinant(own), 1e-24));
  // Outliers that fall outside the lobe should not widen it, and a lobe near alpha = 1 has no room.
  const T tails = spread.tails;
  const T rough = saturate(0.5 * trace_of(own));
  const T gain = lerp(c(3), c(4), rough) / (1.0 + c(6) * resolved * tails);
  const T growth = 1.0 + resolved * (c(7) + c(8) / (1.0 + c(9) * tails));
  return own * growth + slopes * gain;
}

/// The matrix is not yet clamped.
template <class T>
Lobe<T> lobe_of(Method method, const Moments<T>& moments) {
  if (method == Method::sggx) {
    return largest_axis_lobe(moments.mean,
                             moments.covariance.plus({moments.first, moments.second}, T(1.0)));
  }
  const Vec3<T> n = normalize(moments.mean);
  const auto& [variance, mixed] = moments.covariance;
  if (method == Method::fitted) {
    return {n, fitted_matrix(spread_of(moments, n), kFilterConstants)};
  }
  if (method == Method::lean) {
    return {n, moments.first + 2.0 * Vec3<T>{variance.x, mixed.x, variance.y}};
  }
  const Vec3<T> own = matrix_squared(matrix_squared(moments.first));
  if (method == Method::box) {
    return {n, own};
  }
  // 2 / kappa, as in Filament. The total variance is 1 - |mean|^2.
  const T lost = variance.x + variance.y + variance.z;
  const T widening = 2.0 * lost / (length(moments.mean) * (2.0 + lost));
  return {n, own + Vec3<T>{widening, T(0.0), widening}};
}

/// With its eigenvalues in [kMinAlpha^2, 1].
template <class T>
Vec3<T> clamped_matrix(const Vec3<T>& matrix) {
  const Axes<T> axes = principal_axes(matrix);
  return matrix_on_axis(axes.alpha_t_sq, axes.alpha_b_sq, axes.direction);
}

template <class T>
auto was_clamped(const Vec3<T>& before, const Vec3<T>& after) {
  return abs(trace_of(after) - trace_of(before)) > 1e-3 * trace_of(after);
}

}  // namespace shadefit::aniso
