// A function together with its domain: the thing that is called on arrays, emitted and tested.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "shadefit/eval/machine.h"
#include "shadefit/eval/strided.h"
#include "shadefit/expr/cost.h"
#include "shadefit/expr/domain.h"
#include "shadefit/expr/trace.h"

namespace shadefit::expr {

/// One array that a caller passes: a scalar or vector parameter, a field of a struct, or a texture.
struct Argument {
  std::string name;
  /// The function's parameter that it is, or is a field of.
  int parameter = 0;
  /// For a texture, its dimensions.
  int lanes = 1;
  Domain domain;
};

/// A tape with the conditions under which its results hold.
struct GuardedTape {
  /// It has a further output for each check.
  Tape tape;
  /// Of each input that has one.
  std::vector<std::optional<Range>> ranges;
  std::vector<Range> checks;

  [[nodiscard]] std::span<const int> checked_steps() const {
    return std::span(tape.outputs).last(checks.size());
  }
};

class Formula {
 public:
  /// Throws std::invalid_argument if an argument has no domain.
  Formula(FunctionPtr function, const Domains& domains);

  template <class Result, class... Args>
  Formula(Result (*formula)(Args...), const Domains& domains) : Formula(trace(formula), domains) {}

  [[nodiscard]] const FunctionPtr& function() const { return function_; }
  [[nodiscard]] const std::vector<Argument>& arguments() const { return arguments_; }
  [[nodiscard]] const std::vector<Argument>& textures() const { return textures_; }
  /// One unnamed field, unless the result is a struct.
  [[nodiscard]] const std::vector<Field>& results() const { return results_; }
  /// From every lane of the arguments to every lane of the results.
  [[nodiscard]] const Tape& tape() const { return tape_; }
  [[nodiscard]] Cost cost() const;
  /// How far half precision takes it from its exact value: see worst_rounding. It is found once.
  [[nodiscard]] double half_error() const;
  /// Whether a point, given by its lanes, is in the domain.
  [[nodiscard]] bool accepts(std::span<const double> lanes) const;
  /// The domains that it was made with.
  [[nodiscard]] Domains domains() const;

  /// One point. Like the calls below, it throws std::invalid_argument outside the domain.
  [[nodiscard]] Column operator()(std::span<const double> lanes,
                                  std::span<const TextureView> textures = {}) const;
  /// Columns of points, on all threads.
  [[nodiscard]] Columns operator()(const Columns& lanes,
                                   std::span<const TextureView> textures = {}) const;
  /// Inputs of any layout, on all threads, in the precision of the outputs. Those are packed in C
  /// order, with the lanes of a vector side by side; only their last stride is read. They are
  /// float32 or float64, and do not overlap the inputs.
  void evaluate(std::span<const std::size_t> shape, std::span<const Strided> inputs,
                std::span<const Strided> outputs, std::span<const TextureView> textures) const;

  /// Valid points spread over the domain, many of them on its edges, exact in float32.
  [[nodiscard]] Columns sample_domain(std::size_t count, std::uint64_t seed) const;

 private:
  FunctionPtr function_;
  std::vector<Argument> arguments_;
  std::vector<Argument> textures_;
  std::vector<Field> results_;
  /// The argument of each input lane.
  std::vector<int> lane_owners_;
  Tape tape_;
  GuardedTape guarded_;
  /// For each of its checks.
  std::vector<std::string> complaints_;
  std::shared_ptr<const Schedule> all_varying_;
  /// The steps that the checks need.
  Tape margins_;
  /// Negative until it is known. Copies share it.
  std::shared_ptr<std::atomic<double>> half_error_ = std::make_shared<std::atomic<double>>(-1.0);
};

/// Formulas from templates or from define(), which share their domains.
template <class... Functions>
std::vector<Formula> formulas_of(const Domains& domains, const Functions&... functions) {
  return {Formula(functions, domains)...};
}

}  // namespace shadefit::expr
