#include "shadefit/expr/tape.h"

#include <algorithm>
#include <format>
#include <stdexcept>

#include "shadefit/expr/trace.h"

namespace shadefit::expr {

void Tape::validate() const {
  const int size = static_cast<int>(steps.size());
  bool valid = inputs >= 0 && inputs <= size && steps.size() <= kMaxNodes && !outputs.empty();
  for (int i = 0; valid && i < size; ++i) {
    const Step& step = steps[i];
    valid =
        step.op < Op::sample && (step.op == Op::input) == (i < inputs) && std::isfinite(step.value);
    for (int k = 0; valid && k < 3; ++k) {
      const int operand = step.operands[k];
      valid = k < info(step.op).operands ? operand >= 0 && operand < i : operand == -1;
    }
    valid = valid && (step.op != Op::select || is_comparison(steps[step.operands[0]].op));
  }
  if (!valid || std::any_of(outputs.begin(), outputs.end(),
                            [&](int output) { return output < 0 || output >= size; })) {
    throw std::invalid_argument("the formula's steps are not a valid program");
  }
}

std::vector<bool> Tape::dependents(const std::vector<bool>& marked) const {
  std::vector<bool> depends = marked;
  depends.resize(steps.size());
  for (std::size_t i = inputs; i < steps.size(); ++i) {
    const auto& operands = steps[i].operands;
    depends[i] = std::any_of(operands.begin(), operands.end(),
                             [&](int operand) { return operand >= 0 && depends[operand]; });
  }
  return depends;
}

Tape Tape::specialised(const std::map<int, double>& known, bool all_reciprocals) const {
  TapeBuilder builder(inputs);
  std::vector<int> moved(inputs);
  for (int i = 0; i < inputs; ++i) {
    moved[i] = known.contains(i) ? builder.constant(known.at(i)) : i;
  }
  for (Step step : std::span(steps).subspan(inputs)) {
    for (int& operand : step.operands) {
      operand = operand < 0 ? -1 : moved[operand];
    }
    if (step.op == Op::divide) {
      // The reciprocal of a very large or small constant may not exist in float32.
      const double size = abs(builder[step.operands[1]].value);
      if (all_reciprocals || (size > 1e-30 && size < 1e30)) {
        step.operands[1] = builder.add(Op::divide, builder.constant(1.0), step.operands[1]);
        step.op = Op::multiply;
      }
    }
    moved.push_back(builder.add(step));
  }
  std::vector<int> wanted(outputs.size());
  std::transform(outputs.begin(), outputs.end(), wanted.begin(), [&](int i) { return moved[i]; });
  return builder.finish(wanted);
}

std::optional<Tape> Tape::with_constants(std::span<const double> constants) const {
  Exprs arguments(inputs - constants.size());
  std::ranges::generate(arguments, [] { return input("x"); });
  const Exprs x = arguments;
  try {
    arguments.append_range(constants);
    return lower(x, replay(*this, arguments));
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
}

Tape Tape::pruned(std::span<const int> wanted) const {
  std::vector<bool> needed(steps.size());
  std::fill_n(needed.begin(), inputs, true);
  for (const int output : wanted) {
    needed[output] = true;
  }
  for (std::size_t i = needed.size(); i-- > 0;) {
    for (const int operand : steps[i].operands) {
      if (needed[i] && operand >= 0) {
        needed[operand] = true;
      }
    }
  }

  Tape tape;
  tape.inputs = inputs;
  std::vector<int> moved(needed.size(), -1);
  for (std::size_t i = 0; i < needed.size(); ++i) {
    if (needed[i]) {
      moved[i] = static_cast<int>(tape.steps.size());
      for (int& operand : tape.steps.emplace_back(steps[i]).operands) {
        operand = operand < 0 ? -1 : moved[operand];
      }
    }
  }
  for (const int output : wanted) {
    tape.outputs.push_back(moved[output]);
  }
  for (const auto& [step, name] : names) {
    if (needed[step]) {
      tape.names[moved[step]] = name;
    }
  }
  return tape;
}

TapeBuilder::TapeBuilder(int inputs) {
  tape_.inputs = inputs;
  tape_.steps.assign(inputs, {Op::input});
}

TapeBuilder::TapeBuilder(Tape tape) : tape_(std::move(tape)) {
  for (int i = tape_.inputs; i < static_cast<int>(tape_.steps.size()); ++i) {
    const Step& step = tape_.steps[i];
    known_.try_emplace({step.op, step.operands, step.value, step.source, step.half}, i);
  }
}

int TapeBuilder::constant(double value) { return add({Op::constant, {-1, -1, -1}, value}); }

int TapeBuilder::add(Op op, int a, int b, int c) { return add({op, {a, b, c}}); }

int TapeBuilder::simplified(const Step& step) {
  const auto is_constant = [&](int i) { return i < 0 || tape_.steps[i].op == Op::constant; };
  const auto value = [&](int i) { return i < 0 ? 0.0 : tape_.steps[i].value; };
  const auto is = [&](int i, double number) { return is_constant(i) && value(i) == number; };
  const auto [a, b, c] = step.operands;
  if (!is_comparison(step.op) && is_constant(a) && is_constant(b) && is_constant(c)) {
    const double folded = apply(step.op, value(a), value(b), value(c));
    return std::isfinite(folded) ? constant(folded) : -1;
  }
  switch (step.op) {
    case Op::add:
    case Op::multiply: {
      const double neutral = step.op == Op::add ? 0.0 : 1.0;
      if (step.op == Op::multiply && (is(a, 0.0) || is(b, 0.0))) {
        return constant(0.0);
      }
      if (is(a, neutral)) {
        return b;
      }
      return is(b, neutral) ? a : -1;
    }
    case Op::subtract:
      if (is(a, 0.0)) {
        return add(Op::negate, b);
      }
      return is(b, 0.0) ? a : -1;
    case Op::divide:
      return is(b, 1.0) || is(a, 0.0) ? a : -1;
    case Op::negate:
      return tape_.steps[a].op == Op::negate ? tape_.steps[a].operands[0] : -1;
    case Op::select: {
      const Step& test = tape_.steps[a];
      if (is_constant(test.operands[0]) && is_constant(test.operands[1])) {
        return apply(test.op, value(test.operands[0]), value(test.operands[1]), 0.0) > 0.0 ? b : c;
      }
      return b == c ? b : -1;
    }
    default:
      return -1;
  }
}

int TapeBuilder::add(Step step) {
  if (const int simpler = is_arithmetic(step.op) ? simplified(step) : -1; simpler >= 0) {
    return simpler;
  }
  auto operands = step.operands;
  if (step.op == Op::add || step.op == Op::multiply) {
    std::sort(operands.begin(), operands.begin() + 2);
  }
  const auto [entry, is_new] =
      known_.try_emplace({step.op, operands, step.value, step.source, step.half},
                         static_cast<int>(tape_.steps.size()));
  if (is_new) {
    tape_.steps.push_back(step);
  }
  return entry->second;
}

void TapeBuilder::name(int step, const std::string& name) {
  if (step >= tape_.inputs && tape_.steps[step].op != Op::constant) {
    tape_.names.try_emplace(step, name);
  }
}

Exprs replay(const Tape& tape, std::span<const Expr> inputs) {
  if (inputs.size() != static_cast<std::size_t>(tape.inputs)) {
    throw std::invalid_argument(
        std::format("the formula takes {} values, but got {}", tape.inputs, inputs.size()));
  }
  Exprs values(inputs.begin(), inputs.end());
  for (std::size_t i = inputs.size(); i < tape.steps.size(); ++i) {
    const Step& step = tape.steps[i];
    Exprs operands;
    for (int k = 0; k < info(step.op).operands; ++k) {
      operands.push_back(values[step.operands[k]]);
    }
    const Expr value = step.op == Op::constant ? Expr(step.value) : operation(step.op, operands);
    const auto name = tape.names.find(static_cast<int>(i));
    const bool keeps_name = name != tape.names.end() && value.node()->op != Op::constant;
    values.push_back(keeps_name ? let(name->second, value) : value);
  }
  Exprs outputs;
  for (const int output : tape.outputs) {
    outputs.push_back(values[output]);
  }
  return outputs;
}

std::vector<double> evaluate(const Tape& tape, std::span<const double> inputs,
                             std::span<const TextureView> textures) {
  thread_local std::vector<double> values;
  values.resize(std::max(values.size(), tape.steps.size()));
  std::copy(inputs.begin(), inputs.end(), values.begin());
  evaluate_steps(tape, textures, values, [](const Step&, double value) { return value; });
  std::vector<double> outputs(tape.outputs.size());
  std::transform(tape.outputs.begin(), tape.outputs.end(), outputs.begin(),
                 [&](int output) { return values[output]; });
  return outputs;
}

}  // namespace shadefit::expr
