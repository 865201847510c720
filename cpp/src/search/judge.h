// The points that the chains work on, and the much larger set that checks their winners.
#pragma once

#include <optional>

#include "fit/held_out.h"
#include "search/chain.h"

namespace shadefit::search {

struct Verdict {
  /// Its constants are refined towards minimax.
  Candidate candidate;
  /// The norm of the weighted errors over all points, in the emitted precision. Infinite if there
  /// may be a pole, or if it runs wild between a table's rows.
  double error = kInfinity;
  /// A point that the working set should have had, if there is one.
  std::optional<std::size_t> missed;
};

class Judge {
 public:
  /// `sampling` says where the target is evaluated.
  Judge(const fit::Problem& problem, const Options& options, const fit::Options& sampling,
        const fit::Corridor& corridor);

  [[nodiscard]] int outputs() const { return static_cast<int>(pool_.y.size()); }
  [[nodiscard]] const Points& points() const { return *points_; }
  [[nodiscard]] const Columns& inputs() const { return pool_.x; }
  /// The error that the format cannot improve on.
  [[nodiscard]] double floor() const { return floor_; }
  /// The search for poles is skipped, and the error left infinite, unless it is below `to_beat`.
  [[nodiscard]] Verdict examine(Candidate candidate, double to_beat, Workspace& workspace) const;
  /// Swaps a point into the working set, in place of the one that was added longest ago.
  void remember(std::size_t row);

 private:
  void place(int slot, std::size_t row);
  [[nodiscard]] Columns values_of(const expr::Tape& tape) const;
  /// About how much error it would take to make the formula follow the problem's directions.
  [[nodiscard]] double backsliding(const expr::Tape& tape) const;

  const fit::Problem& problem_;
  const fit::Corridor& corridor_;
  int power_;
  std::vector<Range> box_;
  fit::Dataset pool_;
  std::unique_ptr<Points> points_ = std::make_unique<Points>();
  std::vector<std::size_t> rows_;
  int first_spare_ = 0;
  int next_spare_ = 0;
  double floor_ = 0.0;
};

}  // namespace shadefit::search
