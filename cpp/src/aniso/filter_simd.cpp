#include "aniso/filter_kernels.h"
#include "shadefit/aniso/engines.h"
#include "texture/planes.h"

namespace shadefit::aniso {
namespace {

using simd::Batch;
using texture::load_vector;
using texture::store_vector;
using texture::Tally;

constexpr double kMinNormalZ = 1e-3;
/// An 8-bit zero decodes to a length of 0.006, and JPEG adds noise.
constexpr double kMinDirection = 0.02;

template <class Real>
Moments<Batch<Real>> load_moments(const Real* at, std::size_t pitch) {
  const auto vector = [&](std::size_t plane) { return load_vector(at + plane * pitch, pitch); };
  return {Batch<Real>::load_unaligned(at),
          vector(1),
          {vector(4), vector(7)},
          vector(10),
          vector(13),
          vector(16)};
}

template <class Real>
void store_moments(const Moments<Batch<Real>>& moments, Real* at, std::size_t pitch) {
  moments.weight.store_unaligned(at);
  store_vector(moments.mean, at + pitch, pitch);
  store_vector(moments.covariance.diagonal, at + 4 * pitch, pitch);
  store_vector(moments.covariance.mixed, at + 7 * pitch, pitch);
  store_vector(moments.first, at + 10 * pitch, pitch);
  store_vector(moments.second, at + 13 * pitch, pitch);
  store_vector(moments.third, at + 16 * pitch, pitch);
}

template <class Real>
void store_lobe(const Lobe<Batch<Real>>& lobe, Real* at, std::size_t pitch) {
  store_vector(lobe.normal, at, pitch);
  store_vector(lobe.matrix, at + 3 * pitch, pitch);
}

}  // namespace

template <simd::Isa, class Real>
SHADEFIT_KERNEL void lift_row(const LiftSettings& settings, const Real* inputs, std::size_t width,
                              std::size_t pitch, Real* lobes, Real* moments, Repairs& repairs) {
  using B = Batch<Real>;
  Tally<B> not_finite, normals, roughness, directions, clamped;
  Vec2<B> turn{B(1.0), B(0.0)};
  for (std::size_t x = 0; x < width; x += B::size) {
    const B stored_coverage = B::load_unaligned(inputs + kCoverage * pitch + x);
    const auto covered = stored_coverage > B(0.0);
    B faults(0.0);
    const auto read = [&](InputPlane plane, double fallback) {
      const B value = B::load_unaligned(inputs + plane * pitch + x);
      const auto finite = abs(value) < B(1e15);
      faults = select(finite, faults, B(1.0));
      return select(finite, value, B(fallback));
    };

    Vec3<B> n{read(kNormalX, 0.0), read(kNormalY, 0.0), B(0.0)};
    n.z = settings.has_z ? read(kNormalZ, 1.0) : safe_sqrt(1.0 - n.x * n.x - n.y * n.y);
    const B size = length(n);
    normals.add(covered & ((abs(size - 1.0) > B(0.1)) | (n.z <= B(0.0))));
    // A vector near zero has no direction to keep.
    n.z = select(size > B(kMinDirection), max(n.z, kMinNormalZ * size), B(1e4));
    n = normalize(n);

    const B first = read(kRoughness, 1.0);
    const B second = settings.second == Second::nothing ? first : read(kSecond, 1.0);
    roughness.add(covered & ((min(first, second) < B(-1e-6)) | (max(first, second) > B(1.000001))));
    const auto alpha_of = [&](const B& value) {
      return settings.is_alpha ? saturate(value) : square(saturate(value));
    };
    const bool is_gltf = settings.second == Second::strength;
    B alpha_b = alpha_of(is_gltf ? first : second);
    B alpha_t = is_gltf ? gltf_alpha_t(alpha_b, saturate(second)) : alpha_of(first);

    if (settings.angle_varies || x == 0) {
      const auto [sine, cosine] = sincos(read(kAngle, 0.0));
      turn = {cosine, sine};
    }
    const Vec2<B> flow{read(kDirectionX, 0.0), read(kDirectionY, 0.0)};
    const auto aimless = dot(flow, flow) < B(square(kMinDirection));
    directions.add(covered & aimless & (alpha_t != alpha_b));
    const B round_alpha = is_gltf ? alpha_b : 0.5 * (alpha_t + alpha_b);
    alpha_t = select(aimless, round_alpha, alpha_t);
    alpha_b = select(aimless, round_alpha, alpha_b);
    const Vec2<B> turned{turn.x * flow.x - turn.y * flow.y, turn.y * flow.x + turn.x * flow.y};
    const Vec2<B> direction = normalize(select(aimless, Vec2<B>{B(1.0), B(0.0)}, turned));

    clamped.add(covered & (min(alpha_t, alpha_b) < B(0.999 * kMinAlpha)));
    not_finite.add(covered & (faults > B(0.0)));
    const Texel<B> texel = texel_of(n, max(alpha_t, kMinAlpha), max(alpha_b, kMinAlpha), direction);
    if (lobes != nullptr) {
      store_lobe(texel.lobe, lobes + x, pitch);
    }
    if (moments != nullptr) {
      store_moments(moments_of(settings.method, texel, weight_of(stored_coverage)), moments + x,
                    pitch);
    }
  }
  repairs = {not_finite.total(), normals.total(), roughness.total(), directions.total(),
             clamped.total()};
}

template <simd::Isa, class Real>
SHADEFIT_KERNEL void merge_rows(const Real* const* rows, const Real* weights, int count,
                                std::size_t width, std::size_t pitch, Real* merged_row) {
  using B = Batch<Real>;
  for (std::size_t x = 0; x < width; x += B::size) {
    const auto part = [&](int i) {
      Moments<B> moments = load_moments(rows[i] + x, pitch);
      moments.weight = moments.weight * B(weights[i]);
      return moments;
    };
    store_moments(merged<B>(count, part), merged_row + x, pitch);
  }
}

template <simd::Isa, class Real>
SHADEFIT_KERNEL void finish_row(Method method, const Real* moments, std::size_t width,
                                std::size_t pitch, Real* lobes, Repairs& repairs) {
  using B = Batch<Real>;
  Tally<B> clamped;
  for (std::size_t x = 0; x < width; x += B::size) {
    const Moments<B> sums = load_moments(moments + x, pitch);
    const Lobe<B> lobe = lobe_of(method, sums);
    const Vec3<B> matrix = clamped_matrix(lobe.matrix);
    const auto inside = texture::lane_numbers<B>() < B(static_cast<Real>(width - x));
    clamped.add(inside & (sums.weight > B(2 * kEmptyWeight)) & was_clamped(lobe.matrix, matrix));
    store_lobe<Real>({lobe.normal, matrix}, lobes + x, pitch);
  }
  repairs.clamped = clamped.total();
}

template void lift_row<simd::kIsa>(const LiftSettings&, const float*, std::size_t, std::size_t,
                                   float*, float*, Repairs&);
template void lift_row<simd::kIsa>(const LiftSettings&, const double*, std::size_t, std::size_t,
                                   double*, double*, Repairs&);
template void merge_rows<simd::kIsa>(const float* const*, const float*, int, std::size_t,
                                     std::size_t, float*);
template void merge_rows<simd::kIsa>(const double* const*, const double*, int, std::size_t,
                                     std::size_t, double*);
template void finish_row<simd::kIsa>(Method, const float*, std::size_t, std::size_t, float*,
                                     Repairs&);
template void finish_row<simd::kIsa>(Method, const double*, std::size_t, std::size_t, double*,
                                     Repairs&);

}  // namespace shadefit::aniso
