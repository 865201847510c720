// What the shader tests allow a GPU.
#include <algorithm>

#include "shadefit/eval/precision.h"
#include "shadefit/math/random.h"

namespace shadefit::expr {
namespace {

template <class Round>
Columns evaluate_with(const Tape& tape, const Columns& inputs,
                      std::span<const TextureView> textures, Round round) {
  Columns outputs(tape.outputs.size());
  for (std::size_t row = 0; row < row_count(inputs); ++row) {
    Column values = row_of(inputs, row);
    values.resize(tape.steps.size());
    evaluate_steps(tape, textures, values,
                   [&](const Step& step, double value) { return round(step, value, values); });
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      outputs[i].push_back(values[tape.outputs[i]]);
    }
  }
  return outputs;
}

Columns evaluate_exactly(const Tape& tape, const Columns& inputs,
                         std::span<const TextureView> textures) {
  return evaluate_with(tape, inputs, textures,
                       [](const Step&, double value, const Column&) { return value; });
}

/// The most that a step moves when its texture coordinates snap to a sampler's 1/256 of a texel.
double filter_error(const Step& step, double value, const Column& values, const TextureView& view) {
  const double sizes[] = {1.0 * view.width, 1.0 * view.height, 1.0 * view.depth};
  double total = 0.0;
  for (int axis = 0; axis < 3; ++axis) {
    double worst = 0.0;
    for (const double shift : {-1.0 / 256.0, 1.0 / 256.0}) {
      double at[] = {values[step.operands[0]], values[step.operands[1]], values[step.operands[2]]};
      at[axis] += shift / sizes[axis];
      worst = max(worst, abs(sample_channel(view, at[0], at[1], at[2], step.source % 4) - value));
    }
    total += worst;
  }
  return total;
}

/// Tighter than the limits in expr/drift.cpp, so that the tests notice a small fault.
double allowed_error(const Step& step, double value, const Column& values,
                     std::span<const TextureView> textures, double texel_step) {
  const double ulp = step.half ? gap_at(value, Precision::half) : 0x1p-23 * abs(value);
  const double a = values[std::max(step.operands[0], 0)];
  switch (step.op) {
    case Op::constant:
      return abs(value - static_cast<float>(value));
    case Op::add:
    case Op::subtract:
    case Op::multiply:
      return 0.5 * ulp;
    case Op::divide:
    case Op::sqrt:
    case Op::inverse_sqrt:
      return 2.5 * ulp;
    case Op::exp:
    case Op::exp2:
      return (3.0 + 2.0 * abs(a)) * ulp;
    case Op::log:
    case Op::log2:
      return 3.0 * ulp + 0x1p-21;
    case Op::pow:
      return (3.0 + abs(values[step.operands[1]]) * (4.0 + 5.0 * abs(log2(max(a, 1e-38))))) * ulp;
    case Op::sin:
    case Op::cos:
      // Vulkan allows 2^-11, which would hide real faults. Desktop GPUs do far better.
      return 0x1p-20 * (1.0 + abs(a));
    case Op::acos:
    case Op::atan2:
      return 4096.0 * 0x1p-23 * max(abs(value), 0.25);
    case Op::sample:
      return filter_error(step, value, values, textures[step.source / 4]) +
             max(0x1p-11 * abs(value), 0.5 * texel_step);
    default:
      return 0.0;
  }
}

}  // namespace

Columns gpu_uncertainty(const Tape& tape, const Columns& inputs,
                        std::span<const TextureView> textures, double texel_step) {
  constexpr int kTrials = 24;
  const Columns exact = evaluate_exactly(tape, inputs, textures);
  Columns spread(exact.size(), Column(row_count(exact)));
  std::vector<bool> becomes_half(tape.steps.size());
  for (const Step& step : tape.steps) {
    for (const int operand : step.operands) {
      if (step.half && operand >= 0) {
        becomes_half[operand] = true;
      }
    }
  }
  Random random(0);
  for (int trial = 0; trial < kTrials; ++trial) {
    const Columns moved = evaluate_with(
        tape, inputs, textures, [&](const Step& step, double value, const Column& values) {
          const double error =
              allowed_error(step, value, values, textures, texel_step) +
              (becomes_half[&step - tape.steps.data()] ? 0.5 * gap_at(value, Precision::half)
                                                       : 0.0);
          return value + (random.below(2) == 0 ? error : -error);
        });
    for (std::size_t i = 0; i < exact.size(); ++i) {
      for (std::size_t row = 0; row < row_count(exact); ++row) {
        spread[i][row] = max(spread[i][row], abs(moved[i][row] - exact[i][row]));
      }
    }
  }
  return spread;
}

}  // namespace shadefit::expr
