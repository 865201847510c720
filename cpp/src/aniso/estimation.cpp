#include "aniso/estimation.h"

#include <algorithm>
#include <atomic>

#include "aniso/estimation_kernels.h"
#include "aniso/filter_kernels.h"
#include "shadefit/parallel/parallel.h"
#include "texture/row_kernels.h"

namespace shadefit::aniso {

/// For each top column, one output whose footprint holds it, and its weight there.
struct Owners {
  std::vector<int> output;
  std::vector<double> weight;
};

namespace {

/// Taps turned round, so that kernels run along the top row. Footprints that overlap need several.
std::vector<Owners> owners_of(const texture::Taps& taps, int width) {
  std::vector<Owners> layers;
  std::vector<std::size_t> used(width);
  for (int x = 0; x < taps.size; ++x) {
    for (int tap = 0; tap < taps.count; ++tap) {
      const int column = taps.index[taps.at(tap, x)];
      std::size_t& depth = used[column];
      depth += depth == 0 || layers[depth - 1].output[column] != x ? 1 : 0;
      if (depth > layers.size()) {
        layers.push_back({std::vector<int>(width), std::vector<double>(width)});
      }
      layers[depth - 1].output[column] = x;
      layers[depth - 1].weight[column] += taps.weight[taps.at(tap, x)];
    }
  }
  return layers;
}

}  // namespace

template <class Real>
Estimator<Real>::Estimator(texture::Size size, std::size_t pitch)
    : width_(size.width),
      pitch_(pitch),
      flakes_(std::make_unique_for_overwrite<Real[]>(size.height * pitch * kFlakePlanes)) {}

template <class Real>
Real* Estimator<Real>::top_row(int y) const {
  return &flakes_[y * pitch_ * kFlakePlanes];
}

template <class Real>
void Estimator<Real>::add_top_row(int y, const Real* lobes, const Real* coverage) {
  SHADEFIT_DISPATCH(make_flakes, Real)(lobes, coverage, width_, pitch_, top_row(y));
}

template <class Real>
std::int64_t Estimator<Real>::fill(const texture::Taps& across, const texture::Taps& down,
                                   LevelView<Real> out) const {
  const std::vector<Owners> layers = owners_of(across, width_);
  const auto covariances_of = SHADEFIT_DISPATCH(add_covariances, Real);
  const auto areas_of = SHADEFIT_DISPATCH(add_areas, Real);
  const auto shrink = SHADEFIT_DISPATCH(texture::apply_taps, double);
  const auto pick = SHADEFIT_DISPATCH(texture::pick, double);
  const auto finish = SHADEFIT_DISPATCH(lobes_from_areas, Real);
  std::atomic<std::int64_t> clamped = 0;
  const std::size_t grain = 1 + 131072 / (std::size_t{1} * width_ * down.count);
  parallel::for_chunks(down.size, grain, [&](std::size_t begin, std::size_t end) {
    // Each "top" array has a value for every column of the top level.
    std::vector<double> top_sums(kCovariancePlanes * pitch_), sums(top_sums.size());
    std::vector<double> top_axes(kAxisPlanes * pitch_), axes(top_axes.size());
    std::vector<Real> lobes(kLobePlanes * pitch_);
    for (std::size_t y = begin; y < end; ++y) {
      const auto sum_down = [&](std::size_t planes, const auto& add) {
        std::fill_n(top_sums.begin(), planes * pitch_, 0.0);
        for (int tap = 0; tap < down.count; ++tap) {
          const std::size_t at = down.at(tap, static_cast<int>(y));
          add(top_row(down.index[at]), down.weight[at]);
        }
      };
      sum_down(kCovariancePlanes, [&](const Real* flakes, double share) {
        covariances_of(flakes, share, width_, pitch_, top_sums.data());
      });
      for (std::size_t plane = 0; plane < kCovariancePlanes; ++plane) {
        shrink(view_of(across), &top_sums[plane * pitch_], &sums[plane * pitch_]);
      }
      SHADEFIT_DISPATCH(find_axes)(sums.data(), across.size, pitch_, axes.data());

      std::fill_n(sums.begin(), 3 * pitch_, 0.0);
      for (const Owners& owners : layers) {
        for (std::size_t plane = 0; plane < kAxisPlanes; ++plane) {
          pick(&axes[plane * pitch_], owners.output.data(), width_, &top_axes[plane * pitch_]);
        }
        sum_down(3, [&](const Real* flakes, double share) {
          areas_of(flakes, top_axes.data(), share, width_, pitch_, top_sums.data());
        });
        for (int x = 0; x < width_; ++x) {
          for (std::size_t plane = 0; plane < 3; ++plane) {
            sums[plane * pitch_ + owners.output[x]] +=
                owners.weight[x] * top_sums[plane * pitch_ + x];
          }
        }
      }
      clamped += finish(axes.data(), sums.data(), across.size, pitch_, lobes.data());
      write_lobes(lobes.data(), across.size, pitch_, y, out);
    }
  });
  return clamped;
}

template class Estimator<float>;
template class Estimator<double>;

}  // namespace shadefit::aniso
