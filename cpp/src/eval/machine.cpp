#include "shadefit/eval/machine.h"

#include <algorithm>

#include "eval/machine_kernels.h"
#include "shadefit/parallel/parallel.h"

namespace shadefit::expr {

template <class Real>
Machine<Real>::Machine(const Schedule& schedule, std::span<const TextureView> textures)
    : schedule_(&schedule),
      textures_(textures),
      registers_(new Stripe[schedule.bytes / kStripeBytes]) {}

template <class Real>
void Machine<Real>::set_uniforms(std::span<const double> inputs) {
  Stripe* stripe = registers_.get();
  for (const double value : evaluate(schedule_->prologue, inputs)) {
    std::fill(std::begin(stripe->values), std::end(stripe->values), static_cast<Real>(value));
    ++stripe;
  }
}

template <class Real>
void Machine<Real>::load(const Columns& columns, std::size_t begin, std::size_t count) {
  constexpr std::size_t kStripe = kStripeBytes / sizeof(Real);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    Real* end = std::transform(&columns[i][begin], &columns[i][begin] + count, input(i),
                               [](double value) { return static_cast<Real>(value); });
    std::fill_n(end, (kBlock - count) % kStripe, *input(i));
  }
}

template <class Real>
void Machine<Real>::run(std::size_t count, std::span<const Upcoming> upcoming) {
  const auto& code = schedule_->instructions;
  SHADEFIT_DISPATCH(run_instructions, Real)
  (code.data(), code.data() + code.size(), schedule_->mode,
   reinterpret_cast<std::byte*>(registers_.get()),
   (count * sizeof(Real) + kStripeBytes - 1) / kStripeBytes, textures_.data(), upcoming.data(),
   upcoming.size());
}

template class Machine<float>;
template class Machine<double>;

Columns evaluate_columns(const Tape& tape, const Columns& inputs, std::span<const double> constants,
                         std::span<const TextureView> textures) {
  Column uniforms(inputs.size());
  uniforms.insert(uniforms.end(), constants.begin(), constants.end());
  std::vector<bool> is_uniform(inputs.size(), false);
  is_uniform.resize(uniforms.size(), true);
  const Schedule schedule(tape, is_uniform, Arithmetic::reproducible);

  Columns outputs(tape.outputs.size(), Column(row_count(inputs)));
  const std::size_t grain = Machine<double>::kBlock * (1 + 8192 / tape.steps.size());
  parallel::for_chunks(row_count(inputs), grain, [&](std::size_t begin, std::size_t end) {
    Machine<double> machine(schedule, textures);
    machine.set_uniforms(uniforms);
    for (; begin < end; begin += Machine<double>::kBlock) {
      const std::size_t count = std::min(Machine<double>::kBlock, end - begin);
      machine.load(inputs, begin, count);
      machine.run(count);
      for (std::size_t i = 0; i < outputs.size(); ++i) {
        std::copy_n(machine.output(i), count, &outputs[i][begin]);
      }
    }
  });
  return outputs;
}

Target target_of(Tape tape) {
  return [tape = std::move(tape)](const Columns& inputs) { return evaluate_columns(tape, inputs); };
}

}  // namespace shadefit::expr
