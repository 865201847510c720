// Random edits to a program.
#pragma once

#include "search/tuner.h"
#include "shadefit/math/random.h"

namespace shadefit::search {

/// False if the result is not worth tuning. `spreads` are those of the program's values.
bool mutate(Program& program, const Spread* spreads, int budget, int transcendental_price,
            Random& random);

/// The same for an edit that takes lines away.
bool shorten(Program& program, const Spread* spreads, Random& random);

bool is_sensible(const Program& program);

}  // namespace shadefit::search
