#include "aniso/estimation_kernels.h"
#include "aniso/filter_kernels.h"
#include "texture/planes.h"

namespace shadefit::aniso {
namespace {

using D = simd::Batch<double>;

template <class Real>
Vec3<D> load_wide(const Real* at, std::size_t pitch) {
  return {D::load_unaligned(at), D::load_unaligned(at + pitch), D::load_unaligned(at + 2 * pitch)};
}

/// The integral of m m^T D(m), up to a constant. In the lobe's axes, with s the eigenvalues of S,
/// entry i is the integral over t > 0 of s_i / ((1 + t^2 s_i) sqrt(prod_j (1 + t^2 s_j))).
template <class B>
Vec3<B> ndf_covariance(const Axes<B>& axes) {
  const Vec3<B> s{axes.alpha_t_sq, axes.alpha_b_sq, B(1.0)};
  // The trapezoid rule in log t; what lies below its first cell is added whole.
  constexpr double kGrowth = 2.0;
  double t = 0.02;
  Vec3<B> sum = splat<3>(B(t / (kGrowth - 1.0)));
  for (int node = 0; node < 19; ++node, t *= kGrowth) {
    const Vec3<B> p = 1.0 + t * t * s;
    const B inverse = 1.0 / (p.x * p.y * p.z);
    sum = sum + Vec3<B>{p.y * p.z, p.x * p.z, p.x * p.y} * inverse * (t * sqrt(inverse));
  }
  return s * sum;
}

/// Jacobi's method, for a matrix whose trace is 1.
void diagonalise(const Symmetric<D>& matrix, Vec3<D> (&axes)[3]) {
  D diagonal[3] = {matrix.diagonal.x, matrix.diagonal.y, matrix.diagonal.z};
  // Entry r couples the two axes other than r.
  D coupling[3] = {matrix.mixed.z, matrix.mixed.y, matrix.mixed.x};
  for (int rotation = 0; rotation < 15; ++rotation) {
    const int r = rotation % 3;
    const int p = (r + 1) % 3;
    const int q = (r + 2) % 3;
    // Rounding noise must not turn equal axes, or shrink to denormals.
    const D off = select(abs(coupling[r]) > D(1e-15), coupling[r], D(0.0));
    const D gap = 0.5 * (diagonal[q] - diagonal[p]);
    const D tangent = sign_of(gap) * off / max(abs(gap) + sqrt(gap * gap + off * off), 1e-30);
    const D cosine = inverse_sqrt(1.0 + tangent * tangent);
    const auto turn = [&](auto& first, auto& second) {
      const auto turned = (first - second * tangent) * cosine;
      second = (second + first * tangent) * cosine;
      first = turned;
    };
    turn(axes[p], axes[q]);
    turn(coupling[q], coupling[p]);
    coupling[r] = D(0.0);
    diagonal[p] = diagonal[p] - tangent * off;
    diagonal[q] = diagonal[q] + tangent * off;
  }
}

}  // namespace

template <simd::Isa, class Real>
SHADEFIT_KERNEL void make_flakes(const Real* lobes, const Real* coverage, std::size_t width,
                                 std::size_t pitch, Real* flakes) {
  using B = simd::Batch<Real>;
  for (std::size_t x = 0; x < width; x += B::size) {
    const Vec3<B> matrix = texture::load_vector(lobes + 3 * pitch + x, pitch);
    const Axes<B> axes = principal_axes(matrix);
    const Vec3<B> spread = ndf_covariance(axes);
    texture::store_vector(texture::load_vector(lobes + x, pitch), flakes + x, pitch);
    texture::store_vector(matrix, flakes + 3 * pitch + x, pitch);
    texture::store_vector(matrix_on_axis(spread.x, spread.y, axes.direction),
                          flakes + kCovarianceAcross * pitch + x, pitch);
    spread.z.store_unaligned(flakes + kCovarianceAlong * pitch + x);
    weight_of(B::load_unaligned(coverage + x)).store_unaligned(flakes + kFlakeWeight * pitch + x);
  }
}

template <simd::Isa, class Real>
SHADEFIT_KERNEL void add_covariances(const Real* flakes, double share, std::size_t width,
                                     std::size_t pitch, double* sums) {
  for (std::size_t x = 0; x < width; x += D::size) {
    const Vec3<D> n = load_wide(flakes + x, pitch);
    const D weight = share * D::load_unaligned(flakes + kFlakeWeight * pitch + x);
    const Symmetric<D> own =
        tangential_part<D>({n, load_wide(flakes + kCovarianceAcross * pitch + x, pitch)})
            .plus(Symmetric<D>::outer(n, n),
                  D::load_unaligned(flakes + kCovarianceAlong * pitch + x));
    const Symmetric<D> sum =
        Symmetric<D>{load_wide(sums + x, pitch), load_wide(sums + 3 * pitch + x, pitch)}.plus(
            own, weight);
    texture::store_vector(sum.diagonal, sums + x, pitch);
    texture::store_vector(sum.mixed, sums + 3 * pitch + x, pitch);
  }
}

template <simd::Isa>
SHADEFIT_KERNEL void find_axes(const double* covariances, std::size_t width, std::size_t pitch,
                               double* axes) {
  const D one(1.0), zero(0.0);
  for (std::size_t x = 0; x < width; x += D::size) {
    const Vec3<D> d = load_wide(covariances + x, pitch);
    const D scale = 1.0 / max(d.x + d.y + d.z, 1e-100);
    Vec3<D> found[3] = {{one, zero, zero}, {zero, one, zero}, {zero, zero, one}};
    diagonalise({d * scale, load_wide(covariances + 3 * pitch + x, pitch) * scale}, found);
    for (std::size_t i = 0; i < 3; ++i) {
      texture::store_vector(found[i], axes + 3 * i * pitch + x, pitch);
    }
  }
}

template <simd::Isa, class Real>
SHADEFIT_KERNEL void add_areas(const Real* flakes, const double* axes, double share,
                               std::size_t width, std::size_t pitch, double* areas) {
  for (std::size_t x = 0; x < width; x += D::size) {
    const Vec3<D> n = load_wide(flakes + x, pitch);
    const Symmetric<D> sggx = tangential_part<D>({n, load_wide(flakes + 3 * pitch + x, pitch)})
                                  .plus(Symmetric<D>::outer(n, n), D(1.0));
    const D weight = share * D::load_unaligned(flakes + kFlakeWeight * pitch + x);
    for (std::size_t i = 0; i < 3; ++i) {
      const Vec3<D> axis = load_wide(axes + 3 * i * pitch + x, pitch);
      double* const area = areas + i * pitch + x;
      (D::load_unaligned(area) + weight * safe_sqrt(dot(sggx.times(axis), axis)))
          .store_unaligned(area);
    }
  }
}

template <simd::Isa, class Real>
SHADEFIT_KERNEL std::int64_t lobes_from_areas(const double* axes, const double* areas,
                                              std::size_t width, std::size_t pitch, Real* lobes) {
  const Vec3<D> zero = splat<3>(D(0.0));
  texture::Tally<D> clamped;
  for (std::size_t x = 0; x < width; x += D::size) {
    const Vec3<D> sums = load_wide(areas + x, pitch);
    // A lobe does not depend on the scale of its SGGX matrix.
    const Vec3<D> squares = square(sums / max(sums.x + sums.y + sums.z, 1e-100));
    const auto along = [&](std::size_t i) {
      const Vec3<D> axis = load_wide(axes + 3 * i * pitch + x, pitch);
      return Symmetric<D>::outer(axis, axis);
    };
    const Lobe<D> lobe = largest_axis_lobe(zero, Symmetric<D>{zero, zero}
                                                     .plus(along(0), squares.x)
                                                     .plus(along(1), squares.y)
                                                     .plus(along(2), squares.z));
    const Vec3<D> matrix = clamped_matrix(lobe.matrix);
    const auto inside = texture::lane_numbers<D>() < D(static_cast<double>(width - x));
    clamped.add(inside & was_clamped(lobe.matrix, matrix));
    texture::store_vector(lobe.normal, lobes + x, pitch);
    texture::store_vector(matrix, lobes + 3 * pitch + x, pitch);
  }
  return clamped.total();
}

template void make_flakes<simd::kIsa>(const float*, const float*, std::size_t, std::size_t, float*);
template void make_flakes<simd::kIsa>(const double*, const double*, std::size_t, std::size_t,
                                      double*);
template void add_covariances<simd::kIsa>(const float*, double, std::size_t, std::size_t, double*);
template void add_covariances<simd::kIsa>(const double*, double, std::size_t, std::size_t, double*);
template void find_axes<simd::kIsa>(const double*, std::size_t, std::size_t, double*);
template void add_areas<simd::kIsa>(const float*, const double*, double, std::size_t, std::size_t,
                                    double*);
template void add_areas<simd::kIsa>(const double*, const double*, double, std::size_t, std::size_t,
                                    double*);
template std::int64_t lobes_from_areas<simd::kIsa>(const double*, const double*, std::size_t,
                                                   std::size_t, float*);
template std::int64_t lobes_from_areas<simd::kIsa>(const double*, const double*, std::size_t,
                                                   std::size_t, double*);

}  // namespace shadefit::aniso
