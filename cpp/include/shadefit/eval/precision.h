// How much a formula suffers from the number formats of a GPU.
#pragma once

#include "shadefit/eval/formula.h"
#include "shadefit/expr/rounding.h"

namespace shadefit::expr {

/// A tape as a shader computes it. Steps marked as half are half even in float32.
class RoundedTape {
 public:
  RoundedTape(const Tape& tape, Precision precision);

  /// For each output and point, the result that is farthest from `truth`. The candidates are the
  /// code as it is written, and as compilers change it: with fused multiply-adds, division by
  /// reciprocals, exp and pow through exp2, and tiny values flushed to zero. A NaN is farthest.
  [[nodiscard]] Columns farthest_from(const Columns& truth, const Columns& inputs,
                                      std::span<const TextureView> textures = {}) const;

  struct Operation {
    Step step;
    /// Empty for a product that is fused into a sum.
    std::optional<Precision> rounding;
  };

  struct Variant {
    std::vector<Operation> operations;
    std::vector<int> outputs;
    bool flushes;
  };

 private:
  std::vector<Variant> variants_;
};

/// For each point, the largest |rounded - exact| / max(1, |exact|) of the outputs: infinite where
/// the format overflows or gives NaN. Textures are a fixed ramp. For a tape that mixes halves with
/// float32, it is what the halves add.
Column rounding_errors(const Tape& tape, const Columns& points, Precision precision);

struct WorstRounding {
  double error = 0.0;
  /// The worst points that were found.
  Columns points;
};

/// Ten units in the last place of a half near 1, and about one step of an 8-bit display.
inline constexpr double kSafeInHalf = 5e-3;

/// The largest of those errors over the typical values of the domain. With one input, every half is
/// tried. Otherwise it closes in on the worst of many samples, and adds a quarter for those it
/// missed.
WorstRounding worst_rounding(const Formula& formula, Precision precision);

/// For each output and point, how far a desktop GPU may be from the double result: the largest
/// change seen when every step is moved by the error that it is allowed. A sampler may filter
/// at the precision of its texels: `texel_step` is that of a unorm format, and 0 for floats.
Columns gpu_uncertainty(const Tape& tape, const Columns& inputs,
                        std::span<const TextureView> textures, double texel_step);

}  // namespace shadefit::expr
