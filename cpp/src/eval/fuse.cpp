#include "eval/fuse.h"

namespace shadefit::expr {

std::vector<Step> with_fused_products(const Tape& tape, std::vector<bool>& runs) {
  std::vector<Step> steps = tape.steps;
  std::vector<int> uses(steps.size());
  for (const Step& step : steps) {
    for (const int operand : step.operands) {
      if (operand >= 0) {
        ++uses[operand];
      }
    }
  }
  for (const int output : tape.outputs) {
    ++uses[output];
  }
  for (Step& step : steps) {
    for (int k = 0; k < 2 && (step.op == Op::add || step.op == Op::subtract); ++k) {
      const int product = step.operands[k];
      if (steps[product].op == Op::multiply && runs[product] && uses[product] == 1) {
        const Op difference = k == 0 ? Op::multiply_subtract : Op::subtract_product;
        step.op = step.op == Op::add ? Op::multiply_add : difference;
        step.operands = {steps[product].operands[0], steps[product].operands[1],
                         step.operands[1 - k]};
        runs[product] = false;
      }
    }
  }
  return steps;
}

}  // namespace shadefit::expr
