#include "fit/measure.h"

#include <algorithm>
#include <ranges>

#include "shadefit/math/random.h"

namespace shadefit::fit {
namespace {

/// The most that rounding moves the outputs near each peak. Rounding is noise, so its worst case
/// takes many samples to find, but it needs no values of the target.
Columns rounding_near(const Dataset& peaks, const Fit& fit, const expr::Tape& tape) {
  constexpr std::size_t kNeighbours = 1024;
  const double reach = fit.precision == expr::Precision::half ? 0x1p-6 : 0x1p-9;
  Random random(0);
  Columns near;
  for (const auto& [x, range] : std::views::zip(peaks.x, fit.box())) {
    Column& column = near.emplace_back(x.size() * kNeighbours);
    const double width = reach * (range.high - range.low);
    const Range inside = closed(expr::rounded_towards(range.low, 1.0, fit.precision),
                                expr::rounded_towards(range.high, -1.0, fit.precision));
    for (std::size_t row = 0; row < column.size(); ++row) {
      const double value = x[row / kNeighbours] + random.uniform(-width, width);
      column[row] = clamp(expr::rounded(value, fit.precision), inside.low, inside.high);
    }
  }
  const Columns exact = expr::evaluate_columns(tape, near);
  const Columns rounded = expr::RoundedTape(tape, fit.precision).farthest_from(exact, near);
  Columns most(exact.size(), Column(peaks.mass.size()));
  for (std::size_t i = 0; i < exact.size(); ++i) {
    for (std::size_t row = 0; row < exact[i].size(); ++row) {
      double& kept = most[i][row / kNeighbours];
      kept = max(kept, abs(rounded[i][row] - exact[i][row]));
    }
  }
  return most;
}

}  // namespace

Column emitted_errors(const expr::RoundedTape& code, const Table& rows, bool relative) {
  Column worst(row_count(rows.x));
  for (const auto& [values, truths] : std::views::zip(code.farthest_from(rows.y, rows.x), rows.y)) {
    for (auto&& [largest, value, truth] : std::views::zip(worst, values, truths)) {
      const double error = abs((value - truth) / (relative ? truth : 1.0));
      largest = std::isnan(error) ? kInfinity : max(largest, error);
    }
  }
  return worst;
}

void measure_peaks(const Dataset& peaks, bool is_exhaustive, Fit& fit) {
  // Rounded constants shift the whole curve, so they belong with the smooth part of the error.
  const expr::Tape tape = expr::with_rounded_constants(fit.code(), fit.precision);
  const expr::RoundedTape code(tape, fit.precision);
  const Column seen = emitted_errors(code, {peaks.x, peaks.y}, fit.relative);
  fit.max_error = max(fit.max_error, std::ranges::max(seen));

  const Columns exact = expr::evaluate_columns(tape, peaks.x);
  const Column noise = emitted_errors(code, {peaks.x, exact}, fit.relative);
  if (is_exhaustive || std::ranges::max(noise) < 0.002 * fit.max_error) {
    return;
  }
  const Columns rounding = rounding_near(peaks, fit, tape);
  for (std::size_t i = 0; i < exact.size(); ++i) {
    for (const auto [value, truth, moved] : std::views::zip(exact[i], peaks.y[i], rounding[i])) {
      // A tenth more covers the worse roundings that the samples missed.
      fit.max_error = max(fit.max_error,
                          (abs(value - truth) + 1.1 * moved) / (fit.relative ? abs(truth) : 1.0));
    }
  }
}

void measure(const Sampler& sampler, Fit& fit) {
  const expr::RoundedTape code(fit.code(), fit.precision);
  const auto probes = sampler.probes(2);
  const Columns values = code.farthest_from(probes->y, probes->x);
  double squares = 0.0;
  for (const auto& [column, truths] : std::views::zip(values, probes->y)) {
    for (const auto [value, truth, mass] : std::views::zip(column, truths, probes->mass)) {
      squares += mass > 0.0 ? mass * square((value - truth) / (fit.relative ? truth : 1.0)) : 0.0;
    }
  }
  fit.rms_error = sqrt(squares / static_cast<double>(values.size()));
  fit.max_error = 0.0;
  const auto error_of = [&](const Dataset& points) {
    return emitted_errors(code, {points.x, points.y}, fit.relative);
  };
  measure_peaks(sampler.peaks(*probes, error_of), sampler.is_exhaustive(), fit);
}

}  // namespace shadefit::fit
