// Tileable textures for the effects: (size, size, 4) linear values, with v running down the rows.
#pragma once

#include <cstdint>
#include <span>

namespace shadefit::effects {

/// Discs that do not overlap. R is 1 at a centre and 0 at the rim, GB is 1/2 + 1/2 of the direction
/// from the centre, and A is the drop's phase. Radii are in uv. Throws std::invalid_argument if
/// that many do not fit.
void ripple_texture(std::span<float> texels, std::size_t size, std::size_t drops, double min_radius,
                    double max_radius, std::uint64_t seed);

/// R is the trail, G the leading drop, B still drops, and A the id of each lane.
void streak_texture(std::span<float> texels, std::size_t size, std::size_t lanes,
                    std::size_t still_drops, std::uint64_t seed);

/// Four independent channels of smooth value noise in [0, 1], with `cells` across its coarsest
/// octave.
void noise_texture(std::span<float> texels, std::size_t size, std::size_t cells,
                   std::size_t octaves, std::uint64_t seed);

}  // namespace shadefit::effects
