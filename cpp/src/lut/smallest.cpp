#include "shadefit/lut/smallest.h"

#include <algorithm>
#include <format>
#include <optional>
#include <ranges>
#include <stdexcept>

#include "shadefit/expr/interval.h"
#include "shadefit/parallel/parallel.h"

namespace shadefit::lut {
namespace {

constexpr std::size_t kLongestSide = 16384;
/// The measured max is that over probes, and the true one may be a little higher.
constexpr double kHeadroom = 0.97;

/// At most `count` of the rising values, evenly by rank, so that clusters stay clusters.
Column thinned(Column values, std::size_t count) {
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
  return values | std::views::stride(values.size() / count + 1) | std::ranges::to<Column>();
}

/// Interpolation along one axis, judged on a few lines across the others.
class AxisTrial {
 public:
  AxisTrial(const std::vector<Axis>& axes, std::size_t along, const GridTarget& truth)
      : along_(along), truth_(truth) {
    for (const Axis& axis : axes) {
      Column line = linspace(axis.low, axis.high, axes.size() == 2 ? 17 : 7);
      line.append_range(thinned(axis.marks, axes.size() == 2 ? 24 : 6));
      lines_.push_back(thinned(line, SIZE_MAX));
    }
    Columns grid = lines_;
    marks_ = grid[along] = thinned(axes[along].marks, 8192);
    at_marks_ = marks_.empty() ? Column() : truth(grid);
  }

  /// The largest error, and the input where it is.
  [[nodiscard]] std::pair<double, double> error(const Axis& axis) const {
    // A few wide cells may hide a narrow peak.
    constexpr std::size_t kFewestProbes[] = {8192, 256, 64};
    const std::size_t per_cell =
        4 * std::max<std::size_t>(1, kFewestProbes[lines_.size() - 1] / (4 * (axis.size - 1)));
    parallel::checkpoint();
    Axis fine = axis;
    fine.size = (axis.size - 1) * per_cell + 1;
    Columns grid = lines_;
    grid[along_] = fine.values();
    const Column data = truth_(grid);
    std::size_t inner = data.size();
    for (std::size_t i = 0; i <= along_; ++i) {
      inner /= grid[i].size();
    }
    std::pair worst{0.0, axis.low};
    for (std::size_t i = 0; i < data.size(); ++i) {
      const std::size_t position = i / inner % fine.size;
      if (const std::size_t offset = position % per_cell; offset != 0) {
        const double filtered =
            lerp(data[i - offset * inner], data[i + (per_cell - offset) * inner],
                 static_cast<double>(offset) / static_cast<double>(per_cell));
        worst = std::max(worst, {abs(filtered - data[i]), grid[along_][position]});
      }
    }
    const Column texels = marks_.empty() ? Column() : axis.texels_read_at(marks_);
    for (std::size_t i = 0; i < at_marks_.size(); ++i) {
      const std::size_t mark = i / inner % marks_.size();
      const std::size_t cell = std::min(static_cast<std::size_t>(texels[mark]), axis.size - 2);
      const double* below =
          &data[(i / inner / marks_.size() * fine.size + cell * per_cell) * inner + i % inner];
      const double filtered =
          lerp(*below, below[per_cell * inner], texels[mark] - static_cast<double>(cell));
      worst = std::max(worst, {abs(filtered - at_marks_[i]), marks_[mark]});
    }
    return worst;
  }

  /// The same axis with about the fewest texels that keep its error within `budget`.
  [[nodiscard]] Axis sized(Axis axis, double budget) const {
    std::size_t failing = 1;
    for (axis.size = 2; axis.size < kLongestSide && error(axis).first > budget; axis.size *= 2) {
      failing = axis.size;
    }
    if (axis.size == kLongestSide && error(axis).first > budget) {
      return axis;
    }
    for (std::size_t passing = axis.size; passing > failing + 1 + failing / 64;
         axis.size = passing) {
      axis.size = (failing + passing) / 2;
      (error(axis).first > budget ? failing : passing) = axis.size;
    }
    return axis;
  }

  /// The warp and pivot with the lowest error at about the size that `budget` needs.
  [[nodiscard]] Axis warped(Axis axis, double budget) const {
    const std::size_t even = sized(axis, budget).size;
    // A feature that needs thousands of even texels is missed by every short axis alike.
    const bool is_narrow = even > 1024 && !marks_.empty() && lines_.size() == 1;
    axis.size = is_narrow ? 2048 : std::clamp<std::size_t>(even / 2, 3, 128);
    auto [lowest, trouble] = error(axis);
    Axis best = axis;
    for (const double pivot : {axis.low, axis.high, clamp(0.0, axis.low, axis.high), trouble}) {
      for (const double warp : {2.0, 1.25, 1.5, 3.0, 4.0, 8.0}) {
        axis.pivot = pivot;
        axis.warp = warp;
        // A warp costs ops in the shader, and any but a square root costs more.
        const double found = error(axis).first * (warp == 2.0 ? 1.1 : warp < 8.0 ? 1.3 : 2.0);
        if (found < lowest) {
          lowest = found;
          best = axis;
        }
      }
    }
    return best;
  }

 private:
  std::size_t along_;
  const GridTarget& truth_;
  Columns lines_;
  Column marks_;
  Column at_marks_;
};

Lut as_stored(const Lut& table, Texel texel) {
  return texel == Texel::unorm8 || texel == Texel::unorm16 ? table.normalised() : table;
}

double rounding_of(const Lut& table, Texel texel) {
  const Lut stored = as_stored(table, texel);
  double worst = 0.0;
  for (std::size_t i = 0; i < stored.data.size(); ++i) {
    const double scale = stored.scale.empty() ? 1.0 : stored.scale[i % stored.channels];
    worst = max(worst, scale * abs(quantise(stored.data[i], texel) - stored.data[i]));
  }
  return worst;
}

}  // namespace

void mark_features(const expr::Tape& target, double tolerance, std::vector<Axis>& axes) {
  std::vector<Range> box;
  for (const Axis& axis : axes) {
    box.push_back(closed(axis.low, axis.high));
  }
  // The error is checked on every combination of the axes' marks, so more axes afford fewer each.
  constexpr std::array kMostMarks{16384UZ, 512UZ, 48UZ};
  const Columns points = expr::resolving_points(target, box, tolerance, {.steps = 2e6});
  for (auto&& [axis, values] : std::views::zip(axes, points)) {
    axis.marks = thinned(values, kMostMarks.at(axes.size() - 1));
  }
}

Smallest smallest_table(const std::string& name, const expr::About& about, std::vector<Axis> axes,
                        const GridTarget& truth, double max_error) {
  checked("max_error", max_error, above(0));
  const Lut coarse = tabulate(name, about, axes, truth);
  const double goal = kHeadroom * max_error;
  const auto dimensions = static_cast<double>(axes.size());
  const auto unreachable = [&] {
    return std::invalid_argument(std::format(
        "no table within the size limits has an error below {:g}: allow more error, or narrow the "
        "domain to leave out any jump or pole",
        max_error));
  };
  if (rounding_of(coarse, Texel::float32) > 0.9 * goal) {
    throw unreachable();
  }
  std::vector<AxisTrial> trials;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    axes[i] = trials.emplace_back(axes, i, truth).warped(axes[i], goal / dimensions);
  }
  double fewest_texels = 1.0;
  for (const auto& [trial, axis] : std::views::zip(trials, axes)) {
    const Axis longest = trial.sized(axis, goal);
    fewest_texels *= static_cast<double>(longest.size);
    if (fewest_texels > kMaxTexels / 4.0 ||
        (longest.size == kLongestSide && trial.error(longest).first > goal)) {
      throw unreachable();
    }
  }

  std::optional<Smallest> best;
  std::size_t fewest = SIZE_MAX;
  // Half floats come before 16-bit unorm, and so win ties, because every GPU can filter them.
  for (const auto& [texel, bytes] : {std::pair{Texel::unorm8, 1U},
                                     {Texel::float16, 2U},
                                     {Texel::unorm16, 2U},
                                     {Texel::float32, 4U}}) {
    // The axes' errors add up at worst, so start from the whole allowance each and tighten.
    double budget = goal - 0.5 * rounding_of(coarse, texel);
    for (int attempt = 0; attempt < 16 && rounding_of(coarse, texel) < 0.9 * goal; ++attempt) {
      std::size_t texels = 1;
      for (std::size_t i = 0; i < axes.size(); ++i) {
        axes[i] = trials[i].sized(axes[i], budget);
        texels *= axes[i].size;
      }
      if (texels > kMaxTexels / 4 || texels * bytes >= fewest) {
        break;
      }
      Lut table = as_stored(tabulate(name, about, axes, truth), texel);
      const double error = table.measure()[static_cast<int>(texel)].max;
      if (error <= goal) {
        fewest = texels * bytes;
        best = {std::move(table), texel};
        break;
      }
      // Past this point more texels cannot be had, or no longer help.
      if (std::ranges::contains(axes, kLongestSide, &Axis::size) ||
          (attempt > 3 && error > 8.0 * goal)) {
        break;
      }
      budget *= clamp(goal / error, 0.3, 0.93);
    }
  }
  if (!best) {
    throw unreachable();
  }
  return std::move(*best);
}

}  // namespace shadefit::lut
