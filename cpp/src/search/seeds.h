#pragma once

#include "search/tuner.h"
#include "shadefit/math/random.h"

namespace shadefit::search {

/// A small program to grow from: a straight line, a product of two, or a line times a function of
/// another, such as a ratio. Its constants suit the sizes of the inputs and of the target.
Program seed_program(int inputs, int outputs, int budget, const Points& points, Random& random);

}  // namespace shadefit::search
