#pragma once

#include <cstddef>

#include "shadefit/simd/isa.h"

namespace shadefit::effects {

/// Raises each slope to (there - here) * inverse_distance, if that is more.
template <simd::Isa>
void raise_horizon(const float* here, const float* there, float inverse_distance, std::size_t count,
                   float* slopes);

}  // namespace shadefit::effects
