#include "shadefit/effects/textures.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <vector>

#include "shadefit/math/random.h"
#include "shadefit/math/range.h"
#include "shadefit/math/vec.h"
#include "shadefit/parallel/parallel.h"

namespace shadefit::effects {
namespace {

using Place = Vec2<double>;

struct Disc {
  Place centre;
  double radius;
  double phase;
};

Place nearest_on_torus(const Place& offset) { return offset - floor(offset + 0.5); }

/// Largest first, which packs far more in.
std::vector<Disc> scatter_discs(std::size_t count, double least, double most, double gap,
                                Random& random) {
  checked("the number of drops", static_cast<double>(count), closed(0, 4096));
  std::vector<Disc> discs;
  for (int tries = 0; discs.size() < count; ++tries) {
    const double rank = static_cast<double>(count - discs.size()) / static_cast<double>(count);
    const Disc disc{
        {random.uniform(), random.uniform()}, lerp(least, most, rank * rank), random.uniform()};
    if (std::ranges::all_of(discs, [&](const Disc& other) {
          return length(nearest_on_torus(disc.centre - other.centre)) >=
                 disc.radius + other.radius + gap;
        })) {
      discs.push_back(disc);
      tries = 0;
    } else if (tries > 20000) {
      throw std::invalid_argument(
          fmt::format("only {} of {} drops fit: use fewer or smaller ones, or more texels",
                      discs.size(), count));
    }
  }
  return discs;
}

/// Calls paint(texel, place) for each texel, on all threads.
template <class Paint>
void paint_rows(std::span<float> texels, std::size_t size, const Paint& paint) {
  parallel::for_chunks(size, 1 + 65536 / size, [&](std::size_t begin, std::size_t end) {
    for (std::size_t y = begin; y < end; ++y) {
      for (std::size_t x = 0; x < size; ++x) {
        paint(&texels[4 * (y * size + x)],
              (Place{static_cast<double>(x), static_cast<double>(y)} + 0.5) /
                  static_cast<double>(size));
      }
    }
  });
}

/// Calls paint(texel, disc, offset in radii) within each disc and `margin` around it.
template <class Paint>
void paint_discs(std::span<float> texels, std::size_t size, const std::vector<Disc>& discs,
                 double margin, const Paint& paint) {
  const auto side = static_cast<std::int64_t>(size);
  const auto scale = static_cast<double>(size);
  for (const Disc& disc : discs) {
    parallel::checkpoint();
    const double reach = disc.radius + margin;
    const auto index = [&](double at) { return static_cast<std::int64_t>(floor(at * scale)); };
    for (std::int64_t y = index(disc.centre.y - reach); y <= index(disc.centre.y + reach); ++y) {
      for (std::int64_t x = index(disc.centre.x - reach); x <= index(disc.centre.x + reach); ++x) {
        const Place offset =
            (Place{static_cast<double>(x), static_cast<double>(y)} + 0.5) / scale - disc.centre;
        if (length(offset) < reach) {
          paint(&texels[4 * ((y + side) % side * side + (x + side) % side)], disc,
                offset / disc.radius);
        }
      }
    }
  }
}

double dome(const Place& offset) { return safe_sqrt(1.0 - dot(offset, offset)); }

}  // namespace

void ripple_texture(std::span<float> texels, std::size_t size, std::size_t drops, double min_radius,
                    double max_radius, std::uint64_t seed) {
  checked("max_radius", max_radius, left_open(0, 0.4));
  checked("min_radius", min_radius, left_open(0, max_radius));
  Random random(seed);
  // The phase runs on past the rim, so that filtering does not change it inside.
  const double margin = 1.5 / static_cast<double>(size);
  const std::vector<Disc> discs =
      scatter_discs(drops, min_radius, max_radius, 2.0 * margin, random);
  paint_rows(texels, size, [](float* texel, const Place& /*place*/) {
    std::ranges::copy(std::array{0.0F, 0.5F, 0.5F, 0.0F}, texel);
  });
  paint_discs(texels, size, discs, margin, [](float* texel, const Disc& disc, const Place& offset) {
    const double nearness = saturate(1.0 - length(offset));
    const Place direction = 0.5 + (nearness > 0.0 ? 0.5 : 0.0) * safe_normalize(offset);
    std::ranges::copy(std::array{nearness, direction.x, direction.y, disc.phase}, texel);
  });
}

void streak_texture(std::span<float> texels, std::size_t size, std::size_t lanes,
                    std::size_t still_drops, std::uint64_t seed) {
  checked("lanes", static_cast<double>(lanes), closed(1, floor(static_cast<double>(size) / 8.0)));
  Random random(seed);
  const double width = 1.0 / static_cast<double>(lanes);
  std::vector<Disc> heads;
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    // A lane's edges stay empty, since filtering mixes ids there. Ids are exact in 8 bits.
    heads.push_back({{(static_cast<double>(lane) + 0.5) * width, random.uniform()},
                     min(width, 0.08) * random.uniform(0.15, 0.3),
                     static_cast<double>(random.below(256)) / 255.0});
  }
  paint_rows(texels, size, [&](float* texel, const Place& place) {
    const Disc& head = heads[std::min(static_cast<std::size_t>(place.x / width), lanes - 1)];
    const Place offset = nearest_on_torus(place - head.centre) / head.radius;
    const double fresh =
        saturate(1.0 - fract(head.centre.y - place.y) / lerp(0.3, 0.7, head.phase));
    const double trail = fresh * saturate(2.0 - 2.5 * abs(offset.x) / (0.5 + 0.5 * fresh));
    std::ranges::copy(std::array{trail, dome({offset.x, 0.7 * offset.y}), 0.0, head.phase}, texel);
  });
  paint_discs(texels, size, scatter_discs(still_drops, 0.003, 0.012, 0.0, random), 0.0,
              [](float* texel, const Disc& /*disc*/, const Place& offset) {
                texel[2] = static_cast<float>(dome(offset));
              });
}

void noise_texture(std::span<float> texels, std::size_t size, std::size_t cells,
                   std::size_t octaves, std::uint64_t seed) {
  checked("cells", static_cast<double>(cells), closed(1, static_cast<double>(size)));
  checked("octaves", static_cast<double>(octaves), closed(1, 12));
  std::ranges::fill(texels, 0.0F);
  double weight = 0.5 / (1.0 - exp2(-static_cast<double>(octaves)));
  for (std::size_t octave = 0; octave < octaves; ++octave, cells *= 2, weight *= 0.5) {
    // The two lattice points around each row or column, and the share of the second.
    std::vector<std::pair<std::size_t, float>> taps;
    for (std::size_t i = 0; i < size; ++i) {
      const double at =
          (static_cast<double>(i) + 0.5) * static_cast<double>(cells) / static_cast<double>(size);
      taps.emplace_back(static_cast<std::size_t>(at),
                        static_cast<float>(square(fract(at)) * (3.0 - 2.0 * fract(at))));
    }
    parallel::for_chunks(size, 1 + 65536 / size, [&](std::size_t begin, std::size_t end) {
      std::vector<float> line(4 * (cells + 1));
      for (std::size_t y = begin; y < end; ++y) {
        Random above(seed, (taps[y].first << 4U) + octave);
        Random below(seed, ((taps[y].first + 1) % cells << 4U) + octave);
        for (std::size_t i = 0; i < line.size(); ++i) {
          line[i] = i < 4 * cells
                        ? static_cast<float>(weight * lerp<double>(above.uniform(), below.uniform(),
                                                                   taps[y].second))
                        : line[i - 4 * cells];
        }
        for (std::size_t x = 0; x < size; ++x) {
          const float* left = &line[4 * taps[x].first];
          for (std::size_t c = 0; c < 4; ++c) {
            texels[4 * (y * size + x) + c] += left[c] + taps[x].second * (left[4 + c] - left[c]);
          }
        }
      }
    });
  }
}

}  // namespace shadefit::effects
