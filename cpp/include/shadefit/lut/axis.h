#pragma once

#include <cstddef>
#include <string>

#include "shadefit/expr/expr.h"
#include "shadefit/math/columns.h"

namespace shadefit::lut {

/// How one input maps to texels. They are evenly spaced in sign(x - pivot) |x - pivot|^(1 / warp),
/// so a warp above 1 gathers them at the pivot.
struct Axis {
  enum class Layout {
    /// The first and last texels hold the ends of the range.
    ends,
    /// Texels hold the middles of equal cells, as in NVIDIA's FaceWorks. The ends are not reached.
    centres,
  };

  std::string name;
  double low = 0.0;
  double high = 1.0;
  std::size_t size = 32;
  double warp = 1.0;
  double pivot = 0.0;
  Layout layout = Layout::ends;

  /// Throws std::invalid_argument, naming the axis.
  void validate() const;
  /// The input at `t`, which runs from 0 at low to 1 at high.
  [[nodiscard]] double value_at(double t) const;
  /// The `t` of a texel, whose index may be fractional.
  [[nodiscard]] double position_of(double texel) const;
  /// The input at each texel.
  [[nodiscard]] Column values() const;
  /// The texture coordinate of an input. It stays between the outer texels' centres, so the
  /// sampler's wrap mode does not matter.
  [[nodiscard]] Expr coordinate(const Expr& x) const;
};

}  // namespace shadefit::lut
