// One annealing walk over programs.
#pragma once

#include <array>
#include <memory>

#include "search/mutation.h"

namespace shadefit::search {

struct Candidate {
  Program program;
  /// On the working points: a norm close to the max error.
  double score = kInfinity;
};

/// By price.
using Shelf = std::array<Candidate, kMaxOps + 1>;

class Chain {
 public:
  Chain(int inputs, int outputs, const Options& options, std::uint64_t stream);

  /// Takes `steps` steps, and returns the best that it met at each price. When a walk has cooled it
  /// starts another, afresh or from one of `known`.
  Shelf walk(const Points& points, const Shelf& known, std::uint64_t steps, Workspace& workspace);

 private:
  void restart(const Points& points, const Shelf& known, Workspace& workspace);
  void adopt(const Program& program, const Points& points, Workspace& workspace);
  void step(const Points& points, Workspace& workspace);

  int inputs_;
  int outputs_;
  Options options_;
  Random random_;
  Candidate current_;
  /// The current program's score over its least-squares error.
  double peakiness_ = 1.0;
  Spread spreads_[kMaxValues] = {};
  int budget_ = 0;
  double temperature_ = 0.0;
  double cooling_ = 1.0;
  std::uint64_t steps_left_ = 0;
  std::uint64_t steps_taken_ = 0;
};

/// The norm by which candidates are compared.
inline constexpr int kScorePower = 8;

}  // namespace shadefit::search
