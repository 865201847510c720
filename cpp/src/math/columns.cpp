#include "shadefit/math/columns.h"

#include <cmath>
#include <utility>

#include "shadefit/parallel/parallel.h"

namespace shadefit {

Column row_of(const Columns& columns, std::size_t row) {
  Column values;
  values.reserve(columns.size());
  for (const Column& column : columns) {
    values.push_back(column[row]);
  }
  return values;
}

void append_rows(Columns& columns, const Columns& more) {
  columns.resize(more.size());
  for (std::size_t i = 0; i < more.size(); ++i) {
    columns[i].insert(columns[i].end(), more[i].begin(), more[i].end());
  }
}

Column linspace(double low, double high, std::size_t count) {
  Column values(count, low);
  for (std::size_t i = 1; i < count; ++i) {
    values[i] = std::lerp(low, high, static_cast<double>(i) / static_cast<double>(count - 1));
  }
  return values;
}

Columns tensor_grid(const Columns& axes) {
  std::size_t rows = 1;
  for (const Column& axis : axes) {
    rows *= axis.size();
  }
  Columns grid(axes.size());
  std::size_t run = rows;
  for (std::size_t i = 0; i < axes.size() && rows > 0; ++i) {
    run /= axes[i].size();
    grid[i].reserve(rows);
    while (grid[i].size() < rows) {
      for (const double value : axes[i]) {
        grid[i].insert(grid[i].end(), run, value);
      }
    }
  }
  return grid;
}

Target pointwise(std::size_t outputs,
                 std::function<void(std::span<const double>, std::span<double>)> function) {
  return [outputs, function = std::move(function)](const Columns& inputs) {
    Columns results(outputs, Column(row_count(inputs)));
    parallel::for_chunks(row_count(inputs), 256, [&](std::size_t begin, std::size_t end) {
      Column in(inputs.size());
      Column out(outputs);
      for (std::size_t row = begin; row < end; ++row) {
        for (std::size_t i = 0; i < in.size(); ++i) {
          in[i] = inputs[i][row];
        }
        function(in, out);
        for (std::size_t i = 0; i < outputs; ++i) {
          results[i][row] = out[i];
        }
      }
    });
    return results;
  };
}

Target pointwise(std::function<double(std::span<const double>)> function) {
  return pointwise(
      1, [function = std::move(function)](std::span<const double> in, std::span<double> out) {
        out[0] = function(in);
      });
}

}  // namespace shadefit
