// What further terms would gain, and what present ones are worth, without tuning either.
#include "search/fitting_simd.h"

namespace shadefit::search {
namespace {

/// Redundant constants make the Gram matrix singular. This is the damping that they get.
constexpr double kRidge = 1e-11;
constexpr int kTrialsAtOnce = 4;

/// The Cholesky factor of the Gram matrix, with the inverse of each entry on its diagonal.
void factorise(const Fitting& fitting, double* factor) {
  const int n = fitting.count;
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j <= i; ++j) {
      double sum = fitting.gram(i, j);
      for (int k = 0; k < j; ++k) {
        sum -= factor[i * n + k] * factor[j * n + k];
      }
      factor[i * n + j] =
          j < i ? sum * factor[j * n + j]
                : 1.0 / std::sqrt(max(sum, 0.0) + kRidge * fitting.gram(i, i) + 1e-300);
    }
  }
}

/// Makes the constants' rows orthonormal, and takes what they can explain out of the errors' row.
void orthonormalise(const Fitting& fitting, int length, Workspace& workspace) {
  const int n = fitting.count;
  factorise(fitting, workspace.factor);
  double* basis = workspace.rows + length;
  for (int i = 0; i < n; ++i) {
    const double* factor = workspace.factor + i * n;
    B overlap(0.0);
    for (int at = 0; at < length; at += kWidth) {
      B row = load(basis + i * length + at);
      for (int j = 0; j < i; ++j) {
        row = fma(B(-factor[j]), load(basis + j * length + at), row);
      }
      row *= B(factor[i]);
      row.store_aligned(basis + i * length + at);
      overlap = fma(row, load(workspace.rows + at), overlap);
    }
    const B share(-simd::lane_sum(overlap));
    for (int at = 0; at < length; at += kWidth) {
      fma(share, load(basis + i * length + at), load(workspace.rows + at))
          .store_aligned(workspace.rows + at);
    }
  }
}

double sum_of_squares(const double* row, int length) {
  B sum(0.0);
  for (int at = 0; at < length; at += kWidth) {
    sum = fma(load(row + at), load(row + at), sum);
  }
  return simd::lane_sum(sum);
}

/// The derivative of the errors by a trial's new constant.
void write_column(const Program& program, int points, const Screening& screening,
                  const Trial& trial, const Workspace& workspace, double* column) {
  const auto [line, k] = screening.sites[trial.site];
  const Source at_site = line < 0 ? Source{program.results[k]} : program.lines[line].operands[k];
  const Reader factor(trial.scales ? at_site : Source{-1, false, false, 1.0}, workspace);
  const double* site = workspace.sites + trial.site * program.outputs * points;
  for (int first = 0; first < program.outputs * points; first += points) {
    for (int at = 0; at < points; at += kWidth) {
      (load(site + first + at) * load(workspace.values[trial.value] + at) * factor(at))
          .store_aligned(column + first + at);
    }
  }
}

}  // namespace

template <simd::Isa>
SHADEFIT_KERNEL void screen(Program& program, const Points& points, int power, Screening& screening,
                            Workspace& workspace) {
  Fitting fitting(program, points, power, workspace);
  if (!(fitting.norm() < kInfinity)) {
    screening.trial_count = 0;
    return;
  }
  const int length = program.outputs * points.count;
  fitting.linearise(&screening);
  orthonormalise(fitting, length, workspace);
  for (int i = 0; i < screening.extra_count; ++i) {
    const int value = program.inputs + program.size + i;
    if (!run_line(screening.extras[i], value, points.count, workspace)) {
      std::memset(workspace.values[value], 0, points.count * sizeof(double));
    }
  }

  const double error = sum_of_squares(workspace.rows, length);
  alignas(64) double columns[kTrialsAtOnce][kMaxOutputs * kMaxPoints];
  screening.trial_count -= screening.trial_count % kTrialsAtOnce;
  for (Trial* trials = screening.trials; trials < screening.trials + screening.trial_count;
       trials += kTrialsAtOnce) {
    double sizes[kTrialsAtOnce];
    double explained[kTrialsAtOnce] = {};
    for (int t = 0; t < kTrialsAtOnce; ++t) {
      write_column(program, points.count, screening, trials[t], workspace, columns[t]);
      sizes[t] = sum_of_squares(columns[t], length);
    }
    // The first row holds the errors. Two rows a pass keep the multipliers busy.
    for (int row = 0; row <= fitting.count; row += 2) {
      const double* first = workspace.rows + row * length;
      const double* second = row < fitting.count ? first + length : first;
      B sums[2][kTrialsAtOnce];
      for (int t = 0; t < kTrialsAtOnce; ++t) {
        sums[0][t] = sums[1][t] = B(0.0);
      }
      for (int at = 0; at < length; at += kWidth) {
        for (int t = 0; t < kTrialsAtOnce; ++t) {
          sums[0][t] = fma(load(first + at), load(columns[t] + at), sums[0][t]);
          sums[1][t] = fma(load(second + at), load(columns[t] + at), sums[1][t]);
        }
      }
      for (int t = 0; t < kTrialsAtOnce; ++t) {
        (row == 0 ? trials[t].gain : explained[t]) =
            square(simd::lane_sum(sums[0][t])) + (row == 0 ? 0.0 : explained[t]);
        explained[t] += row < fitting.count ? square(simd::lane_sum(sums[1][t])) : 0.0;
      }
    }
    for (int t = 0; t < kTrialsAtOnce; ++t) {
      // A column that the others nearly span would need a step too long for the first order to
      // hold.
      trials[t].gain /= error * (max(sizes[t] - explained[t], 0.0) + 1e-9 * sizes[t]) + 1e-300;
    }
  }
}

template <simd::Isa>
SHADEFIT_KERNEL bool covariance(Program& program, const Points& points, int power,
                                Workspace& workspace, double* matrix) {
  Fitting fitting(program, points, power, workspace);
  if (!(fitting.norm() < kInfinity)) {
    return false;
  }
  fitting.linearise();
  const int n = fitting.count;
  const double* factor = workspace.factor;
  factorise(fitting, workspace.factor);
  for (int column = 0; column < n; ++column) {
    double* x = matrix + column * n;
    for (int i = 0; i < n; ++i) {
      double sum = i == column ? 1.0 : 0.0;
      for (int j = column; j < i; ++j) {
        sum -= factor[i * n + j] * x[j];
      }
      x[i] = sum * factor[i * n + i];
    }
    for (int i = n - 1; i >= 0; --i) {
      x[i] *= factor[i * n + i];
      for (int j = 0; j < i; ++j) {
        x[j] -= factor[i * n + j] * x[i];
      }
    }
  }
  return true;
}

template void screen<simd::kIsa>(Program&, const Points&, int, Screening&, Workspace&);
template bool covariance<simd::kIsa>(Program&, const Points&, int, Workspace&, double*);

}  // namespace shadefit::search
