#include "fit/solve.h"

#include <algorithm>
#include <format>
#include <stdexcept>

#include "fit/held_out.h"
#include "fit/measure.h"
#include "fit/shader_form.h"
#include "fit/starts.h"
#include "shadefit/expr/interval.h"

namespace shadefit::fit {
namespace {

constexpr std::string_view kNotFinite = "the model has a pole or a NaN in the domain";

Fit unmeasured(const Fitter& fitter, Form form) {
  const Problem& problem = fitter.problem();
  return {.name = problem.name,
          .about = problem.about,
          .inputs = problem.inputs,
          .parameter_names = std::move(form.names),
          .constants = std::move(form.constants),
          .model = std::move(form.model),
          .relative = problem.relative,
          .preview = {},
          .precision = problem.precision};
}

Form own_form(const Fitter& fitter, const Column& constants) {
  return {names_of(fitter.problem().parameters), constants, fitter.model()};
}

std::optional<Fit> for_shader(const Fitter& fitter, const Dataset& data, Form form) {
  Fit fit = unmeasured(fitter, std::move(form));
  if (!make_finite(fitter, fit)) {
    return std::nullopt;
  }
  const auto finished = [&](Fit candidate) {
    keep_within(fitter.problem().bounds, candidate);
    measure(fitter.sampler(), candidate);
    return candidate;
  };
  if (fit.precision == expr::Precision::half) {
    Fit tuned = fit;
    tune_to_precision(fitter, data, tuned);
    std::ranges::transform(fit.constants, fit.constants.begin(), round_to_half);
    const Fit plain = finished(fit);
    tuned = make_finite(fitter, tuned) ? finished(tuned) : plain;
    const bool is_by_max = fitter.options().power > kLeastSquares && fitter.problem().pins.empty();
    return is_by_max && plain.max_error < tuned.max_error ? plain : tuned;
  }
  return finished(fit);
}

/// The least error may lie on the very edge of a pole. A small step back towards the start clears
/// it.
std::optional<Fit> backed_off(const Fitter& fitter, const Dataset& data, Column& constants) {
  const Problem& problem = fitter.problem();
  const double least = expr::format_of(problem.precision).epsilon;
  for (int units = 4; units < 1000 && problem.pins.empty(); units *= 4) {
    const double share = units * least;
    Column moved = constants;
    for (auto&& [value, parameter] : std::views::zip(moved, problem.parameters)) {
      const double reach = share * abs(value);
      value += clamp(centre_of(parameter) - value, -reach, reach);
    }
    if (auto fit = for_shader(fitter, data, own_form(fitter, moved))) {
      constants = moved;
      return fit;
    }
  }
  return std::nullopt;
}

}  // namespace

std::expected<Fit, std::string> deliver(const Fitter& fitter, Dataset& data, Column& constants,
                                        const Rewriter& rewriter) {
  if (std::string fault = fitter.finish(data, constants); !fault.empty()) {
    return std::unexpected(std::move(fault));
  }
  const double rounding = 2.0 * expr::format_of(fitter.problem().precision).epsilon *
                          (fitter.problem().relative ? 1.0 : size_of(data, false));
  std::optional<Fit> best;
  for (Form& form : rewriter ? rewriter(constants) : std::vector{own_form(fitter, constants)}) {
    std::optional<Fit> fit = for_shader(fitter, data, std::move(form));
    if (fit && (!best || 1.02 * fit->max_error + rounding < best->max_error)) {
      best = std::move(fit);
    }
  }
  if (!best && !rewriter) {
    best = backed_off(fitter, data, constants);
  }
  if (!best) {
    const bool is_half = fitter.problem().precision == expr::Precision::half;
    return std::unexpected(std::format("{}{}", kNotFinite, is_half ? ", or overflows a half" : ""));
  }
  best->preview = fitter.sampler().preview();
  return *std::move(best);
}

std::optional<Dataset> certify(const Fitter& fitter, const Dataset& data, const Column& constants,
                               Fit& fit) {
  const Problem& problem = fitter.problem();
  fit.remarks.clear();
  if (problem.table) {
    fit.held_out_error = held_out_error(fitter, constants);
    fit.max_error = max(fit.max_error, fit.held_out_error.value_or(0.0));
    fit.remarks.emplace_back(
        fit.held_out_error ? "the max covers the table's rows when each is held out of the fit"
                           : "it is known only at the table's rows");
  }
  fit.remarks.append_range(constraint_remarks(problem, fit, size_of(data, false)));
  if (!problem.traced_target || problem.table || problem.chart) {
    return std::nullopt;
  }

  // With two inputs a tight bound is worth some seconds. With more it would take minutes, and so
  // it would for an error that is only rounding.
  const bool is_rounding = fit.max_error < 1e-6 * (fit.relative ? 1.0 : size_of(data, false));
  const double usual = problem.inputs.size() == 2 ? 1e8 : 1e7;
  const double steps = fitter.options().proof_effort * (is_rounding ? 2e5 : usual);
  const expr::Maximum worst =
      expr::largest_error(fit.code(), fit.precision, *problem.traced_target, fit.relative,
                          fit.box(), {1.05 * fit.max_error, steps});
  std::optional<Dataset> missed;
  if (worst.reached > fit.max_error && !fitter.sampler().is_exhaustive()) {
    const double sampled = fit.max_error;
    Dataset around = fitter.sampler().cluster(worst.at);
    measure_peaks(around, false, fit);
    missed = fit.max_error > 1.1 * sampled ? std::optional(std::move(around)) : std::nullopt;
  }
  fit.proven_error =
      std::isfinite(worst.bound) ? std::optional(max(worst.bound, fit.max_error)) : std::nullopt;
  return missed;
}

Fit solve(const Problem& problem, const Options& options, const Rewriter& rewriter) {
  const Fitter fitter(problem, options);
  const Dataset training = fitter.sampler().training();
  std::string fault(kNotFinite);
  for (Column constants : fitter.explore(training)) {
    Dataset data = training;
    std::optional<Fit> best;
    // A proof may find a narrow feature of the target. The fit is then told of it, and tries again.
    for (int round = 0; round < 4; ++round) {
      auto fit = deliver(fitter, data, constants, rewriter);
      if (!fit) {
        fault = fit.error();
        break;
      }
      std::optional<Dataset> missed = certify(fitter, data, constants, *fit);
      if (!best || fit->max_error < best->max_error) {
        best = *std::move(fit);
      }
      if (!missed || options.power != kMinimax) {
        break;
      }
      missed->mass.assign(missed->mass.size(), 1.0 / static_cast<double>(data.mass.size()));
      data.append(*missed);
    }
    if (best) {
      return *std::move(best);
    }
  }
  throw std::invalid_argument(
      std::format("{}: {}, from every start. Change the model, or its parameters' bounds or starts",
                  problem.name, fault));
}

Fit solve(const Problem& problem, const Options& options) {
  return solve(problem, options, nullptr);
}

Fit assess(const Problem& problem, const Column& constants, const Options& options) {
  if (constants.size() != problem.parameters.size()) {
    throw std::invalid_argument(std::format("{} has {} parameters, but got {} constants",
                                            problem.name, problem.parameters.size(),
                                            constants.size()));
  }
  const Fitter fitter(problem, options);
  Fit fit = unmeasured(fitter, own_form(fitter, constants));
  measure(fitter.sampler(), fit);
  fit.preview = fitter.sampler().preview();
  return fit;
}

}  // namespace shadefit::fit
