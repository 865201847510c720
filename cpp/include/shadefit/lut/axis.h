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
  /// Rising inputs at which the error is checked as well as at even steps: a table's rows, say, or
  /// points around a narrow feature.
  Column marks = {};

  /// Throws std::invalid_argument, naming the axis.
  void validate() const;
  /// The input at `t`, which runs from 0 at low to 1 at high.
  [[nodiscard]] double value_at(double t) const;
  /// The `t` of a texel, whose index may be fractional.
  [[nodiscard]] double position_of(double texel) const;
  /// The input at each texel.
  [[nodiscard]] Column values() const;
  /// The fractional texel that a shader reads for each input, with float32 at its worst.
  [[nodiscard]] Column texels_read_at(const Column& inputs) const;
  /// The texture coordinate of an input. It stays between the outer texels' centres, so the
  /// sampler's wrap mode does not matter.
  [[nodiscard]] Expr coordinate(const Expr& x) const;
};

}  // namespace shadefit::lut
