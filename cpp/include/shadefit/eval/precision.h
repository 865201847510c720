// How much a formula suffers from the number formats of a GPU.
#pragma once

#include "shadefit/eval/formula.h"

namespace shadefit::expr {

enum class Precision { float32, half };

/// The outputs with the inputs, the constants and every step rounded to the format.
Columns evaluate_rounded(const Tape& tape, const Columns& inputs, Precision precision,
                         std::span<const TextureView> textures = {});

/// The largest |rounded - exact| / max(1, |exact|) over samples of the domain. It is infinite if
/// the format overflows or gives NaN.
double rounding_error(const Formula& formula, Precision precision);

/// For each output and point, how far a conforming GPU may be from the double result: the largest
/// change seen when every step is moved by the error that Vulkan allows it. A sampler may filter
/// at the precision of its texels: `texel_step` is that of a unorm format, and 0 for floats.
Columns gpu_uncertainty(const Tape& tape, const Columns& inputs,
                        std::span<const TextureView> textures, double texel_step);

}  // namespace shadefit::expr
