// Chooses the codes of a matrix. Each lane is a texel.
#include "aniso/encode_kernels.h"
#include "aniso/lobe_goal.h"
#include "image/planes.h"

namespace shadefit::aniso {
namespace {

Code best_code(const Goal& goal) {
  Code best = per_lane(rounded, goal.code);
  F least = goal.error(best);
  for (int green = 0; green < 2; ++green) {
    const Code low = floor(goal.with_green(min(floor(goal.code.y) + F(green), 255.0)));
    for (int corner = 0; corner < 4; ++corner) {
      const Code code = min(low + Code{F(corner & 1), F(0.0), F(corner >> 1)}, 255.0);
      const F error = goal.error(code);
      best = select(error < least, code, best);
      least = min(error, least);
    }
  }
  return best;
}

}  // namespace

template <simd::Isa>
SHADEFIT_KERNEL void choose_group_codes(const float (&matrices)[3][kGroup],
                                        float (&codes)[3][kGroup]) {
  for (std::size_t at = 0; at < kGroup; at += F::size) {
    const Goal goal(image::load_vector(matrices[0] + at, kGroup));
    image::store_vector(best_code(goal), codes[0] + at, kGroup);
  }
}

template void choose_group_codes<simd::kIsa>(const float (&)[3][kGroup], float (&)[3][kGroup]);

}  // namespace shadefit::aniso
