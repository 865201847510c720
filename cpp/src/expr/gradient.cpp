// Reverse-mode differentiation of a tape, into more steps of the same tape.
#include "shadefit/expr/tape.h"

namespace shadefit::expr {
namespace {

/// Keeps the slopes of sqrt, acos and pow finite at the ends of their domains.
constexpr double kTiny = 1e-30;

/// A step of a tape under construction, with arithmetic that adds steps.
struct Term {
  TapeBuilder* tape;
  int step;

  [[nodiscard]] Term with(Op op, Term b = {nullptr, -1}, Term c = {nullptr, -1}) const {
    return {tape, tape->add(op, step, b.step, c.step)};
  }
  [[nodiscard]] Term number(double value) const { return {tape, tape->constant(value)}; }
  Term operator-() const { return with(Op::negate); }
  Term operator+(Term b) const { return with(Op::add, b); }
  Term operator-(Term b) const { return with(Op::subtract, b); }
  Term operator*(Term b) const { return with(Op::multiply, b); }
  Term operator/(Term b) const { return with(Op::divide, b); }
};

/// What the step `y`, whose own adjoint is `g`, adds to the adjoint of its operand `k`.
Term pull_back(Term y, Term g, int k) {
  const Step step = (*y.tape)[y.step];
  const Term a{y.tape, step.operands[0]};
  const Term b{y.tape, step.operands[1]};
  const Term zero = y.number(0.0);
  const Term one = y.number(1.0);
  const auto positive = [&](Term x) { return x.with(Op::max, y.number(kTiny)); };
  const auto gate = [&](Term condition, bool when) {
    return condition.with(Op::select, when ? g : zero, when ? zero : g);
  };
  switch (step.op) {
    case Op::negate:
      return -g;
    case Op::abs:
      return a.with(Op::less, zero).with(Op::select, -g, g);
    case Op::saturate:
      return gate(zero.with(Op::less_equal, a * (one - a)), true);
    case Op::sqrt:
      return g * (y.number(0.5) / positive(y));
    case Op::inverse_sqrt:
      return g * (y.number(-0.5) * y * (y * y));
    case Op::exp2:
      return g * (y * y.number(std::numbers::ln2));
    case Op::log2:
      return g * (y.number(std::numbers::log2e) / a);
    case Op::exp:
      return g * y;
    case Op::log:
      return g / a;
    case Op::sin:
      return g * a.with(Op::cos);
    case Op::cos:
      return -(g * a.with(Op::sin));
    case Op::acos:
      return -(g * positive(one - a * a).with(Op::inverse_sqrt));
    case Op::atan2:
      return g * (k == 0 ? b : -a) / positive(a * a + b * b);
    case Op::pow:
      return k == 0 ? g * b * positive(a).with(Op::pow, b - one)
                    : g * y * positive(a).with(Op::log);
    case Op::add:
      return g;
    case Op::subtract:
      return k == 0 ? g : -g;
    case Op::multiply:
      return g * (k == 0 ? b : a);
    case Op::divide:
      return k == 0 ? g / b : -(g / b * y);
    case Op::min:
      return gate(a.with(Op::less_equal, b), k == 0);
    case Op::max:
      return gate(b.with(Op::less_equal, a), k == 0);
    case Op::select:
      return k == 0 ? zero : gate(a, k == 1);
    default:
      return zero;
  }
}

}  // namespace

Tape with_gradients(const Tape& tape, int first_input) {
  std::vector<bool> wanted(tape.inputs);
  std::fill(wanted.begin() + first_input, wanted.end(), true);
  const std::vector<bool> active = tape.dependents(wanted);

  TapeBuilder builder(tape);
  const int zero = builder.constant(0.0);
  std::vector<int> outputs;
  for (const int output : tape.outputs) {
    std::vector<int> adjoints(tape.steps.size(), zero);
    adjoints[output] = builder.constant(1.0);
    for (int i = output; i >= tape.inputs; --i) {
      for (int k = 0; k < 3 && adjoints[i] != zero; ++k) {
        if (const int operand = tape.steps[i].operands[k]; operand >= 0 && active[operand]) {
          const Term share = pull_back({&builder, i}, {&builder, adjoints[i]}, k);
          adjoints[operand] = builder.add(Op::add, adjoints[operand], share.step);
        }
      }
    }
    outputs.push_back(output);
    outputs.insert(outputs.end(), adjoints.begin() + first_input, adjoints.begin() + tape.inputs);
  }
  return builder.finish(outputs);
}

}  // namespace shadefit::expr
