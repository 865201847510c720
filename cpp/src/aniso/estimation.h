// SGGX parameter estimation (Heitz et al. 2015): the axes of the NDF's covariance, and the
// mixture's projected area along each. That area depends on the axes, so every level reads the top
// again.
#pragma once

#include <memory>

#include "shadefit/aniso/filter.h"

namespace shadefit::aniso {

template <class Real>
class Estimator {
 public:
  /// Rows are planes of `pitch` values.
  Estimator(texture::Size size, std::size_t pitch);

  /// Threads may add different rows at once.
  void add_top_row(int y, const Real* lobes, const Real* coverage);

  /// Once every row has been added. Returns how many lobes were clamped.
  std::int64_t fill(const texture::Taps& across, const texture::Taps& down,
                    LevelView<Real> out) const;

 private:
  [[nodiscard]] Real* top_row(int y) const;

  int width_;
  std::size_t pitch_;
  std::unique_ptr<Real[]> flakes_;
};

}  // namespace shadefit::aniso
