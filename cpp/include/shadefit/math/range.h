// The values that an argument may take, and the error that names it when it does not.
#pragma once

#include <limits>
#include <span>
#include <string>
#include <string_view>

namespace shadefit {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// An interval of finite numbers; an infinite end only means "unbounded".
struct Range {
  double low = -kInfinity;
  double high = kInfinity;
  bool open_low = false;
  bool open_high = false;

  /// The extreme values that pass. A closed end forgives float32 rounding, as in a dot product of
  /// unit vectors that comes out as 1.0000001.
  [[nodiscard]] double lowest_accepted() const;
  [[nodiscard]] double highest_accepted() const;
  [[nodiscard]] bool accepts(double value) const;
  /// As in "[0, 1)".
  [[nodiscard]] std::string text() const;
};

constexpr Range closed(double low, double high) { return {low, high}; }
constexpr Range left_open(double low, double high) { return {low, high, true, false}; }
constexpr Range right_open(double low, double high) { return {low, high, false, true}; }
constexpr Range at_least(double low) { return {low, kInfinity}; }
constexpr Range above(double low) { return {low, kInfinity, true, false}; }

/// Returns the value, clamped if it was outside by rounding only. Otherwise throws
/// std::invalid_argument naming the argument, its value and its range.
double checked(std::string_view name, double value, const Range& range);

void check_all(std::string_view name, std::span<const double> values, const Range& range);

}  // namespace shadefit
