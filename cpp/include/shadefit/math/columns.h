// Sets of points, stored as one column per coordinate.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

namespace shadefit {

using Column = std::vector<double>;
using Columns = std::vector<Column>;

/// Ground truth: one column per input goes in, one per output comes out.
using Target = std::function<Columns(const Columns& inputs)>;

inline std::size_t row_count(const Columns& columns) {
  return columns.empty() ? 0 : columns.front().size();
}

Column row_of(const Columns& columns, std::size_t row);

void append_rows(Columns& columns, const Columns& more);

/// `count` even steps from low to high, both included.
Column linspace(double low, double high, std::size_t count);

/// Every combination of the axes' values. The last axis varies fastest.
Columns tensor_grid(const Columns& axes);

/// A target from a function of one point, which is called from all threads.
Target pointwise(std::size_t outputs,
                 std::function<void(std::span<const double> in, std::span<double> out)> function);
Target pointwise(std::function<double(std::span<const double> in)> function);

}  // namespace shadefit
