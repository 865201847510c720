// The points that the chains work on, and the much larger set that checks their winners.
#pragma once

#include <optional>

#include "fit/sampler.h"
#include "search/chain.h"

namespace shadefit::search {

struct Verdict {
  /// Its constants are refined towards minimax.
  Candidate candidate;
  /// The largest weighted error over all points, in float32. Infinite if there may be a pole.
  double error = kInfinity;
  /// A point that the working set should have had, if there is one.
  std::optional<std::size_t> missed;
};

class Judge {
 public:
  explicit Judge(const fit::Problem& problem);

  [[nodiscard]] int outputs() const { return static_cast<int>(pool_.y.size()); }
  [[nodiscard]] const Points& points() const { return *points_; }
  /// The error that float32 cannot improve on.
  [[nodiscard]] double floor() const { return floor_; }
  /// The search for poles is skipped, and the error left infinite, unless it is below `to_beat`.
  [[nodiscard]] Verdict examine(Candidate candidate, double to_beat, Workspace& workspace) const;
  /// Swaps a point into the working set, in place of the one that was added longest ago.
  void remember(std::size_t row);

 private:
  void place(int slot, std::size_t row);

  std::vector<Range> box_;
  fit::Dataset pool_;
  std::unique_ptr<Points> points_ = std::make_unique<Points>();
  std::vector<std::size_t> rows_;
  int first_spare_ = 0;
  int next_spare_ = 0;
  double floor_ = 0.0;
};

}  // namespace shadefit::search
