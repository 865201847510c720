// Branch and bound, for any way of bounding a box.
#pragma once

#include <functional>

#include "expr/span.h"
#include "shadefit/expr/interval.h"

namespace shadefit::expr {

using Box = std::vector<Span>;

/// What one thread uses to judge boxes.
struct Bounder {
  /// No value in the box is higher.
  std::function<double(const Box&)> bound;
  /// At a box that is one point: the exact value, and the lowest that `bound` can become there.
  std::function<std::pair<double, double>(const Box&)> at_point = nullptr;
};

struct Branching {
  Maximum maximum;
  /// The centre of each box that was met, if they were asked for.
  Columns centres;
};

/// Splits the boxes with the highest bounds, on all threads, with a result that does not depend on
/// their number. One bound costs `steps` of the effort.
Branching branch_and_bound(std::span<const Range> whole,
                           const std::function<Bounder()>& make_bounder, const Effort& effort,
                           std::size_t steps, bool keeps_centres = false);

/// The two halves of a box.
std::array<Box, 2> halves_of(const Box& box, std::size_t side);

/// The side that is the largest share of the whole box's, and that share.
std::pair<std::size_t, double> widest_side(const Box& box, std::span<const Range> whole);

Box box_of(std::span<const Range> ranges);

}  // namespace shadefit::expr
