// Random numbers, exp and log for the path tracer. xsimd's own use fused multiply-adds where the
// processor has them. These do not, so that fits to the slab are the same on every processor.
#pragma once

#include <cstring>

#include "simd/batch.h"
// The formulas find xsimd's functions only if it comes first.
#include "shadefit/math/vec.h"

namespace shadefit::slab {
// Each instruction set has its own copy.
namespace {  // NOLINT(cert-dcl59-cpp, misc-anonymous-namespace-in-header)

using B = simd::Batch<float>;
using Mask = B::batch_bool_type;
using Bits = simd::Batch<std::uint32_t>;
using Vector = Vec3<B>;

template <class To, class From>
To same_bits(const From& from) {
  To to;
  std::memcpy(static_cast<void*>(&to), &from, sizeof(to));
  return to;
}

/// For x <= 0, to a relative error of 2e-7 and the rounding of x.
inline B plain_exp(const B& x) {
  // Adding this leaves the nearest whole number, and the exponent's bias, in the last bits.
  constexpr float kRounder = 12582912.0F + 127.0F;
  const B octaves = max(x, -80.0) * std::numbers::log2e_v<float>;
  const B rounded = octaves + kRounder;
  const B rest = (octaves - (rounded - kRounder)) * std::numbers::ln2_v<float>;
  B sum(1.0F / 720);
  for (const float term : {1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F, 1.0F}) {
    sum = sum * rest + term;
  }
  return sum * same_bits<B>(same_bits<Bits>(rounded) << 23);
}

/// For a normal x > 0, to a relative error of 2e-7.
inline B plain_log(const B& x) {
  constexpr std::uint32_t kRootHalf = 0x3f3504f3U;
  const Bits shifted = same_bits<Bits>(x) + Bits(0x3f800000U - kRootHalf);
  const B octaves = same_bits<B>((shifted >> 23) | Bits(0x4b000000U)) - (8388608.0F + 127.0F);
  const B near_one = same_bits<B>((shifted & Bits(0x007fffffU)) + Bits(kRootHalf));
  const B s = (near_one - 1.0F) / (near_one + 1.0F);
  const B s2 = s * s;
  return octaves * std::numbers::ln2_v<float> +
         s * (2.0F + s2 * (2.0F / 3 + s2 * (2.0F / 5 + s2 * (2.0F / 7))));
}

/// xoshiro128+ (Blackman and Vigna 2018), with one generator for each lane. A lane draws only where
/// its mask is set, so that its numbers do not depend on its neighbours' paths.
struct Dice {
  Bits state[4];

  /// In (0, 1).
  B uniform(const Mask& draws) {
    const Bits bits = state[0] + state[3];
    const Bits two = state[2] ^ state[0];
    const Bits three = state[3] ^ state[1];
    const Bits next[4] = {state[0] ^ three, state[1] ^ two, two ^ (state[1] << 9),
                          (three << 11) | (three >> 21)};
    for (int i = 0; i < 4; ++i) {
      state[i] = same_bits<Bits>(select(draws, same_bits<B>(next[i]), same_bits<B>(state[i])));
    }
    return same_bits<B>((bits >> 9) | Bits(0x3f800000U)) - (1.0F - 0x1p-24F);
  }

  /// A uniform point on the circle of this radius.
  Vec2<B> on_circle(const Mask& draws, const B& radius) {
    // Half of the angle stays within a quarter turn of 0, where short series are enough.
    const B half = (uniform(draws) - 0.5F) * std::numbers::pi_v<float>;
    const B h2 = half * half;
    B sine(1.0F);
    B cosine(1.0F);
    for (const float n : {12.0F, 10.0F, 8.0F, 6.0F, 4.0F, 2.0F}) {
      sine = 1.0F - sine * (h2 * (1.0F / (n * (n + 1.0F))));
      cosine = 1.0F - cosine * (h2 * (1.0F / (n * (n - 1.0F))));
    }
    sine = sine * half;
    return {radius * (cosine * cosine - sine * sine), 2.0F * radius * sine * cosine};
  }

  /// A direction with this cosine to z.
  Vector on_cone(const Mask& draws, const B& z) {
    const Vec2<B> around = on_circle(draws, safe_sqrt(1.0F - z * z));
    return {around.x, around.y, z};
  }

  Vector on_sphere(const Mask& draws) { return on_cone(draws, 2.0F * uniform(draws) - 1.0F); }
  Vector from_lambert(const Mask& draws) { return on_cone(draws, sqrt(uniform(draws))); }
};

}  // namespace
}  // namespace shadefit::slab
