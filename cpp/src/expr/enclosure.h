// Bounds every step of a tape over one box.
#pragma once

#include <optional>
#include <vector>

#include "expr/drift.h"
#include "expr/taylor.h"

namespace shadefit::expr {

/// The first N inputs are followed by Taylor models, and any others by their intervals alone.
template <int N>
class Enclosure {
 public:
  /// With a precision, the tape's constants must be rounded to it.
  Enclosure(const Tape& tape, std::optional<Precision> precision)
      : tape_(tape),
        precision_(precision),
        models_(tape.steps.size()),
        drifts_(tape.steps.size()) {}

  /// Returns false if some step may be undefined, or may overflow, in the box.
  bool run(std::span<const Span> box) {
    const double largest = format_of(precision_.value_or(Precision::float32)).largest;
    bool is_finite = true;
    for (std::size_t i = 0; i < models_.size(); ++i) {
      const Step& step = tape_.steps[i];
      if (step.op == Op::input || step.op == Op::constant) {
        set_given(i, step.op == Op::input ? box[i] : Span{step.value, step.value});
      } else if (step.op == Op::select) {
        choose(i);
      } else {
        is_finite &= operate(i);
      }
      is_finite &= drifts_[i].computed.magnitude() <= largest;
    }
    return is_finite;
  }

  [[nodiscard]] const Taylor<N>& model(std::size_t output) const {
    return models_[tape_.outputs[output]];
  }
  [[nodiscard]] const Drift& drift(std::size_t output) const {
    return drifts_[tape_.outputs[output]];
  }

 private:
  void set_given(std::size_t i, const Span& span) {
    models_[i] = Taylor<N>::anywhere_in(span);
    if (std::cmp_less(i, std::min(N, tape_.inputs))) {
      std::swap(models_[i].slopes[i], models_[i].slack);
    }
    // A shader is given only values of its own format, so its inputs have no error.
    drifts_[i] = {span, precision_
                            ? Span{rounded(span.low, *precision_), rounded(span.high, *precision_)}
                            : span};
  }

  bool operate(std::size_t i) {
    const Step& step = tape_.steps[i];
    const int a = step.operands[0];
    const int b = step.operands[1] < 0 ? a : step.operands[1];
    const Span& exact = (models_[i] = Taylor<N>::of(step.op, models_[a], models_[b], a == b)).span;
    if (!precision_) {
      drifts_[i] = {exact, exact};
    } else if (is_comparison(step.op)) {
      const Span gap = Taylor<N>::difference(models_[a], models_[b])
                           .span.widened(drifts_[a].error + drifts_[b].error);
      const Span computed = span_of(step.op, drifts_[a].computed, drifts_[b].computed)
                                .narrowed(span_of(step.op, gap, {0.0, 0.0}));
      const bool may_differ = drifts_[a].error + drifts_[b].error > 0.0;
      drifts_[i] = {exact, computed, may_differ ? computed.joined(exact).width() : 0.0};
    } else {
      drifts_[i] = drift_of(step.op, drifts_[a], drifts_[b], a == b, exact, *precision_);
    }
    return is_defined(step.op, drifts_[a].computed, drifts_[b].computed);
  }

  void choose(std::size_t i) {
    const auto [test, a, b] = tape_.steps[i].operands;
    const auto arm = [&](const Span& condition) { return condition.low > 0.0 ? a : b; };
    const Drift& condition = drifts_[test];
    const Span either = condition.exact.joined(condition.computed);
    models_[i] = condition.exact.width() > 0.0 ? Taylor<N>::either(models_[a], models_[b])
                                               : models_[arm(condition.exact)];
    if (either.width() == 0.0) {
      drifts_[i] = drifts_[arm(either)];
      return;
    }
    // Rounding may take the other arm, and so cost the whole jump between them.
    const double jump = condition.error > 0.0
                            ? Taylor<N>::difference(models_[a], models_[b]).span.magnitude()
                            : 0.0;
    drifts_[i] = {models_[i].span, drifts_[a].computed.joined(drifts_[b].computed),
                  max(drifts_[a].error, drifts_[b].error) + jump};
  }

  const Tape& tape_;
  std::optional<Precision> precision_;
  std::vector<Taylor<N>> models_;
  std::vector<Drift> drifts_;
};

}  // namespace shadefit::expr
