// The layer as it really behaves: a random walk with every order of scattering.
#pragma once

#include <cstdint>

#include "shadefit/eval/formula.h"

namespace shadefit::fuzz {

struct WalkOptions {
  /// For each row.
  std::uint64_t paths = 100'000;
  std::uint64_t seed = 0;
  /// Paths end after this many events, in the layer or on the base; 0 for no limit.
  int max_events = 0;
  /// Light comes from the whole sky, and u is ignored.
  bool uniform_light = false;
};

/// Checks and flattens the arguments (n, t, u, v, albedo, density, alpha, base_albedo) into the 17
/// lanes that walk_slab takes: t, u and v about n, the two albedos, the density and alpha.
const expr::Formula& slab_arguments();

/// SGGX fibres over a Lambertian base, with extinction that does not depend on direction. It runs
/// in float32 SIMD on all threads, and a seed gives the same result at any thread count.
///
/// Returns twelve columns: the RGB of the albedo for light from u and of its standard error, then
/// of the BRDF towards v and of its standard error.
Columns walk_slab(const Columns& lanes, const WalkOptions& options);

}  // namespace shadefit::fuzz
