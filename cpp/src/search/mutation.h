#pragma once

#include "search/tuner.h"
#include "shadefit/math/random.h"

namespace shadefit::search {

/// One multiply-add per output, on a random input.
Program seed_program(int inputs, int outputs, Random& random);

/// A few random edits, cut back to the budget. New constants are chosen to keep the values near
/// what `spreads` says they were, so that tuning starts close to the parent's error.
/// False if the result is not worth tuning.
bool mutate(Program& program, const Spread* spreads, int budget, int transcendental_price,
            Random& random);

}  // namespace shadefit::search
