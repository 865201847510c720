#include "search/program.h"

#include <algorithm>
#include <span>
#include <stdexcept>

namespace shadefit::search {
namespace {

Expr compute(Kind kind, const Exprs& in) {
  switch (kind) {
    case Kind::fma:
      return in[0] * in[1] + in[2];
    case Kind::min:
      return min(in[0], in[1]);
    case Kind::max:
      return max(in[0], in[1]);
    case Kind::reciprocal:
      return 1.0 / in[0];
    case Kind::sqrt:
      return sqrt(in[0]);
    case Kind::inverse_sqrt:
      return inverse_sqrt(in[0]);
    case Kind::exp2:
      return exp2(in[0]);
    case Kind::log2:
      return log2(in[0]);
    case Kind::sin:
      return sin(in[0]);
    default:
      return cos(in[0]);
  }
}

expr::Tape tape_with(const Program& program, const Column& constants) {
  Exprs x(program.inputs);
  std::generate(x.begin(), x.end(), [] { return expr::input("x"); });
  return expr::lower(x, program.trace(x, {constants.begin(), constants.end()}));
}

}  // namespace

int Program::price(int transcendental_price) const {
  int total = 0;
  for (const Line& line : std::span(lines, size)) {
    total += is_transcendental(line.kind) ? transcendental_price : 1;
  }
  return total;
}

void Program::prune() {
  bool needed[kMaxValues] = {};
  for (const int result : std::span(results, outputs)) {
    needed[result] = true;
  }
  for (int i = size - 1; i >= 0; --i) {
    for (int k = 0; needed[inputs + i] && k < operand_count(lines[i].kind); ++k) {
      if (!lines[i].operands[k].is_constant()) {
        needed[lines[i].operands[k].value] = true;
      }
    }
  }
  int moved[kMaxValues] = {0, 1, 2, 3};
  int kept = 0;
  for (int i = 0; i < size; ++i) {
    if (needed[inputs + i]) {
      Line& line = lines[kept] = lines[i];
      for (int k = 0; k < 3; ++k) {
        Source& source = line.operands[k];
        source.value =
            k < operand_count(line.kind) && !source.is_constant() ? moved[source.value] : -1;
      }
      moved[inputs + i] = inputs + kept++;
    }
  }
  size = kept;
  for (int& result : std::span(results, outputs)) {
    result = moved[result];
  }
}

Column Program::constants() const {
  Column values;
  for (const Line& line : std::span(lines, size)) {
    for (const Source& source : std::span(line.operands, operand_count(line.kind))) {
      if (source.is_constant()) {
        values.push_back(source.constant);
      }
    }
  }
  return values;
}

Exprs Program::trace(const Exprs& x, const Exprs& c) const {
  Exprs values = x;
  auto next = c.begin();
  for (const Line& line : std::span(lines, size)) {
    Exprs in;
    for (const Source& source : std::span(line.operands, operand_count(line.kind))) {
      Expr operand = source.is_constant() ? *next++ : values[source.value];
      operand = source.absolute ? abs(operand) : operand;
      in.push_back(source.negate ? -operand : operand);
    }
    const Expr result = compute(line.kind, in);
    values.push_back(line.saturate ? saturate(result) : result);
  }
  Exprs chosen;
  for (const int result : std::span(results, outputs)) {
    chosen.push_back(values[result]);
  }
  return chosen;
}

expr::Tape Program::tape() const { return tape_with(*this, constants()); }

bool Program::folds_finitely(const Column& values) const {
  try {
    tape_with(*this, values);
    return true;
  } catch (const std::invalid_argument&) {
    return false;
  }
}

}  // namespace shadefit::search
