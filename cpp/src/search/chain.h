// One annealing walk over programs.
#pragma once

#include <chrono>
#include <memory>

#include "search/guided.h"

namespace shadefit::search {

using Clock = std::chrono::steady_clock;

struct Candidate {
  Program program = Program();
  /// On the working points: a norm close to the one that is asked for.
  double score = kInfinity;
};

/// By price.
using Shelf = std::vector<Candidate>;

/// What all chains read while they walk.
struct Commons {
  const Points& points;
  const Shelf& leaders;
  /// The starts, at any price.
  std::span<const Program> origins;
  Clock::time_point deadline;
};

class Chain {
 public:
  Chain(int inputs, int outputs, const Options& options, std::uint64_t stream);

  /// Takes `steps` steps, and returns the best that it met at each price. When a walk has cooled it
  /// starts another: afresh, from a leader, or from a start that it cuts down to the budget.
  Shelf walk(const Commons& commons, std::int64_t steps);

  [[nodiscard]] Workspace& workspace() { return *workspace_; }

 private:
  // Those that return a number return about how many random steps their work was worth.
  std::int64_t restart(const Commons& commons);
  std::int64_t cut_down(const Commons& commons, Program& program);
  std::int64_t guided_step(const Points& points);
  void random_step(const Points& points);
  void adopt(const Program& program, const Points& points);
  /// The score that a child of this price must be under to take the current program's place.
  double draw_threshold(int price);
  void consider(Program& child, double threshold, const Points& points);
  void shelve();

  int inputs_;
  int outputs_;
  const Options& options_;
  Random random_;
  std::unique_ptr<Workspace> workspace_ = std::make_unique_for_overwrite<Workspace>();
  Candidate current_;
  /// The current program with its least-squares constants.
  Program smooth_;
  /// The current program's score over its least-squares error.
  double peakiness_ = 1.0;
  Spread spreads_[kMaxValues] = {};
  Shelf best_;
  int budget_ = 0;
  double temperature_ = 0.0;
  double cooling_ = 1.0;
  std::int64_t steps_left_ = 0;
  std::int64_t steps_taken_ = 0;
  /// Which start to take next, before it picks at random.
  std::size_t next_origin_ = 0;
};

/// The norm by which candidates are compared.
inline int score_power(const Options& options) { return std::min(options.power, 8); }

}  // namespace shadefit::search
