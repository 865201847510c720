// Fits all the texels together against the lobe, as linear filtering will blend them.
#include <Eigen/Cholesky>
#include <algorithm>

#include "ltc/training.h"
#include "shadefit/math/half.h"
#include "shadefit/parallel/parallel.h"

namespace shadefit::lobes {
namespace {

using Texels = Eigen::Matrix<double, kMostChannels, Eigen::Dynamic>;
using Block = decltype(LocalLoss::hessian);

/// The texels that linear filtering blends at each of some points.
class Stencils {
 public:
  Stencils(const Grid& grid, const Columns& points, std::size_t count)
      : corners_(std::size_t{1} << grid.sizes.size()), taps_(count * corners_, {0, 1.0F}) {
    std::size_t stride = 1;
    for (std::size_t axis = 0; axis < grid.sizes.size(); stride *= grid.sizes[axis++]) {
      const auto cells = static_cast<double>(grid.sizes[axis] - 1);
      for (std::size_t i = 0; i < taps_.size(); ++i) {
        const double place = points[axis][i / corners_] * cells;
        const double cell = min(floor(place), cells - 1.0);
        const bool is_far = ((i >> axis) & 1U) != 0;
        taps_[i].texel += static_cast<int>(stride) * (static_cast<int>(cell) + (is_far ? 1 : 0));
        taps_[i].share *= static_cast<float>(is_far ? place - cell : 1.0 - place + cell);
      }
    }
  }

  struct Tap {
    int texel;
    float share;
  };

  [[nodiscard]] std::span<const Tap> of(std::size_t point) const {
    return std::span(taps_).subspan(point * corners_, corners_);
  }

  [[nodiscard]] Channels read(const double* texels, std::size_t point) const {
    Channels sum = Channels::Zero();
    for (const auto [texel, share] : of(point)) {
      sum += share * Eigen::Map<const Channels>(texels + texel * kMostChannels);
    }
    return sum;
  }

 private:
  std::size_t corners_;
  std::vector<Tap> taps_;
};

/// 0 for the channels of each texel that symmetry fixes at 0, and 1 for the others.
Texels free_channels(const Grid& grid, const Traits& traits) {
  const Columns places = grid.coordinates();
  Texels free = Texels::Zero(kMostChannels, std::ssize(places[0]));
  free.topRows(static_cast<Eigen::Index>(grid.channels)).setOnes();
  for (Eigen::Index i = 0; i < free.cols(); ++i) {
    const auto fix = [&](bool applies, std::initializer_list<Correction> fixed) {
      for (const Correction k : fixed) {
        free(static_cast<Eigen::Index>(k), i) *= applies ? 0.0 : 1.0;
      }
    };
    const bool is_overhead = places[0][i] == 0.0;
    const bool is_in_mirror = traits.mirrors_y && fract(places.back()[i]) == 0.0;
    fix(is_overhead && traits.isotropic, {kAspect, kShift, kSkew});
    fix(is_overhead && !traits.isotropic && traits.mirrors_x,
        {kShift, kSkew, kSideShift, kSideSkew});
    fix(is_in_mirror && !traits.isotropic, {kShear, kSideShift, kSideSkew});
  }
  return free;
}

/// Sums each point's term into its texels. The parts are fixed, so the rounding is too.
Texels scatter(const Stencils& stencils, std::size_t points, const Texels& free,
               const std::function<Channels(std::size_t)>& term) {
  const std::size_t grain = std::max<std::size_t>(2048, points / 8 + 1);
  std::vector<Texels> parts((points + grain - 1) / grain);
  parallel::for_chunks(points, grain, [&](std::size_t begin, std::size_t end) {
    Texels& part = parts[begin / grain] = Texels::Zero(kMostChannels, free.cols());
    for (std::size_t i = begin; i < end; ++i) {
      const Channels value = term(i);
      for (const auto [texel, share] : stencils.of(i)) {
        part.col(texel) += share * value;
      }
    }
  });
  for (std::size_t i = 1; i < parts.size(); ++i) {
    parts[0] += parts[i];
  }
  return parts[0].cwiseProduct(free);
}

/// A few conjugate gradient steps on the normal equations. They settle smooth changes first, so
/// stopping early keeps the noise of the sampled lights out of the table.
Column newton_step(const Stencils& stencils, std::span<const LocalLoss> losses,
                   const Texels& free) {
  std::vector<Block> blocks(free.cols(), 1e-3 * Block::Identity());
  for (std::size_t i = 0; i < losses.size(); ++i) {
    for (const auto [texel, share] : stencils.of(i)) {
      blocks[texel] += share * losses[i].hessian;
    }
  }
  std::vector<Eigen::LLT<Block>> factors;
  for (Eigen::Index i = 0; i < free.cols(); ++i) {
    const auto mask = free.col(i).asDiagonal();
    factors.emplace_back(Block(mask * blocks[i] * mask) + 1e-3 * Block::Identity());
  }
  Texels residual =
      -scatter(stencils, losses.size(), free, [&](std::size_t i) { return losses[i].gradient; });
  Texels step = Texels::Zero(kMostChannels, free.cols());
  Texels direction = step;
  double size = 1.0;
  for (int iteration = 0; iteration < 3; ++iteration) {
    Texels guess = residual;
    for (Eigen::Index i = 0; i < free.cols(); ++i) {
      guess.col(i) = factors[i].solve(Channels(residual.col(i)));
    }
    const double before = std::exchange(size, guess.cwiseProduct(residual).sum() + 1e-300);
    direction = guess + (size / before) * direction;
    const Texels image = scatter(stencils, losses.size(), free, [&](std::size_t i) -> Channels {
      return losses[i].hessian.lazyProduct(stencils.read(direction.data(), i));
    });
    const double length = size / (image.cwiseProduct(direction).sum() + 1e-300);
    step += length * direction;
    residual -= length * image;
  }
  for (auto texel : step.colwise()) {
    texel /= max(1.0, 2.0 * texel.head<kShear>().cwiseAbs().maxCoeff());
  }
  return {step.data(), step.data() + step.size()};
}

}  // namespace

Grid fit_grid(const Lobe& lobe, const Outline& outline, std::size_t texels) {
  const Column proportions = outline.proportions();
  const std::size_t channels = channel_count(outline.traits());
  const auto views_for = [](const Grid& grid) {
    return 4 * grid.texels() + 600 * grid.sizes.size() * grid.sizes.size();
  };
  const Grid finest = Grid::within(texels, proportions, channels);
  const Training training(lobe, outline, views_for(finest));

  // Each grid starts from a coarser one, which keeps neighbouring texels in one basin.
  Grid grid{std::vector<std::size_t>(proportions.size(), 2), channels};
  Column values(grid.texels() * kMostChannels);
  for (std::size_t side = 3; grid.sizes != finest.sizes || side == 3; side = 3 * side - 2) {
    Grid finer = grid;
    std::ranges::transform(finest.sizes, finer.sizes.begin(),
                           [&](std::size_t most) { return 2 * side > most + 2 ? most : side; });
    const Texels free = free_channels(finer, outline.traits());
    const Stencils resampling(grid, finer.coordinates(), finer.texels());
    Column start;
    for (std::size_t i = 0; i < finer.texels(); ++i) {
      start.append_range(Channels(
          resampling.read(values.data(), i).cwiseProduct(free.col(static_cast<Eigen::Index>(i)))));
    }
    std::tie(grid, values) = std::tuple(finer, start);

    std::vector<LocalLoss> losses(views_for(grid));
    const Stencils stencils(grid, training.coordinates(), losses.size());
    training.descend(
        values, side == 3 ? 40 : 12, [&](std::size_t i) { return stencils.read(values.data(), i); },
        losses, [&] { return newton_step(stencils, losses, free); });
  }
  for (std::size_t at = 0; at < values.size(); at += kMostChannels) {
    std::ranges::transform(std::span(values).subspan(at, channels), std::back_inserter(grid.data),
                           round_to_half);
  }
  return grid;
}

}  // namespace shadefit::lobes
