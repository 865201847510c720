// Upright fibres look the same from every azimuth, so their slab's albedo follows from one matrix
// over the cosines of the two directions. Doubling a thin layer gives that matrix with no noise.
#include <Eigen/LU>

#include "shadefit/lobes/products.h"
#include "shadefit/parallel/parallel.h"

namespace shadefit::lobes {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

/// The table is even in the roots of n_dot_v and of roughness.
constexpr int kCosines = 56;
constexpr int kRoughnesses = 20;
constexpr double kSmoothest = 0.1;
constexpr int kDoublings = 20;

/// The SGGX density of flakes that mirror one cosine into another, summed over the azimuth.
double flakes_between(double first, double second, double alpha) {
  constexpr int kAzimuths = 48;
  const double sines = safe_sqrt((1.0 - first * first) * (1.0 - second * second));
  const double rise = square(first + second);
  double sum = 0.0;
  for (int k = 0; k < kAzimuths; ++k) {
    const double flat =
        2.0 - first * first - second * second + 2.0 * sines * cos(kPi * (k + 0.5) / kAzimuths);
    sum += square((flat + rise + 1e-12) / (flat + (rise + 1e-12) / (alpha * alpha)));
  }
  return sum;
}

/// By reciprocity, the albedo is the radiance that leaves under a uniform sky.
VectorXd slab_albedos(double alpha) {
  const VectorXd roots = VectorXd::LinSpaced(kCosines, 1.0 / kCosines, 1.0);
  MatrixXd reflected(kCosines, kCosines);
  MatrixXd passed(kCosines, kCosines);
  for (int i = 0; i < kCosines; ++i) {
    const double cosine = square(roots[i]);
    for (int j = 0; j < kCosines; ++j) {
      const double step = roots[j] * (j + 1 == kCosines ? 0.5 : 1.0);
      reflected(i, j) = step * flakes_between(cosine, square(roots[j]), alpha);
      passed(i, j) = step * flakes_between(cosine, -square(roots[j]), alpha);
    }
    const double caught =
        std::ldexp(sqrt(1.0 - (1.0 - alpha * alpha) * cosine * cosine) / cosine, -kDoublings);
    const double scale = caught / (reflected.row(i).sum() + passed.row(i).sum());
    reflected.row(i) *= scale;
    passed.row(i) *= scale;
    passed(i, i) += 1.0 - caught;
  }
  for (int i = 0; i < kDoublings; ++i) {
    const MatrixXd between = (MatrixXd::Identity(kCosines, kCosines) - reflected * reflected)
                                 .partialPivLu()
                                 .solve(passed);
    reflected += passed * (reflected * between);
    passed = passed * between;
  }
  return reflected.rowwise().sum();
}

/// The first of the four entries around a fractional index, and their weights in a cubic.
std::pair<Eigen::Index, Eigen::Vector4d> cubic_at(double index, int count) {
  const double first = clamp(floor(index) - 1.0, 0.0, count - 4.0);
  const double t = index - first;
  return {static_cast<Eigen::Index>(first),
          {-(t - 1.0) * (t - 2.0) * (t - 3.0) / 6.0, t * (t - 2.0) * (t - 3.0) / 2.0,
           -t * (t - 1.0) * (t - 3.0) / 2.0, t * (t - 1.0) * (t - 2.0) / 6.0}};
}

}  // namespace

Columns zeltner_albedo(const Columns& points) {
  check_all("n_dot_v", points.at(0), closed(0, 1));
  check_all("roughness", points.at(1), closed(kSmoothest, 1));
  const Column roots = linspace(sqrt(kSmoothest), 1.0, kRoughnesses);
  static const MatrixXd table = [&] {
    MatrixXd albedos(kCosines, kRoughnesses);
    parallel::for_each(kRoughnesses, [&](std::size_t j) {
      albedos.col(static_cast<Eigen::Index>(j)) = slab_albedos(pow(roots[j], 4.0));
    });
    return albedos;
  }();
  Column albedos;
  for (std::size_t i = 0; i < row_count(points); ++i) {
    const auto [row, down] = cubic_at(safe_sqrt(points[0][i]) * kCosines - 1.0, kCosines);
    const auto [column, across] =
        cubic_at((sqrt(points[1][i]) - roots[0]) / (roots[1] - roots[0]), kRoughnesses);
    albedos.push_back(saturate(down.dot(table.block<4, 4>(row, column) * across)));
  }
  return {albedos};
}

}  // namespace shadefit::lobes
