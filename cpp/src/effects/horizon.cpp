#include "shadefit/effects/horizon.h"

#include <algorithm>
#include <vector>

#include "effects/horizon_kernel.h"
#include "shadefit/math/range.h"
#include "shadefit/parallel/parallel.h"

namespace shadefit::effects {
namespace {

struct Tap {
  std::ptrdiff_t x, y;
  float inverse_distance;
};

/// Whole texels along a unit direction: each one nearby, and then in steps that grow by `growth`.
std::vector<Tap> taps_along(const HeightField& field, const Vec2<double>& direction, double reach,
                            double growth) {
  const std::size_t longest = std::max(field.width, field.heights.size() / field.width);
  const double last = min(reach / field.texel_size, 1.5 * static_cast<double>(longest));
  std::vector<Tap> taps;
  for (double at = 0.0; at < last;) {
    at = max(1.0, min(max(at + 1.0, at * growth), last));
    const Vec2<double> texel = floor(direction * at + 0.5);
    taps.push_back({static_cast<std::ptrdiff_t>(texel.x), static_cast<std::ptrdiff_t>(texel.y),
                    static_cast<float>(1.0 / (length(texel) * field.texel_size))});
  }
  return taps;
}

/// The tangent of the horizon at each texel of a row, and at least 0.
void find_horizon(const HeightField& field, std::size_t row, std::span<const Tap> taps,
                  std::span<float> slopes) {
  const auto raise = SHADEFIT_DISPATCH(raise_horizon);
  const auto width = static_cast<std::ptrdiff_t>(field.width);
  const std::ptrdiff_t rows = std::ssize(field.heights) / width;
  const float* here = &field.heights[row * field.width];
  std::ranges::fill(slopes, 0.0F);
  for (const Tap& tap : taps) {
    const std::ptrdiff_t y = static_cast<std::ptrdiff_t>(row) + tap.y;
    if (!field.tiles && (y < 0 || y >= rows || std::abs(tap.x) >= width)) {
      continue;
    }
    const float* there = &field.heights[(y % rows + rows) % rows * width];
    const std::ptrdiff_t shift = (tap.x % width + width) % width;
    const std::ptrdiff_t split = width - shift;
    if (field.tiles || tap.x >= 0) {
      raise(here, there + shift, tap.inverse_distance, split, slopes.data());
    }
    if (field.tiles || tap.x < 0) {
      raise(here + split, there, tap.inverse_distance, shift, slopes.data() + split);
    }
  }
}

/// The difference between the highest and the lowest texel.
double checked_relief(const HeightField& field) {
  checked("texel_size", field.texel_size, above(0));
  checked("the number of heights", static_cast<double>(field.heights.size()), at_least(1));
  std::vector<double> lows(field.heights.size() / field.width);
  std::vector<double> highs(lows.size());
  parallel::for_chunks(lows.size(), 64, [&](std::size_t begin, std::size_t end) {
    std::vector<float> low(field.width, 3e38F);
    std::vector<float> high(field.width, -3e38F);
    std::vector<float> poison(field.width);
    for (std::size_t row = begin; row < end; ++row) {
      const float* heights = &field.heights[row * field.width];
      for (std::size_t x = 0; x < field.width; ++x) {
        low[x] = heights[x] < low[x] ? heights[x] : low[x];
        high[x] = heights[x] > high[x] ? heights[x] : high[x];
        poison[x] += 0.0F * heights[x];
      }
    }
    for (const float value : poison) {
      checked("a height", value, {});
    }
    std::fill(lows.data() + begin, lows.data() + end, std::ranges::min(low));
    std::fill(highs.data() + begin, highs.data() + end, std::ranges::max(high));
  });
  return std::ranges::max(highs) - std::ranges::min(lows);
}

}  // namespace

void ambient_occlusion(const HeightField& field, double radius, int directions,
                       std::span<float> out) {
  checked_relief(field);
  checked("radius", radius, above(0));
  checked("directions", directions, closed(2, 256));
  std::vector<std::vector<Tap>> rays;
  for (int i = 0; i < directions; ++i) {
    const double azimuth = 2.0 * kPi * i / directions;
    rays.push_back(taps_along(field, {cos(azimuth), sin(azimuth)}, radius, 1.3));
  }
  const float weight = 1.0F / static_cast<float>(directions);
  parallel::for_chunks(out.size() / field.width, 16, [&](std::size_t begin, std::size_t end) {
    std::vector<float> slopes(field.width);
    for (std::size_t row = begin; row < end; ++row) {
      const std::span open = out.subspan(row * field.width, field.width);
      std::ranges::fill(open, 0.0F);
      for (const std::vector<Tap>& ray : rays) {
        find_horizon(field, row, ray, slopes);
        for (std::size_t x = 0; x < open.size(); ++x) {
          open[x] += weight / (1.0F + slopes[x] * slopes[x]);
        }
      }
    }
  });
}

void contact_shadow(const HeightField& field, const Vec3<double>& l, double softness,
                    std::span<float> out) {
  const double relief = checked_relief(field);
  checked("the length of l", length(l), above(0));
  const double half = 0.5 * checked("softness", softness, closed(1e-4, 1));
  const double elevation = atan2(l.z, std::hypot(l.x, l.y));
  if (elevation <= -half || elevation + half >= 0.5 * kPi) {
    std::ranges::fill(out, elevation > 0.0 ? 1.0F : 0.0F);
    return;
  }
  const double lower = std::tan(elevation - half);
  const auto upper = static_cast<float>(std::tan(elevation + half));
  const auto scale = static_cast<float>(1.0 / (upper - lower));
  const std::vector<Tap> ray =
      taps_along(field, normalize(Vec2<double>{l.x, l.y}), relief / max(lower, 1e-6), 1.01);
  parallel::for_chunks(out.size() / field.width, 16, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      const std::span light = out.subspan(row * field.width, field.width);
      find_horizon(field, row, ray, light);
      for (float& value : light) {
        value = std::clamp((upper - value) * scale, 0.0F, 1.0F);
      }
    }
  });
}

}  // namespace shadefit::effects
