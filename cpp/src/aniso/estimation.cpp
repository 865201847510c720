#include "aniso/estimation.h"

#include <Eigen/Eigenvalues>
#include <atomic>

#include "shadefit/parallel/parallel.h"

namespace shadefit::aniso {
namespace {

using Matrix = Symmetric<double>;

struct Flakes {
  Matrix sggx;
  Matrix covariance;
  double weight;
};

/// The integral of m m^T D(m), up to a constant. In the lobe's axes, with s the eigenvalues of S,
/// entry i is the integral over t > 0 of s_i / ((1 + t^2 s_i) sqrt(prod_j (1 + t^2 s_j))).
Matrix ndf_covariance(const Lobe<double>& lobe) {
  const Axes<double> axes = principal_axes(lobe.matrix);
  const Vec3<double> s{axes.alpha_t_sq, axes.alpha_b_sq, 1.0};
  // The trapezoid rule in log t; what lies below its first cell is added whole.
  constexpr double kStep = 0.7;
  double t = 0.02;
  Vec3<double> sum = s * (t / std::expm1(kStep));
  for (int node = 0; node < 19; ++node, t *= std::exp(kStep)) {
    const Vec3<double> inverse = 1.0 / (1.0 + t * t * s);
    sum = sum + s * inverse * (t * sqrt(inverse.x * inverse.y * inverse.z));
  }
  return tangential_part<double>({lobe.normal, matrix_on_axis(sum.x, sum.y, axes.direction)})
      .plus(Matrix::outer(lobe.normal, lobe.normal), sum.z);
}

/// `for_each(visit)` calls visit(flakes, weight) for each texel of the footprint.
template <class ForEach>
Lobe<double> estimated_lobe(const ForEach& for_each) {
  Matrix sum{};
  double total = 0.0;
  for_each([&](const Flakes& flakes, double weight) {
    sum = sum.plus(flakes.covariance, weight);
    total += weight;
  });
  const auto& [d, m] = sum;
  const Eigen::Matrix3d covariance{{d.x, m.x, m.y}, {m.x, d.y, m.z}, {m.y, m.z, d.z}};
  const Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver(covariance / total);
  Matrix sggx{};
  for (const auto& column : solver.eigenvectors().colwise()) {
    const Vec3<double> axis{column[0], column[1], column[2]};
    double area = 0.0;
    for_each([&](const Flakes& flakes, double weight) {
      area += weight * safe_sqrt(dot(flakes.sggx.times(axis), axis));
    });
    sggx = sggx.plus(Matrix::outer(axis, axis), square(area / total));
  }
  return largest_axis_lobe<double>({}, sggx);
}

std::vector<Flakes> flakes_of(const Material& material) {
  const std::size_t width = material.size.width;
  std::vector<Flakes> all(width * material.size.height);
  const image::Resampled coverage(material.coverage, material.size, material.wraps);
  parallel::for_chunks(material.size.height, 16, [&](std::size_t begin, std::size_t end) {
    std::vector<double> n(3 * width * (end - begin)), a(n.size()), weights(width), scratch;
    top_rows<double>(material, static_cast<int>(begin), static_cast<int>(end),
                     {n.data(), a.data()});
    for (std::size_t y = begin, i = 0; y < end; ++y) {
      coverage.read(static_cast<int>(y), weights.data(), scratch);
      for (std::size_t x = 0; x < width; ++x, i += 3) {
        const Lobe<double> lobe{{n[i], n[i + 1], n[i + 2]}, {a[i], a[i + 1], a[i + 2]}};
        all[y * width + x] = {
            tangential_part(lobe).plus(Matrix::outer(lobe.normal, lobe.normal), 1.0),
            ndf_covariance(lobe), weights[x] > 0.0 ? min(weights[x], 1.0) : 1e-12};
      }
    }
  });
  return all;
}

}  // namespace

template <class Real>
void estimate_mips(const Material& material, Kernel kernel, std::span<const LevelView<Real>> views,
                   std::span<Repairs> repairs) {
  const std::vector<Flakes> top = flakes_of(material);
  const std::vector<image::Size> sizes = image::mip_sizes(material.size);
  for (std::size_t level = 1; level < sizes.size(); ++level) {
    const image::Taps across =
        footprint_taps(kernel, sizes[0].width, sizes[level].width, material.wraps.u);
    const image::Taps down =
        footprint_taps(kernel, sizes[0].height, sizes[level].height, material.wraps.v);
    std::atomic<std::int64_t> clamped = 0;
    parallel::for_each(down.size, [&](std::size_t row) {
      const int y = static_cast<int>(row);
      for (int x = 0; x < across.size; ++x) {
        const Lobe<double> lobe = estimated_lobe([&](const auto& visit) {
          for (int j = 0; j < down.count; ++j) {
            const Flakes* line = &top[std::size_t{1} * down.index[down.at(j, y)] * sizes[0].width];
            for (int i = 0; i < across.count; ++i) {
              const Flakes& flakes = line[across.index[across.at(i, x)]];
              visit(flakes,
                    flakes.weight * down.weight[down.at(j, y)] * across.weight[across.at(i, x)]);
            }
          }
        });
        const Vec3<double> matrix = clamped_matrix(lobe.matrix);
        clamped += was_clamped(lobe.matrix, matrix) ? 1 : 0;
        const std::size_t at = 3 * (row * across.size + x);
        const auto write = [&](const Vec3<double>& v, Real* to) {
          std::ranges::copy(std::array{Real(v.x), Real(v.y), Real(v.z)}, to + at);
        };
        write(lobe.normal, views[level].normal);
        write(matrix, views[level].matrix);
      }
    });
    repairs[level].clamped = clamped;
  }
}

template void estimate_mips(const Material&, Kernel, std::span<const LevelView<float>>,
                            std::span<Repairs>);
template void estimate_mips(const Material&, Kernel, std::span<const LevelView<double>>,
                            std::span<Repairs>);

}  // namespace shadefit::aniso
