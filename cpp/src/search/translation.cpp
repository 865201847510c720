// From a tape to a program that a search can start from.
#include <algorithm>
#include <numeric>
#include <ranges>

#include "search/program.h"
#include "shadefit/eval/machine.h"

namespace shadefit::search {
namespace {

using expr::Op;

Source negated(Source source) {
  source.negate = !source.is_constant() && !source.negate;
  source.constant = -source.constant;
  return source;
}

class Translator {
 public:
  Translator(const expr::Tape& tape, const Columns& points)
      : tape_(tape),
        program_(tape.inputs, static_cast<int>(tape.outputs.size())),
        uses_(tape.steps.size()) {
    expr::Tape all = tape;
    all.outputs =
        std::views::iota(0, static_cast<int>(tape.steps.size())) | std::ranges::to<std::vector>();
    for (const Column& values : expr::evaluate_columns(all, points)) {
      means_.push_back(std::reduce(values.begin(), values.end()) /
                       static_cast<double>(values.size()));
    }
    for (const expr::Step& step : tape.steps) {
      for (const int operand : step.operands | std::views::take(expr::info(step.op).operands)) {
        ++uses_[operand];
      }
    }
    for (const int output : tape.outputs) {
      ++uses_[output];
    }
  }

  std::optional<Program> run() {
    // No step takes more lines than this.
    constexpr int kRoom = 12;
    for (const auto& [i, step] : tape_.steps | std::views::enumerate) {
      if (program_.size + kRoom > kMaxLines) {
        return std::nullopt;
      }
      sources_.push_back(i < tape_.inputs ? value_of(static_cast<int>(i))
                                          : translate(step, means_[i]));
    }
    for (const auto [i, output] : tape_.outputs | std::views::enumerate) {
      const Source& source = sources_[output];
      const bool is_plain = source.value >= tape_.inputs && !source.negate && !source.absolute;
      program_.results[i] = is_plain               ? source.value
                            : source.is_constant() ? sum(value_of(0), number(0.0), source).value
                                                   : sum(source, number(1.0), number(0.0)).value;
    }
    program_.prune();
    return program_;
  }

 private:
  Source sum(const Source& a, const Source& b, const Source& c) {
    if (a.is_constant() && b.is_constant()) {
      const Source product = number(a.constant * b.constant);
      return c.is_constant() ? number(product.constant + c.constant) : sum(c, number(1.0), product);
    }
    return program_.append({Kind::fma, false, {a, b, c}});
  }
  Source product(const Source& a, const Source& b) { return sum(a, b, number(0.0)); }
  Source function(Kind kind, const Source& a, const Source& b = {}) {
    return program_.append({kind, false, {a, b}});
  }

  /// The line of a step that has no other user, so that it can take on more work.
  Line* own_line(int step) {
    const Source& source = sources_[step];
    const expr::Step& origin = tape_.steps[step];
    const bool is_made_here = origin.op != Op::select && origin.op != Op::abs &&
                              (origin.op != Op::negate || own_line(origin.operands[0]) != nullptr);
    return uses_[step] == 1 && is_made_here && source.value >= tape_.inputs
               ? &program_.lines[source.value - tape_.inputs]
               : nullptr;
  }

  Source add(const expr::Step& step) {
    const Source terms[] = {sources_[step.operands[0]], step.op == Op::subtract
                                                            ? negated(sources_[step.operands[1]])
                                                            : sources_[step.operands[1]]};
    for (const int k : {0, 1}) {
      const Line* line = own_line(step.operands[k]);
      if (line != nullptr && line->kind == Kind::fma && !line->saturate &&
          line->operands[2].is_constant() && line->operands[2].constant == 0.0) {
        const Source& first = line->operands[0];
        return sum(terms[k].negate ? negated(first) : first, line->operands[1], terms[1 - k]);
      }
    }
    return sum(terms[0], number(1.0), terms[1]);
  }

  Source translate(const expr::Step& step, double mean) {
    const auto operand = [&](int k) {
      return step.operands[k] < 0 ? Source{} : sources_[step.operands[k]];
    };
    const Source a = operand(0);
    const Source b = operand(1);
    if (step.op == Op::select) {
      return means_[step.operands[0]] > 0.5 ? b : operand(2);
    }
    if (a.is_constant() && b.is_constant()) {
      return number(step.op == Op::constant ? step.value : mean);
    }
    switch (step.op) {
      case Op::negate:
        return negated(a);
      case Op::abs:
        return {a.value, false, true};
      case Op::saturate: {
        const Line* line = a.negate ? nullptr : own_line(step.operands[0]);
        const Line plain =
            line != nullptr ? *line : Line{Kind::fma, false, {a, number(1.0), number(0.0)}};
        return program_.append(
            {plain.kind, true, {plain.operands[0], plain.operands[1], plain.operands[2]}});
      }
      case Op::add:
      case Op::subtract:
        return add(step);
      case Op::multiply:
        return product(a, b);
      case Op::divide: {
        const Source inverse =
            b.is_constant() ? number(1.0 / b.constant) : function(Kind::reciprocal, b);
        return a.is_constant() && a.constant == 1.0 ? inverse : product(a, inverse);
      }
      case Op::min:
      case Op::max:
        return function(step.op == Op::min ? Kind::min : Kind::max, a.is_constant() ? b : a,
                        a.is_constant() ? a : b);
      case Op::exp:
        return function(Kind::exp2, product(a, number(std::numbers::log2e)));
      case Op::log:
        return product(function(Kind::log2, a), number(std::numbers::ln2));
      case Op::pow: {
        const Source logarithm = a.is_constant()
                                     ? number(log2(a.constant))
                                     : function(Kind::log2, function(Kind::max, a, number(1e-9)));
        return function(Kind::exp2, product(logarithm, b));
      }
      case Op::acos: {
        // A root of 1 - a has the right shape at 1. The search fits the rest.
        const Source root = function(Kind::sqrt, sum(a, number(-1.0), number(1.0)));
        return product(root, sum(a, number(-0.16), number(0.5 * kPi)));
      }
      case Op::floor:
        return sum(a, number(1.0), number(-0.5));
      case Op::atan2: {
        const Source ratio = b.is_constant() ? a : product(a, function(Kind::reciprocal, b));
        return product(ratio, function(Kind::inverse_sqrt,
                                       sum(ratio, product(ratio, number(0.62)), number(1.0))));
      }
      default: {
        const auto* same = std::ranges::find(kFunctionOps, step.op);
        return same == std::end(kFunctionOps)
                   ? number(mean)
                   : function(
                         static_cast<Kind>(std::to_underlying(Kind::sqrt) + (same - kFunctionOps)),
                         a);
      }
    }
  }

  const expr::Tape& tape_;
  Program program_;
  std::vector<int> uses_;
  Column means_;
  std::vector<Source> sources_;
};

}  // namespace

std::optional<Program> program_from(const expr::Tape& tape, const Columns& points) {
  return Translator(tape, points).run();
}

}  // namespace shadefit::search
