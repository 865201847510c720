#include "shadefit/expr/cost.h"

#include <algorithm>
#include <set>

namespace shadefit::expr {
namespace {

/// The products that vanish into fused multiply-adds. A sum takes in one product at most, and a
/// product is free only if every use takes it in.
std::vector<bool> fused_products(const Tape& tape, const std::vector<bool>& varying) {
  const auto under_signs = [&](int step) {
    while (tape.steps[step].op == Op::negate) {
      step = tape.steps[step].operands[0];
    }
    return step;
  };
  std::vector<std::vector<std::size_t>> users(tape.steps.size());
  for (std::size_t i = 0; i < tape.steps.size(); ++i) {
    for (const int operand : tape.steps[i].operands) {
      if (operand >= 0 && tape.steps[i].op != Op::negate) {
        users[under_signs(operand)].push_back(i);
      }
    }
  }
  std::vector<bool> can_absorb(tape.steps.size() + 1);
  for (std::size_t i = 0; i < tape.steps.size(); ++i) {
    can_absorb[i] = tape.steps[i].op == Op::add || tape.steps[i].op == Op::subtract;
  }
  for (const int output : tape.outputs) {
    users[under_signs(output)].push_back(tape.steps.size());
  }

  std::vector<bool> fused(tape.steps.size());
  for (std::size_t i = 0; i < tape.steps.size(); ++i) {
    fused[i] = tape.steps[i].op == Op::multiply && varying[i] &&
               std::adjacent_find(users[i].begin(), users[i].end()) == users[i].end() &&
               std::all_of(users[i].begin(), users[i].end(),
                           [&](std::size_t user) { return can_absorb[user]; });
    for (const std::size_t user : users[i]) {
      can_absorb[user] = can_absorb[user] && !fused[i];
    }
  }
  return fused;
}

}  // namespace

Cost cost_of(const Tape& source, std::vector<bool> material) {
  const Tape tape = source.specialised({}, true);
  material.resize(tape.inputs);
  material.flip();
  const std::vector<bool> varying = tape.dependents(material);
  const std::vector<bool> fused = fused_products(tape, varying);

  Cost cost;
  std::set<std::pair<int, std::array<int, 3>>> reads;
  for (std::size_t i = 0; i < tape.steps.size(); ++i) {
    const Step& step = tape.steps[i];
    if (step.op == Op::sample) {
      reads.emplace(step.source / 4, step.operands);
    } else if (varying[i] && !fused[i]) {
      // Only reciprocals are left of the divisions.
      cost.ops += step.op == Op::divide ? 1 : info(step.op).ops;
      cost.transcendentals += info(step.op).transcendentals;
    }
  }
  cost.texture_reads = static_cast<int>(reads.size());
  return cost;
}

}  // namespace shadefit::expr
