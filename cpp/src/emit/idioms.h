// Patterns in a graph that shader authors have a shorter way to write.
#pragma once

#include <optional>

#include "shadefit/expr/graph.h"

namespace shadefit::expr {

/// A node as it is printed: `function` of `operands`.
struct Idiom {
  enum class Kind { plain, swizzle, splat, clamp, sign };
  Kind kind = Kind::plain;
  std::vector<const Node*> operands;
};

Idiom idiom_of(const Node& node, bool has_swizzles);

/// above * pi / below, or above / (below * pi).
struct FractionOfPi {
  int above;
  int below;
  bool is_inverse;
};

std::optional<FractionOfPi> as_fraction_of_pi(double value);

}  // namespace shadefit::expr
