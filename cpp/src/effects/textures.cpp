#include "shadefit/effects/textures.h"

#include <algorithm>
#include <array>
#include <format>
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
          std::format("only {} of {} drops fit: use fewer or smaller ones, or more texels",
                      discs.size(), count));
    }
  }
  return discs;
}

/// Calls paint(row, y) for each row of texels, on all threads.
template <class Paint>
void paint_rows(std::span<float> texels, std::size_t size, const Paint& paint) {
  parallel::for_chunks(size, 1 + 65536 / size, [&](std::size_t begin, std::size_t end) {
    for (std::size_t y = begin; y < end; ++y) {
      paint(texels.subspan(4 * size * y, 4 * size), y);
    }
  });
}

double centre_of(std::size_t texel, std::size_t size) {
  return (static_cast<double>(texel) + 0.5) / static_cast<double>(size);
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

/// Four channels of random values on a lattice, blended smoothly.
class Octave {
 public:
  Octave(std::size_t size, std::size_t cells, double weight, std::uint64_t seed, std::size_t number)
      : cells_(cells), weight_(weight), seed_(seed), number_(number) {
    for (std::size_t i = 0; i < size; ++i) {
      const double at =
          (static_cast<double>(i) + 0.5) * static_cast<double>(cells) / static_cast<double>(size);
      taps_.emplace_back(static_cast<std::size_t>(at),
                         static_cast<float>(square(fract(at)) * (3.0 - 2.0 * fract(at))));
    }
  }

  void add_to(std::size_t y, std::span<float> row) const {
    Random above(seed_, (taps_[y].first << 4U) + number_);
    Random below(seed_, ((taps_[y].first + 1) % cells_ << 4U) + number_);
    std::vector<float> line(4 * (cells_ + 1));
    for (std::size_t i = 0; i < line.size(); ++i) {
      line[i] = i < 4 * cells_
                    ? static_cast<float>(
                          weight_ * lerp<double>(above.uniform(), below.uniform(), taps_[y].second))
                    : line[i - 4 * cells_];
    }
    for (float* texel = row.data(); const auto& [cell, share] : taps_) {
      // Reading all four before writing any lets the compiler use one vector.
      std::array<float, 4> sums{};
      for (std::size_t c = 0; c < 4; ++c) {
        const float left = line[4 * cell + c];
        sums[c] = texel[c] + (left + share * (line[4 * cell + 4 + c] - left));
      }
      texel = std::ranges::copy(sums, texel).out;
    }
  }

 private:
  std::size_t cells_;
  double weight_;
  std::uint64_t seed_;
  std::size_t number_;
  /// The lattice point before each row or column, and the share of the next.
  std::vector<std::pair<std::size_t, float>> taps_;
};

}  // namespace

void ripple_texture(std::span<float> texels, std::size_t size, const RipplePattern& ripples,
                    std::uint64_t seed) {
  const auto [drops, min_radius, max_radius] = validated(ripples);
  checked("min_radius", min_radius, left_open(0, max_radius));
  Random random(seed);
  // The phase runs on past the rim, so that filtering does not change it inside.
  const double margin = 1.5 / static_cast<double>(size);
  const std::vector<Disc> discs =
      scatter_discs(drops, min_radius, max_radius, 2.0 * margin, random);
  paint_rows(texels, size, [](std::span<float> row, std::size_t /*y*/) {
    for (auto texel = row.begin(); texel != row.end();) {
      texel = std::ranges::copy(std::array{0.0F, 0.5F, 0.5F, 0.0F}, texel).out;
    }
  });
  paint_discs(texels, size, discs, margin, [](float* texel, const Disc& disc, const Place& offset) {
    const double nearness = saturate(1.0 - length(offset));
    const Place direction = 0.5 + (nearness > 0.0 ? 0.5 : 0.0) * safe_normalize(offset);
    std::ranges::copy(std::array{nearness, direction.x, direction.y, disc.phase}, texel);
  });
}

void streak_texture(std::span<float> texels, std::size_t size, const StreakPattern& streaks,
                    std::uint64_t seed) {
  const auto [lanes, still_drops] = validated(streaks);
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
  // Each column's lane, and its offset from the lane's middle in radii.
  std::vector<std::pair<std::size_t, double>> columns;
  for (std::size_t x = 0; x < size; ++x) {
    const std::size_t lane =
        std::min(static_cast<std::size_t>(centre_of(x, size) / width), lanes - 1);
    columns.emplace_back(lane, (centre_of(x, size) - heads[lane].centre.x) / heads[lane].radius);
  }
  paint_rows(texels, size, [&](std::span<float> row, std::size_t y) {
    for (std::size_t x = 0, lane = 0; lane < lanes; ++lane) {
      const Disc& head = heads[lane];
      const double down =
          nearest_on_torus(Place{0.0, centre_of(y, size) - head.centre.y}).y / head.radius;
      const double fresh =
          saturate(1.0 - fract(head.centre.y - centre_of(y, size)) / lerp(0.3, 0.7, head.phase));
      const double narrowing = 2.5 / (0.5 + 0.5 * fresh);
      const bool is_beside_head = abs(0.7 * down) < 1.0;
      for (; x < size && columns[x].first == lane; ++x) {
        const double across = columns[x].second;
        const double trail = fresh * saturate(2.0 - narrowing * abs(across));
        const double drop = is_beside_head ? dome({across, 0.7 * down}) : 0.0;
        std::ranges::copy(std::array{trail, drop, 0.0, head.phase}, &row[4 * x]);
      }
    }
  });
  paint_discs(texels, size, scatter_discs(still_drops, 0.003, 0.012, 0.0, random), 0.0,
              [](float* texel, const Disc& /*disc*/, const Place& offset) {
                texel[2] = static_cast<float>(dome(offset));
              });
}

void noise_texture(std::span<float> texels, std::size_t size, const NoisePattern& noise,
                   std::uint64_t seed) {
  auto [cells, octaves] = validated(noise);
  checked("cells", static_cast<double>(cells), closed(1, static_cast<double>(size)));
  std::vector<Octave> layers;
  double weight = 0.5 / (1.0 - exp2(-static_cast<double>(octaves)));
  for (std::size_t octave = 0; octave < octaves; ++octave, cells *= 2, weight *= 0.5) {
    layers.emplace_back(size, cells, weight, seed, octave);
  }
  paint_rows(texels, size, [&](std::span<float> row, std::size_t y) {
    std::ranges::fill(row, 0.0F);
    for (const Octave& layer : layers) {
      layer.add_to(y, row);
    }
  });
}

}  // namespace shadefit::effects
