#include "search/program.h"

#include <algorithm>
#include <memory>
#include <span>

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

}  // namespace

Program& Program::operator=(const Program& other) {
  if (this != &other) {
    inputs = other.inputs;
    outputs = other.outputs;
    size = other.size;
    std::ranges::copy(other.results, results);
    std::uninitialized_copy_n(other.lines, size, lines);
  }
  return *this;
}

Source Program::append(const Line& line) {
  std::construct_at(lines + size, line);
  return value_of(inputs + size++);
}

void Program::reorder() {
  Program sorted(inputs, outputs);
  std::vector<int> moved(inputs + size, -1);
  // GCC 15, which builds the Windows wheel, crashes on members in a recursive lambda.
  const Program& old = *this;
  const auto place = [&](this const auto& self, int value) -> int {
    if (value >= old.inputs && moved[value] < 0) {
      Line line = old.lines[value - old.inputs];
      for (int k = 0; k < 3; ++k) {
        line.operands[k].value = k < operand_count(line.kind) ? self(line.operands[k].value) : -1;
      }
      moved[value] = sorted.append(line).value;
    }
    return value < old.inputs ? value : moved[value];
  };
  std::transform(results, results + outputs, sorted.results, place);
  *this = sorted;
}

std::bitset<kMaxValues> Program::dependents_of(int value) const {
  std::bitset<kMaxValues> depends;
  depends[value] = true;
  for (int i = std::max(0, value - inputs); i < size; ++i) {
    for (const Source& source : std::span(lines[i].operands, operand_count(lines[i].kind))) {
      if (!source.is_constant() && depends[source.value]) {
        depends[inputs + i] = true;
      }
    }
  }
  return depends;
}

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

std::optional<expr::Tape> Program::tape() const {
  const Column values = constants();
  Exprs all(inputs + values.size());
  std::ranges::generate(all, [] { return expr::input("x"); });
  return expr::lower(all,
                     trace({all.begin(), all.begin() + inputs}, {all.begin() + inputs, all.end()}))
      .with_constants(values);
}

void guard_roots(Program& program) {
  for (Line& line : std::span(program.lines, program.size)) {
    if (line.kind == Kind::sqrt && line.operands[0].value >= program.inputs) {
      line.operands[0] = {line.operands[0].value, false, true};
    }
  }
}

}  // namespace shadefit::search
