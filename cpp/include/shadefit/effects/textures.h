// Tileable textures for the effects: (size, size, 4) linear values, with v running down the rows.
#pragma once

#include <cstdint>
#include <span>

#include "shadefit/products/settings.h"

namespace shadefit::effects {

/// Discs that do not overlap, with radii in uv.
struct RipplePattern {
  std::size_t drops = 32;
  double min_radius = 0.04;
  double max_radius = 0.1;

  void each_setting(this auto& self, auto visit) {
    visit("drops", self.drops, at_least(0));
    visit("min_radius", self.min_radius, left_open(0, 0.4));
    visit("max_radius", self.max_radius, left_open(0, 0.4));
  }
};

/// R is 1 at a centre and 0 at the rim, GB is 1/2 + 1/2 of the direction from the centre, and A is
/// the drop's phase. Throws std::invalid_argument if that many drops do not fit.
void ripple_texture(std::span<float> texels, std::size_t size, const RipplePattern& ripples,
                    std::uint64_t seed);

struct StreakPattern {
  std::size_t lanes = 8;
  std::size_t still_drops = 200;

  void each_setting(this auto& self, auto visit) {
    visit("lanes", self.lanes, at_least(1));
    visit("still_drops", self.still_drops, at_least(0));
  }
};

/// R is the trail, G the leading drop, B still drops, and A the id of each lane.
void streak_texture(std::span<float> texels, std::size_t size, const StreakPattern& streaks,
                    std::uint64_t seed);

struct NoisePattern {
  /// Across the coarsest octave.
  std::size_t cells = 8;
  std::size_t octaves = 3;

  void each_setting(this auto& self, auto visit) {
    visit("cells", self.cells, at_least(1));
    visit("octaves", self.octaves, closed(1, 12));
  }
};

/// Four independent channels of smooth value noise in [0, 1].
void noise_texture(std::span<float> texels, std::size_t size, const NoisePattern& noise,
                   std::uint64_t seed);

}  // namespace shadefit::effects
