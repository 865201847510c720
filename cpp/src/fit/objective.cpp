#include "fit/objective.h"

#include <algorithm>
#include <numeric>

#include "fit/gram_kernel.h"
#include "shadefit/parallel/parallel.h"

namespace shadefit::fit {
namespace {

using expr::Tape;

constexpr std::size_t kBlock = expr::Machine<double>::kBlock;

Tape trace_model(const Problem& problem, const Model& model) {
  Exprs x;
  Exprs c;
  for (const Variable& input : problem.inputs) {
    x.push_back(expr::input(input.name));
  }
  for (const Parameter& parameter : problem.parameters) {
    c.push_back(expr::input(parameter.name));
  }
  const Exprs outputs = model(x, c);
  x.insert(x.end(), c.begin(), c.end());
  return expr::lower(x, outputs);
}

std::vector<bool> parameter_mask(const Tape& tape, std::size_t inputs) {
  std::vector<bool> mask(inputs, false);
  mask.resize(tape.inputs, true);
  return mask;
}

expr::Schedule schedule_of(const Tape& tape, std::size_t inputs) {
  return {tape, parameter_mask(tape, inputs), expr::Arithmetic::reproducible};
}

Tape with_divisors(Tape tape, std::size_t inputs) {
  const std::vector<bool> fitted = tape.dependents(parameter_mask(tape, inputs));
  for (const expr::Step& step : tape.steps) {
    if (step.op == expr::Op::divide && fitted[step.operands[1]]) {
      tape.outputs.push_back(step.operands[1]);
    }
  }
  return tape;
}

bool has_constant_gradients(const Tape& tape, std::size_t inputs) {
  const Tape slopes = expr::with_gradients(tape, static_cast<int>(inputs));
  const std::vector<bool> fitted = slopes.dependents(parameter_mask(tape, inputs));
  const std::size_t stride = slopes.outputs.size() / tape.outputs.size();
  for (std::size_t i = 0; i < slopes.outputs.size(); ++i) {
    if (i % stride != 0 && fitted[slopes.outputs[i]]) {
      return false;
    }
  }
  return true;
}

}  // namespace

Compiled::Compiled(const Problem& problem, const Model& model)
    : Compiled(trace_model(problem, model), problem.inputs.size()) {}

Compiled::Compiled(const Tape& traced, std::size_t input_count)
    : tape(traced),
      inputs(input_count),
      outputs(traced.outputs.size()),
      values(schedule_of(with_divisors(traced, inputs), inputs)),
      gradients(schedule_of(expr::with_gradients(traced, static_cast<int>(inputs)), inputs)),
      is_linear(has_constant_gradients(traced, inputs)) {}

Term::Term(const Compiled& compiled, Dataset data, bool one_sided)
    : compiled_(&compiled), data_(std::move(data)), one_sided_(one_sided) {
  const std::size_t rows = data_.mass.size();
  data_.append(data_.rows(std::vector<std::size_t>((kBlock - rows % kBlock) % kGramLanes, 0)));
  for (std::size_t row = 0; row < data_.mass.size(); ++row) {
    data_.mass[row] = row < rows ? sqrt(data_.mass[row]) : 0.0;
  }
}

void Term::add_to(Quadratic& total, const Column& constants, int power, double scale) const {
  const std::size_t n = total.gradient.size();
  const expr::Schedule& schedule = n > 0 ? compiled_->gradients : compiled_->values;
  const std::size_t divisors = n > 0 ? 0 : schedule.output_offsets.size() - compiled_->outputs;
  Column uniforms(compiled_->inputs);
  uniforms.insert(uniforms.end(), constants.begin(), constants.end());

  struct Partial {
    Column sums;
    std::vector<std::size_t> positives;
  };
  const std::size_t points = data_.mass.size();
  const std::size_t grain = kBlock * (1 + 32768 / (schedule.instructions.size() + n * n / 2 + 8));
  std::vector<Partial> partials((points + grain - 1) / grain);
  parallel::for_chunks(points, grain, [&](std::size_t begin, std::size_t end) {
    Partial& partial = partials[begin / grain] = {Column((n + 1) * (n + 2) / 2 * kGramLanes),
                                                  std::vector<std::size_t>(divisors)};
    expr::Machine<double> machine(schedule);
    machine.set_uniforms(uniforms);
    std::vector<double*> rows(schedule.output_offsets.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      rows[i] = machine.output(i);
    }
    for (; begin < end; begin += kBlock) {
      const std::size_t count = std::min(kBlock, end - begin);
      machine.load(data_.x, begin, count);
      machine.run(count);
      for (std::size_t i = 0; i < divisors; ++i) {
        const double* divisor = rows[compiled_->outputs + i];
        partial.positives[i] +=
            std::count_if(divisor, divisor + count, [](double d) { return d > 0.0; });
      }
      for (std::size_t i = 0; i < compiled_->outputs; ++i) {
        SHADEFIT_DISPATCH(accumulate_gram)
        ({&rows[i * (n + 1)], n + 1, &data_.y[i][begin], &data_.weights[i][begin],
          &data_.mass[begin], count, 1.0 / scale, power, one_sided_},
         partial.sums.data());
      }
    }
  });

  std::vector<std::size_t> positives(divisors);
  for (const Partial& partial : partials) {
    const double* lanes = partial.sums.data();
    const auto next = [&] {
      lanes += kGramLanes;
      return std::accumulate(lanes - kGramLanes, lanes, 0.0);
    };
    total.cost += next() / power;
    for (std::size_t i = 0; i < n; ++i) {
      total.gradient[i] += next();
      for (std::size_t j = 0; j <= i; ++j) {
        total.hessian[j * n + i] = total.hessian[i * n + j] += (power - 1) * next();
      }
    }
    std::transform(positives.begin(), positives.end(), partial.positives.begin(), positives.begin(),
                   std::plus());
  }
  const auto changes_sign = [&](std::size_t count) { return count != 0 && count != points; };
  if (std::isnan(total.cost) || std::any_of(positives.begin(), positives.end(), changes_sign)) {
    total.cost = kInfinity;
  }
}

namespace {

Quadratic sum_terms(const Objective& objective, const Column& constants, std::size_t n) {
  Quadratic total{0.0, Column(n), Column(n * n)};
  objective.errors.add_to(total, constants, objective.power, objective.scale);
  for (const Term& penalty : objective.penalties) {
    penalty.add_to(total, constants, kLeastSquares, objective.scale);
  }
  return total;
}

}  // namespace

double Objective::cost(const Column& constants) const {
  return sum_terms(*this, constants, 0).cost;
}

Quadratic Objective::expand(const Column& constants) const {
  return sum_terms(*this, constants, constants.size());
}

}  // namespace shadefit::fit
