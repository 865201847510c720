// Edits that the errors themselves suggest.
#pragma once

#include "search/tuner.h"
#include "shadefit/math/random.h"

namespace shadefit::search {

class Guide {
 public:
  Guide(const Points& points, int transcendental_price, Workspace& workspace, Random& random)
      : points_(points), price_(transcendental_price), workspace_(workspace), random_(random) {}

  /// Adds the term that best explains the residual for its price, of at most `room` ops. The
  /// program has its least-squares constants before and after. Returns its error, or infinity if it
  /// fails.
  double grow(Program& program, int room);

  /// Takes out the lines that are missed least, trying `tries` random edits beside the terms whose
  /// factors matter least. It gives up if the error would be above `hopeless`.
  double trim(Program& program, int tries, double hopeless);

 private:
  /// A value that could be made in a line or two: a function of an earlier one, or a product.
  void add_extra(const Program& program, const Spread* spreads, Screening& screening);
  void add_trials(const Program& program, int room, Screening& screening);
  void apply(const Screening& screening, const Trial& trial, int room, Program& program);
  [[nodiscard]] int price_of(const Program& program, const Screening& screening, int value) const;
  [[nodiscard]] std::vector<Program> without_weak_terms(Program& program, std::size_t count);

  const Points& points_;
  int price_;
  Workspace& workspace_;
  Random& random_;
};

}  // namespace shadefit::search
