#include <algorithm>

#include "eval/fuse.h"
#include "shadefit/eval/machine.h"

namespace shadefit::expr {
namespace {

/// Hands out block registers, the most recently freed first, since that one is still in cache.
class RegisterPool {
 public:
  explicit RegisterPool(std::size_t& bytes) : bytes_(&bytes) {}

  Operand take() {
    if (free_.empty()) {
      free_.push_back(static_cast<std::uint32_t>(std::exchange(*bytes_, *bytes_ + kBlockBytes)));
    }
    const std::uint32_t offset = free_.back();
    free_.pop_back();
    return {offset, kStripeBytes};
  }

  void give_back(Operand operand) { free_.push_back(operand.offset); }

 private:
  std::size_t* bytes_;
  std::vector<std::uint32_t> free_;
};

}  // namespace

Schedule::Schedule(const Tape& tape, std::vector<bool> uniform, Arithmetic arithmetic)
    : mode(arithmetic) {
  uniform.resize(tape.inputs);
  uniform.flip();
  std::vector<bool> varying = tape.dependents(uniform);
  std::vector<Step> steps = tape.steps;
  // The prologue has no textures, so reads count as varying, and so does all that follows them.
  for (std::size_t i = 0; i < steps.size(); ++i) {
    for (const int operand : steps[i].operands) {
      varying[i] = varying[i] || steps[i].op == Op::sample || (operand >= 0 && varying[operand]);
    }
  }
  std::vector<bool> runs = varying;
  if (mode == Arithmetic::fast) {
    steps = with_fused_products(tape, runs);
  }
  // Every output gets a block of its own, which its reader may overwrite.
  std::vector<int> outputs = tape.outputs;
  for (auto output = outputs.begin(); output != outputs.end(); ++output) {
    if (!varying[*output] || std::find(outputs.begin(), output, *output) != output) {
      steps.push_back({Op::copy, {*output, -1, -1}});
      varying.push_back(true);
      runs.push_back(true);
      *output = static_cast<int>(steps.size()) - 1;
    }
  }

  const int size = static_cast<int>(steps.size());
  std::vector<Operand> homes(size);
  std::vector<int> last_use(size, -1);
  std::vector<int> uniform_steps;
  for (int i = 0; i < size; ++i) {
    for (const int operand : steps[i].operands) {
      if (runs[i] && operand >= 0 && std::exchange(last_use[operand], i) < 0 && !varying[operand]) {
        homes[operand].offset = static_cast<std::uint32_t>(uniform_steps.size() * kStripeBytes);
        uniform_steps.push_back(operand);
      }
    }
  }
  for (const int output : outputs) {
    last_use[output] = size;
  }
  prologue = tape.pruned(uniform_steps);
  bytes = uniform_steps.size() * kStripeBytes;

  RegisterPool pool(bytes);
  for (int i = 0; i < tape.inputs; ++i) {
    input_offsets.push_back(varying[i] ? (homes[i] = pool.take()).offset : 0);
  }
  for (int i = tape.inputs; i < size; ++i) {
    if (!runs[i]) {
      continue;
    }
    Operand operands[3];
    for (int k = 0; k < 3; ++k) {
      const int operand = steps[i].operands[k];
      operands[k] = operand < 0 ? operands[0] : homes[operand];
      if (operand >= 0 && varying[operand] && last_use[operand] == i) {
        pool.give_back(homes[operand]);
        last_use[operand] = -1;
      }
    }
    homes[i] = pool.take();
    instructions.push_back(
        {steps[i].op, steps[i].source, homes[i].offset, operands[0], operands[1], operands[2]});
  }
  for (const int output : outputs) {
    output_offsets.push_back(homes[output].offset);
  }
}

}  // namespace shadefit::expr
