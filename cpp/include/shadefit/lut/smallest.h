#pragma once

#include "shadefit/lut/lut.h"

namespace shadefit::lut {

struct Smallest {
  /// Normalised, if its texel format needs that.
  Lut table;
  Texel texel;
};

/// Marks the axes around each feature of the target that is higher than `tolerance`, however
/// narrow.
void mark_features(const expr::Tape& target, double tolerance, std::vector<Axis>& axes);

/// The table of fewest bytes whose max error is within `max_error`. It chooses each axis's size,
/// warp and pivot, and the texel format; only the axes' names, ranges and marks are read.
/// Throws std::invalid_argument if no table within the limits is good enough.
Smallest smallest_table(const std::string& name, const expr::About& about, std::vector<Axis> axes,
                        const GridTarget& truth, double max_error);

}  // namespace shadefit::lut
