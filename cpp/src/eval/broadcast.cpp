// Splits an array call by the axes that its steps vary along.
#include <algorithm>
#include <memory>

#include "eval/array_call.h"

namespace shadefit::expr {
namespace {

using Shape = std::vector<std::size_t>;

/// A split costs a few tens of microseconds, and a temporary array for each value that it saves.
constexpr std::size_t kFewestPointsToSplit = 1 << 17;
constexpr std::size_t kFewestRepeats = 32;

/// With length 1 on the axes that the input is broadcast along.
Shape own_shape(const Strided& input, std::span<const std::size_t> shape) {
  Shape own(shape.size());
  std::ranges::transform(
      shape, input.strides, own.begin(),
      [](std::size_t length, std::ptrdiff_t stride) { return stride == 0 ? 1 : length; });
  return own;
}

/// The steps that depend only on the `inner` inputs and on single values, and the rest. The results
/// of the first are further inputs of the rest.
struct Split {
  GuardedTape first;
  GuardedTape rest;

  Split(const GuardedTape& whole, const std::vector<bool>& inner, const std::vector<bool>& outer) {
    const Tape& tape = whole.tape;
    const std::vector<bool> on_inner = tape.dependents(inner);
    const std::vector<bool> on_outer = tape.dependents(outer);
    // A comparison stays with its select.
    const auto is_early = [&](int step) {
      return on_inner[step] && !on_outer[step] && !is_comparison(tape.steps[step].op);
    };

    std::vector<int> early_checks;
    std::vector<int> late_outputs(tape.outputs.begin(),
                                  tape.outputs.end() - std::ssize(whole.checks));
    for (std::size_t i = 0; i < whole.checks.size(); ++i) {
      const int step = whole.checked_steps()[i];
      (is_early(step) ? early_checks : late_outputs).push_back(step);
      (is_early(step) ? first : rest).checks.push_back(whole.checks[i]);
    }

    std::vector<bool> needed(tape.steps.size());
    for (const int step : late_outputs) {
      needed[step] = true;
    }
    std::vector<int> handed_on;
    for (int step = static_cast<int>(needed.size()) - 1; step >= 0; --step) {
      if (needed[step] && is_early(step)) {
        handed_on.push_back(step);
        continue;
      }
      for (const int operand : tape.steps[step].operands) {
        if (needed[step] && operand >= 0) {
          needed[operand] = true;
        }
      }
    }

    rest.tape = with_steps_as_inputs(tape, handed_on, late_outputs);
    first.ranges = rest.ranges = whole.ranges;
    rest.ranges.resize(rest.tape.inputs);
    handed_on.insert(handed_on.end(), early_checks.begin(), early_checks.end());
    first.tape = tape.pruned(handed_on);
  }

  static Tape with_steps_as_inputs(const Tape& tape, const std::vector<int>& given,
                                   std::vector<int> outputs) {
    TapeBuilder builder(tape.inputs + static_cast<int>(given.size()));
    std::vector<int> moved(tape.steps.size(), -1);
    std::iota(moved.begin(), moved.begin() + tape.inputs, 0);
    for (int i = 0; i < std::ssize(given); ++i) {
      moved[given[i]] = tape.inputs + i;
    }
    for (std::size_t i = 0; i < moved.size(); ++i) {
      Step step = tape.steps[i];
      for (int& operand : step.operands) {
        operand = operand < 0 ? -1 : moved[operand];
      }
      moved[i] = moved[i] < 0 ? builder.add(step) : moved[i];
    }
    std::ranges::transform(outputs, outputs.begin(), [&](int step) { return moved[step]; });
    return builder.finish(outputs);
  }
};

/// Only the first `given` inputs are the caller's. Those after them are from earlier splits.
void run_split(const ArrayJob& job, std::size_t given) {
  const std::size_t points = points_in(job.shape);
  Shape part;
  for (std::size_t i = 0; i < given && points >= kFewestPointsToSplit; ++i) {
    const Shape own = own_shape(job.inputs[i], job.shape);
    if (points_in(own) > points_in(part) && points_in(own) <= points / kFewestRepeats) {
      part = own;
    }
  }
  if (part.empty()) {
    return run_pointwise(job);
  }

  std::vector<Strided> inputs(job.inputs.begin(), job.inputs.end());
  std::vector<bool> inner;
  std::vector<bool> outer;
  for (Strided& input : inputs) {
    const Shape own = own_shape(input, job.shape);
    outer.push_back(!std::ranges::equal(own, part, std::less_equal()));
    inner.push_back(!outer.back() && points_in(own) > 1);
    // The rest sees it as a single value, which it does not use.
    std::fill_n(input.strides.begin(), inner.back() ? part.size() : 0, 0);
  }
  const Split split(*job.program, inner, outer);

  const std::ptrdiff_t item = job.precision == Element::float32 ? sizeof(float) : sizeof(double);
  std::vector<std::ptrdiff_t> strides(part.size());
  std::ptrdiff_t bytes = item;
  for (std::size_t axis = part.size(); axis-- > 0;
       bytes *= static_cast<std::ptrdiff_t>(part[axis])) {
    strides[axis] = part[axis] > 1 ? bytes : 0;
  }
  const std::ptrdiff_t count = split.rest.tape.inputs - std::ssize(inputs);
  const std::unique_ptr<std::byte[]> memory(new std::byte[count * bytes]);
  std::vector<Strided> results;
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    results.push_back({&memory[i * bytes], job.precision, {item}});
    inputs.push_back({&memory[i * bytes], job.precision, strides});
  }
  run_split(
      {&split.first, nullptr, part, job.inputs, results, job.precision, job.textures, job.explain},
      given);
  run_split({&split.rest, nullptr, job.shape, inputs, job.outputs, job.precision, job.textures,
             job.explain},
            given);
}

}  // namespace

void run(const ArrayJob& job) { run_split(job, job.inputs.size()); }

}  // namespace shadefit::expr
