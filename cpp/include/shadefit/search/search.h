// Finds a formula, not just its constants.
//
//   search::Search search(problem, {.max_ops = 6, .seconds = 10});
//   search.run();
//   const fit::Fit best = search.front().back();
#pragma once

#include <memory>

#include "shadefit/fit/fit.h"

namespace shadefit::search {

inline constexpr int kMaxOps = 96;

struct Options {
  /// The budget, in which a transcendental counts `transcendental_price` times.
  int max_ops = 8;
  int transcendental_price = 1;
  /// It stops at whichever comes first. `seconds` runs from the constructor to the end of `front`.
  /// Stopped by `steps` (candidate formulas), the result is the
  /// same for a seed at any thread count, on one instruction set.
  double seconds = 10.0;
  std::uint64_t steps = UINT64_MAX;
  std::uint64_t seed = 0;
  /// It minimises the mean of |error|^power, as a fit does.
  int power = fit::kMinimax;
  /// A formula of the inputs to begin from, which may be over the budget. If it is within it, the
  /// result is no worse. A traced target is a start too.
  std::optional<expr::Tape> start = std::nullopt;
};

/// Anneals straight-line programs of GPU operations on all cores, fitting each one's constants.
/// Beside random edits, it adds the terms that the residual asks for, and drops those that matter
/// least.
class Search {
 public:
  /// The problem's model and parameters are ignored.
  Search(fit::Problem problem, const Options& options);
  ~Search();
  Search(const Search&) = delete;
  Search& operator=(const Search&) = delete;

  /// If it is interrupted, what it found so far stays.
  void run();
  /// The best formula at each price that beats all cheaper ones, cheapest first. Their constants
  /// are fitted in full, and none has a pole or a NaN in the domain.
  [[nodiscard]] std::vector<fit::Fit> front() const;
  [[nodiscard]] std::uint64_t steps_taken() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace shadefit::search
