// What a fit to a table does away from the rows that it saw.
#pragma once

#include "fit/fitter.h"

namespace shadefit::fit {

/// A table's rows dealt at random into `count` hands. The corners of the domain are in none, since
/// leaving one out would test extrapolation.
std::vector<std::vector<std::size_t>> deal_rows(const Problem& problem, std::size_t count);

/// The rows of a table that are not in a hand.
std::vector<std::size_t> other_rows(std::size_t rows, const std::vector<std::size_t>& hand);

/// The largest error on a row when the constants are fitted again without it. Empty if the table
/// has so many rows for each constant that one row cannot sway the fit.
std::optional<double> held_out_error(const Fitter& fitter, const Column& constants);

/// The band that a formula may move in between a table's rows. Two ways of interpolating the rows
/// mark it out, so it is narrow where they agree.
class Corridor {
 public:
  /// It has no walls for a function, or for a table of over a thousand rows.
  explicit Corridor(const Problem& problem);

  /// Whether the code leaves the band by no more than twice its error on the rows.
  [[nodiscard]] bool holds(const expr::Tape& code, double error) const;

 private:
  bool relative_;
  Columns x_;
  Columns middle_;
  Columns half_width_;
};

}  // namespace shadefit::fit
