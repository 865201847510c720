// The words of the comments above emitted functions.
#pragma once

#include "shadefit/emit/header.h"

namespace shadefit::expr {

std::vector<std::string> describe(const About& about);

/// What becomes of the formula in half precision. Empty for one that is all in half already.
std::string describe_half(const Formula& formula);

/// Whether it, or anything that it calls, computes in half precision.
bool uses_halves(const Formula& formula);

}  // namespace shadefit::expr
