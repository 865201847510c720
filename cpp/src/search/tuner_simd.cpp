#include "search/fitting_simd.h"

namespace shadefit::search {

template <simd::Isa>
SHADEFIT_KERNEL Tuned tune(Program& program, const Points& points, const Tuning& tuning,
                           Workspace& workspace) {
  Fitting fitting(program, points, tuning.power, workspace);
  Tuned tuned{fitting.norm()};
  // Newton's step for a power is 1 / (power - 1) of this one, and too timid far from the optimum.
  const double stride = 2.0 / tuning.power;
  double damping = tuning.power > 2 ? 1e-6 : 1e-4;
  for (int iteration = 0; iteration < tuning.iterations && tuned.norm < kInfinity; ++iteration) {
    fitting.linearise();
    double start[kMaxConstants];
    double step[kMaxConstants];
    tuned.noise = fitting.rounding;
    for (int i = 0; i < fitting.count; ++i) {
      start[i] = *fitting.constants[i];
      tuned.noise += start[i] * start[i] * fitting.gram(i, i);
    }
    tuned.noise = (points.epsilon > 1e-6 ? 0.4 : 1.0) * points.epsilon *
                  std::sqrt(tuned.noise / (program.outputs * points.count));

    double trial = kInfinity;
    for (int attempt = 0; attempt < 4 && !(trial < tuned.norm); ++attempt) {
      damping *= attempt == 0 ? 1.0 : 8.0 * attempt;
      fitting.solve(damping, step);
      for (int i = 0; i < fitting.count; ++i) {
        *fitting.constants[i] =
            start[i] + step[i] * (attempt > 0 && tuning.power > 2 ? 0.5 * stride : stride);
      }
      trial = fitting.norm();
    }
    if (!(trial < tuned.norm)) {
      for (int i = 0; i < fitting.count; ++i) {
        *fitting.constants[i] = start[i];
      }
      break;
    }
    const double gain = trial / tuned.norm;
    tuned.norm = trial;
    damping = max(0.1 * damping, 1e-13);
    if (iteration > 0 && (gain > 0.998 || trial * square(square(square(gain))) > tuning.hopeless)) {
      break;
    }
  }
  return tuned;
}

template <simd::Isa>
SHADEFIT_KERNEL void survey(Program& program, const Points& points, Workspace& workspace,
                            Spread* spreads) {
  Fitting(program, points, 2, workspace).norm();
  for (int value = 0; value < program.inputs + program.size; ++value) {
    Spread spread{kInfinity, -kInfinity, 0.0};
    for (int at = 0; at < points.count; ++at) {
      const double x = workspace.values[value][at];
      spread = {min(spread.low, x), max(spread.high, x), spread.mean + x};
    }
    spreads[value] = {spread.low, spread.high, spread.mean / points.count};
  }
}

template Tuned tune<simd::kIsa>(Program&, const Points&, const Tuning&, Workspace&);
template void survey<simd::kIsa>(Program&, const Points&, Workspace&, Spread*);

}  // namespace shadefit::search
