// A whole material from dry to puddle. Normals are in tangent space.
#pragma once

#include "shadefit/expr/trace.h"

namespace shadefit::wet {

inline constexpr double kWaterF0 = 0.02;

template <class T>
struct Surface {
  Vec3<T> albedo;
  T roughness, f0, metalness, porosity, occlusion;
  Vec3<T> normal;
  SHADER_STRUCT(Surface, albedo, roughness, f0, metalness, porosity, occlusion, normal);
};

template <class T>
struct WetSurface {
  Vec3<T> albedo;
  T roughness, f0, occlusion;
  Vec3<T> diffuse_normal, specular_normal;
  SHADER_STRUCT(WetSurface, albedo, roughness, f0, occlusion, diffuse_normal, specular_normal);
};

/// 0 up to `from`, and 1 from `to` on.
template <class T>
T ramp(const T& x, double from, double to) {
  return saturate(x * (1.0 / (to - from)) - from / (to - from));
}

template <class T>
T porosity_from_roughness(T roughness) {
  SHADER_FUNCTION(porosity_from_roughness, roughness);
  ABOUT("A guess, for a material with no porosity map. Gloss is 1 - roughness.", published,
        "Lagarde 2013");
  return ramp(roughness, 0.5, 0.9);
}

template <class T>
T flood_level(T height, T mask, T crack_level, T puddle_level) {
  SHADER_FUNCTION(flood_level, height, mask, crack_level, puddle_level);
  ABOUT("Standing water in cracks and puddles. The painted mask is 0 at a puddle's centre.",
        published, "Lagarde 2013");
  return max(min(crack_level, 1.0 - height), saturate((puddle_level - mask) * 2.5));
}

template <class T>
T drying_wetness(T time, T half_time, T softness) {
  SHADER_FUNCTION(drying_wetness, time, half_time, softness);
  ABOUT("Wetness from 1 at time 0, through about 1/2 at half_time, which is less near dry edges.",
        ours, "a logistic curve");
  return saturate((1.0 + exp(-half_time / softness)) /
                  (1.0 + exp(min((time - half_time) / softness, 80.0))));
}

template <class T>
WetSurface<T> wet_surface_lagarde(Surface<T> dry, T wetness, T flood, Vec3<T> water_normal) {
  SHADER_FUNCTION(wet_surface_lagarde, dry, wetness, flood, water_normal);
  ABOUT("Darkening by porosity. Standing water counts only as wetness.", published,
        "Lagarde 2013, Water drop 3b");
  LET(loss, 0.8 * (1.0 - dry.metalness) * dry.porosity * saturate(wetness + flood));
  return {dry.albedo * (1.0 - loss),
          dry.roughness * (1.0 - 0.5 * loss),
          dry.f0,
          dry.occlusion,
          dry.normal,
          dry.normal};
}

template <class T>
WetSurface<T> wet_surface_lagarde_flood(Surface<T> dry, T wetness, T flood, Vec3<T> water_normal) {
  SHADER_FUNCTION(wet_surface_lagarde_flood, dry, wetness, flood, water_normal);
  ABOUT("Fixed darkening and gloss, then standing water.", published,
        "Lagarde 2013, Water drop 2b");
  LET(w, saturate(wetness + flood));
  LET(roughness, saturate(1.0 - (1.0 - dry.roughness) * (1.0 + 1.5 * w)));
  LET(normal, safe_normalize(lerp(dry.normal, water_normal, flood)));
  return {dry.albedo * (1.0 - 0.7 * w),
          roughness * (1.0 - flood),
          lerp(dry.f0, T(kWaterF0), flood),
          dry.occlusion,
          normal,
          normal};
}

template <class T>
WetSurface<T> wet_surface_naughty_dog(Surface<T> dry, T wetness, T flood, Vec3<T> water_normal) {
  SHADER_FUNCTION(wet_surface_naughty_dog, dry, wetness, flood, water_normal);
  ABOUT("Each parameter ramps to its wet value; ports differ in the constants.", reconstructed,
        "Brinck and Maximov 2016, with the two normals of Brinck and Tang 2020");
  LET(w, saturate(wetness + flood));
  LET(level, ramp(w, 0.45, 0.95));
  return {lerp(dry.albedo, dry.albedo * dry.albedo, ramp(w, 0.0, 0.35) * dry.porosity),
          lerp(dry.roughness, T(0.1), ramp(w, 0.2, 1.0)),
          lerp(dry.f0, T(kWaterF0), ramp(w, 0.25, 0.5)),
          lerp(dry.occlusion, T(1.0), level),
          dry.normal,
          safe_normalize(lerp(dry.normal, water_normal, level))};
}

}  // namespace shadefit::wet
