// The light that the talk's model drops: whatever is scattered again on its way out.
#pragma once

#include "shadefit/fuzz/layer.h"

namespace shadefit::fuzz {

/// After a collision, light escapes through each face with the chance `escape`, or collides again.
/// Summing those bounces gives 1 for white fibres on a white base, whatever `escape` is.
template <class T>
Vec3<T> rescattered(Vec3<T> albedo, Vec3<T> base_albedo, T blocked, Vec3<T> on_base, T q,
                    T escape) {
  SHADER_FUNCTION(rescattered, albedo, base_albedo, blocked, on_base, q, escape);
  ABOUT(
      "Share of the light that leaves after further scattering. `blocked` was scattered "
      "and stopped again, and `on_base` reached the base.",
      ours, "a geometric series with one chance of escape for all bounces");
  LET(fibre, saturate(albedo));
  LET(stopped, fibre * blocked + on_base * base_albedo * (1.0 - q));
  LET(leaves, fibre * (base_albedo * (escape * q) + escape));
  LET(returns, fibre * (base_albedo * (escape * (1.0 - q)) + (1.0 - 2.0 * escape)));
  return stopped * leaves / (1.0 - returns);
}

}  // namespace shadefit::fuzz
