#include <cstring>

#include "fuzz/slab_kernel.h"
#include "shadefit/fuzz/phase.h"
#include "simd/batch.h"

namespace shadefit::fuzz {
namespace {

using B = simd::Batch<float>;
using Bits = simd::Batch<std::uint32_t>;

/// xoshiro128+ (Blackman and Vigna 2018), one generator per lane.
struct Uniform {
  Bits s[4];

  /// In [0, 1).
  B operator()() {
    const Bits bits = s[0] + s[3];
    const Bits shifted = s[1] << 9;
    s[2] ^= s[0];
    s[3] ^= s[1];
    s[1] ^= s[2];
    s[0] ^= s[3];
    s[2] ^= shifted;
    s[3] = (s[3] << 11) | (s[3] >> 21);
    const Bits one_to_two = (bits >> 9) | Bits(0x3f800000U);
    B value;
    std::memcpy(static_cast<void*>(&value), &one_to_two, sizeof(value));
    return value - B(1.0F);
  }
};

/// Every lane takes one event a turn, and starts its next path as soon as one ends.
void trace_lanes(Walkers& walkers, int first, int max_events, bool uniform_light) {
  const auto argument = [&](int lane) { return B::load_aligned(walkers.arguments[lane] + first); };
  const auto vector = [&](int lane) {
    return Vec3<B>{argument(lane), argument(lane + 1), argument(lane + 2)};
  };
  const Vec3<B> t = vector(0);
  const Vec3<B> v = vector(6);
  const Vec3<B> fibre_albedo = vector(9);
  const Vec3<B> base_albedo = vector(12);
  const B density = argument(15);
  const B alpha = argument(16);
  const B secant = B(1.0F) / max(v.z, 1e-12);
  const B event_limit(max_events > 0 ? static_cast<float>(max_events) : 1e30F);
  const B zero(0.0F);
  const Vec3<B> none{zero, zero, zero};
  Uniform uniform;
  for (int i = 0; i < 4; ++i) {
    uniform.s[i] = Bits::load_aligned(walkers.random[i] + first);
  }

  B remaining = B::load_aligned(walkers.paths + first);
  Vec3<B> sums[4] = {none, none, none, none};
  Vec3<B> travel = none;
  Vec3<B> weight = none;
  Vec3<B> seen = none;
  B depth = zero;
  B events = zero;
  auto starts = events == zero;
  while (any(remaining > zero)) {
    const Vec2<B> xi{uniform(), uniform()};
    Vec3<B> light = vector(3);
    if (uniform_light) {
      light = safe_normalize(sample_sphere(Vec2<B>{uniform(), uniform()}) +
                             Vec3<B>{zero, zero, B(1.0F)});
    }
    travel = select(starts, -light, travel);
    weight = select(starts, splat<3>(select(remaining > zero, B(1.0F), zero)), weight);
    events = select(starts, zero, events) + B(1.0F);
    depth = select(starts, zero, depth) + travel.z * log(B(1.0F) - uniform());

    const auto escapes = (travel.z > zero) & (depth <= zero);
    const auto lands = depth >= density;
    const Vec3<B> escaped = select(escapes, weight, none);
    starts = escapes | (events > event_limit);
    weight = select(starts, none, weight * select(lands, base_albedo, fibre_albedo));
    depth = min(max(depth, zero), density);
    const B towards_viewer =
        select(lands, B(1.0 / kPi), sggx_fibre_phase(-travel, v, t, alpha) * secant);
    seen = seen + weight * (towards_viewer * exp(max(-depth * secant, -80.0)));
    travel = select(lands, safe_normalize(sample_sphere(xi) + Vec3<B>{zero, zero, B(1.0F)}),
                    sample_sggx_fibre(-travel, t, alpha, xi));

    // A path with no weight left can add nothing, and denormal weights are slow.
    starts = starts | (weight.x + weight.y + weight.z < B(1e-12F));
    const Vec3<B> finished = select(starts, seen, none);
    sums[0] = sums[0] + escaped;
    sums[1] = sums[1] + escaped * escaped;
    sums[2] = sums[2] + finished;
    sums[3] = sums[3] + finished * finished;
    seen = select(starts, none, seen);
    remaining = remaining - select(starts, B(1.0F), zero);
  }
  for (int i = 0; i < 4; ++i) {
    sums[i].x.store_aligned(walkers.sums[3 * i] + first);
    sums[i].y.store_aligned(walkers.sums[3 * i + 1] + first);
    sums[i].z.store_aligned(walkers.sums[3 * i + 2] + first);
  }
}

}  // namespace

template <simd::Isa>
SHADEFIT_KERNEL void trace_paths(Walkers& walkers, int max_events, bool uniform_light) {
  for (int first = 0; first < kWalkers; first += B::size) {
    trace_lanes(walkers, first, max_events, uniform_light);
  }
}

template void trace_paths<simd::kIsa>(Walkers&, int, bool);

}  // namespace shadefit::fuzz
